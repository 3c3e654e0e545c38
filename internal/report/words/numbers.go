// Package words phrases costs as plain text that all output formats share. Each format does its own escaping.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/internal/cost"
)

// Decimal returns a count that may be a fraction: to three digits below 100, and whole from there.
func Decimal(value float64) string {
	switch {
	case math.IsInf(value, 1):
		return amount.Unbounded.String()
	case value < 99.95 || value >= 1e15:
		return strconv.FormatFloat(value, 'g', 3, 64)
	}
	return amount.N(int64(math.Round(value))).String()
}

// Dollars returns money in cents, or in as many places as keep a small amount from showing as nothing.
func Dollars(value float64) string {
	switch {
	case math.IsInf(value, 1):
		return amount.Unbounded.String()
	case value >= 1000:
		return "$" + Decimal(value)
	case value == 0 || value >= 0.1:
		return fmt.Sprintf("$%.2f", value)
	}
	places := 2 - int(math.Floor(math.Log10(value)))
	digits := strings.TrimRight(strconv.FormatFloat(value, 'f', places, 64), "0")
	return "$" + digits + strings.Repeat("0", max(0, len("0.00")-len(digits)))
}

// MostDollars returns the greatest amount of money, with a "+" where some steps have no price.
func MostDollars(money *cost.Money) string {
	if len(money.Unpriced) > 0 && !math.IsInf(money.Max, 1) {
		return Dollars(money.Max) + "+"
	}
	return Dollars(money.Max)
}

// Unit returns a platform's unit as it follows an amount.
func Unit(after amount.Amount, unit string) string {
	if after.Exact() && after.Max() == amount.N(1) {
		return strings.TrimSuffix(unit, "s")
	}
	return unit
}

// Total returns "1..2,501 actions a run, typically 90".
func Total(total amount.Amount, unit string) string {
	return fmt.Sprintf("%s %s a run%s", total, Unit(total, unit), Typically(total))
}

// Proviso returns the caveat for a bound that depends on assumed sizes, and otherwise "".
func Proviso(a amount.Amount) string {
	if a.Assumed() && a.Bounded() {
		return ", if the assumed sizes hold"
	}
	return ""
}

func estimateWords(e cost.Estimate, show func(float64) string, unit string) string {
	words := show(e.Min)
	if e.Max != e.Min {
		words += ".." + show(e.Max)
	}
	return strings.TrimSpace(words + " " + unit)
}

// namesShown is how many names a sentence lists before it counts the rest.
const namesShown = 4

// someOf returns the first few names, and how many more there are.
func someOf(names []string) string {
	if len(names) > namesShown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	}
	return strings.Join(names, ", ")
}

// Clip returns text cut to so many characters.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}
