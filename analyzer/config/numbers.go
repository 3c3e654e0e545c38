package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Grouped says why a count such as 2.000 or 1.500 is refused, or returns "". YAML reads it as a fraction, but nobody
// ends one in a zero, and many write thousands so.
func Grouped(count string) string {
	whole, fraction, _ := strings.Cut(count, ".")
	if len(whole) == 0 || len(whole) > 3 || whole[0] == '0' || len(fraction) != 3 || fraction[2] != '0' || strings.Trim(whole+fraction, "0123456789") != "" {
		return ""
	}
	return fmt.Sprintf("%s can be read in two ways; write %s or %s", count, whole+fraction, strings.TrimSuffix(strings.TrimRight(count, "0"), "."))
}

// doubtfulNumber finds what YAML would read in a platform as 0, or as less than was meant.
func doubtfulNumber(platform *yaml.Node) (at *yaml.Node, cause string) {
	for setting := range slices.Chunk(cmp.Or(platform.Alias, platform).Content, 2) {
		key, value := setting[0], cmp.Or(setting[1].Alias, setting[1])
		switch key.Value {
		case "classes", "kinds":
			for cost := range slices.Chunk(value.Content, 2) {
				if cost[1].ShortTag() == "!!null" { // In braces, 1,000 is the value 1 and the key 000.
					return cost[0], fmt.Sprintf("%q has no cost; write numbers with no commas", cost[0].Value)
				}
				if cause := Grouped(cost[1].Value); cause != "" {
					return cost[1], cause
				}
			}
		case "price":
			var price struct{ Dollars *float64 }
			if value.Decode(&price) == nil && price.Dollars == nil && value.Kind == yaml.MappingNode {
				return key, "its price needs dollars"
			}
		default:
			if cause := Grouped(value.Value); cause != "" {
				return value, cause
			}
		}
	}
	return nil, ""
}
