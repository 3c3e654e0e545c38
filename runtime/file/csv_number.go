package file

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"github.com/flowc-dev/flowc/runtime/value"
)

// lostDigits reports whether text is a whole number that a spreadsheet has rounded for display, such as 1.23457E+15.
// Other programs write a small e, and below twelve digits they mean exactly what they write, as in 1e+05.
func lostDigits(text string) bool {
	at := strings.IndexAny(text, "eE")
	if at < 0 {
		return false
	}
	exponent, err := strconv.Atoi(text[at+1:])
	_, fraction, _ := strings.Cut(strings.Replace(text[:at], ",", ".", 1), ".")
	_, _, styles := readBothWays(text, false)
	return err == nil && styles != 0 && len(fraction) < exponent && (text[at] == 'E' || exponent >= 11)
}

// readNumber reads a number as a spreadsheet shows it: with groups of digits, a currency or a percent sign, and a
// minus sign on either side or parentheses.
func readNumber(text string, in style) (value.Value, bool) {
	decimal, groups := ".", ", '’\u00a0\u202f"
	if in == european {
		decimal, groups = ",", ". '’\u00a0\u202f"
	}
	sign, text := cutSign(text)
	text, percent := strings.CutSuffix(text, "%")
	whole, fraction, hasFraction := strings.Cut(strings.TrimSpace(text), decimal)
	if strings.ContainsAny(whole, groups) {
		var ok bool
		if whole, ok = ungroup(whole, groups); !ok {
			return value.Value{}, false
		}
	}
	text = sign + whole
	if hasFraction {
		text += "." + fraction
	}
	if percent {
		text += "e-2" // dividing by 100 would round a second time
	}
	return value.ParseNumber(text)
}

// cutSign returns "-" or nothing, and the text without its sign and its currency.
func cutSign(text string) (sign, rest string) {
	if n := len(text); n > 0 && isDigit(text[0]) && isDigit(text[n-1]) {
		return "", text
	}
	amount := trimCurrency(text)
	if amount == "-" && amount != text {
		return "", "0" // as the accounting format shows it
	}
	for _, noCents := range [...]string{",-", ".-", ",–", ".–"} {
		amount = strings.TrimSuffix(amount, noCents)
	}
	for _, minus := range [...][2]string{{"-", ""}, {"−", ""}, {"", "-"}, {"(", ")"}} {
		if inner, ok := strings.CutPrefix(amount, minus[0]); ok {
			if inner, ok = strings.CutSuffix(inner, minus[1]); ok {
				return "-", trimCurrency(inner)
			}
		}
	}
	return "", amount
}

// trimCurrency removes a currency from either end: a sign such as € or US$, or an ISO code such as EUR.
func trimCurrency(text string) string {
	const capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	isCode := func(letters string) bool { _, err := currency.ParseISO(letters); return err == nil }
	text = strings.TrimSpace(text)
	afterLetters, beforeLetters := strings.TrimLeft(text, capitals), strings.TrimRight(text, capitals)
	switch first, last := text[:len(text)-len(afterLetters)], text[len(beforeLetters):]; {
	case first != "" && (isCode(first) || len(first) <= 2 && strings.HasPrefix(afterLetters, "$")):
		text = afterLetters
	case last != "" && isCode(last):
		text = beforeLetters
	}
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
}

// ungroup removes the marks from 1,234,567 or, as in India, 12,34,567.
func ungroup(whole, marks string) (string, bool) {
	at := strings.IndexAny(whole, marks)
	groups := strings.Split(whole, string([]rune(whole[at:])[0]))
	last := len(groups) - 1
	for i, group := range groups {
		switch n := len(group); {
		case n == 0 || n > 3 || strings.Trim(group, "0123456789") != "",
			i == 0 && group[0] == '0',
			i > 0 && i < last && (n < 2 || n != len(groups[1])),
			i == last && n != 3:
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
