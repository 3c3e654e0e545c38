package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/platform"
	"github.com/flowc-dev/flowc/grammar/source"
)

// maxSize holds thousands of prices. The YAML library compares each key of a mapping with every other.
const maxSize = 256 << 10

// places is a [Config] as nodes, which know their lines.
type places struct {
	Threshold yaml.Node                       `yaml:"threshold"`
	Rules     map[string]yaml.Node            `yaml:"rules"`
	Platforms map[string]yaml.Node            `yaml:"platforms"`
	Prices    map[string]map[string]yaml.Node `yaml:"prices"`
}

// Parse reads a settings file.
func Parse(file *source.File, known Known) (*Config, error) {
	written, at := Default(), places{}
	for _, into := range []any{written, &at} {
		if err := Decode(file, maxSize, into); err != nil {
			return nil, err
		}
	}
	fault := func(node yaml.Node, format string, args ...any) error {
		return &Error{file.Name, node.Line, fmt.Sprintf(format, args...)}
	}
	if cause := Grouped(at.Threshold.Value); cause != "" {
		return nil, fault(at.Threshold, "%s", cause)
	}
	if written.Threshold < 2 {
		return nil, fault(at.Threshold, "the threshold must be at least 2")
	}
	for _, name := range slices.Sorted(maps.Keys(written.Rules)) {
		if err := checkRule(name, written.Rules[name], known.Rules); err != nil {
			return nil, fault(at.Rules[name], "%v", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(written.Platforms)) {
		node := at.Platforms[name]
		if doubtful, cause := doubtfulNumber(&node); doubtful != nil {
			return nil, fault(*doubtful, "platform %s: %s", name, cause)
		}
		p, err := changedPlatform(name, &node)
		if err != nil {
			return nil, fault(node, "platform %s: %v", name, err)
		}
		for _, kind := range slices.Sorted(maps.Keys(p.Kinds)) {
			if cause := known.misspeltKind(kind); cause != "" {
				return nil, fault(node, "platform %s: %s", name, cause)
			}
		}
		written.Platforms[name] = p
	}
	if err := written.Prices.check(file, at.Prices, known); err != nil {
		return nil, err
	}
	return written, nil
}

func checkRule(name string, severity finding.Severity, rules []string) error {
	if rules != nil && !slices.Contains(rules, name) {
		if meant := finding.Nearest(name, slices.Values(rules)); meant != "" {
			return fmt.Errorf("there is no rule %q; did you mean %q?", name, meant)
		}
		return fmt.Errorf("there is no rule %q", name)
	}
	if !slices.Contains([]finding.Severity{finding.Error, finding.Warning, finding.Off}, severity) {
		return fmt.Errorf("the severity of %s must be error, warning or off", name)
	}
	return nil
}

// changedPlatform returns the platform in node, on top of the built-in one of that name if there is one.
func changedPlatform(name string, node *yaml.Node) (*platform.Platform, error) {
	builtin := cmp.Or(platform.Builtin(name), &platform.Platform{Name: name})
	p := *builtin
	p.Classes, p.Kinds, p.Plans, p.Price = maps.Clone(p.Classes), maps.Clone(p.Kinds), maps.Clone(p.Plans), nil
	if err := node.Decode(&p); err != nil {
		return nil, err
	}
	if p.Unit == builtin.Unit { // The built-in price is for no other unit.
		p.Price = cmp.Or(p.Price, builtin.Price)
	}
	return &p, p.Validate()
}
