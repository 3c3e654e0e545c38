// Package filter holds the filters of the flow language, such as `upper` in
// `item.sku | upper`. A filter whose operand may be of several types takes a
// [value.Value]; one on lists is generic, so that typed lists keep their type.
//
// A character is a Unicode code point.
package filter

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/flowc-dev/flowc/runtime/value"
)

// Upper gives s in upper case, by Unicode's full rules: "ß" becomes "SS".
func Upper(s string) string {
	upper := make([]byte, 0, 64)
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			// The shift gives all ones for a small letter, with no branch that the processor would have to guess.
			upper = append(upper, byte(r)-byte((int(byte(r)-'a')-26)>>8)&('a'-'A'))
		case r == 'ß': // the one letter in everyday use that grows
			upper = append(upper, "SS"...)
		default:
			capital := unicode.ToUpper(r)
			if growsInUpperCase(r, capital) {
				return cases.Upper(language.Und).String(s)
			}
			upper = utf8.AppendRune(upper, capital)
		}
	}
	return string(upper)
}

// growsInUpperCase holds for every letter whose upper case is several letters, and not just its capital.
func growsInUpperCase(r, capital rune) bool {
	const greekWithIota, endOfGreek = 0x1F80, 0x1FFF
	return capital == r && r > 'ß' && unicode.IsLower(r) || greekWithIota <= r && r <= endOfGreek
}

// Lower gives s in lower case, by Unicode's full rules: a final "Σ" becomes "ς".
func Lower(s string) string {
	if strings.ContainsRune(s, 'Σ') || strings.ContainsRune(s, 'İ') {
		return cases.Lower(language.Und).String(s)
	}
	return strings.ToLower(s)
}

// Capitalize gives s with its first character in title case, and the rest as it is.
func Capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if first < utf8.RuneSelf {
		return strings.ToUpper(s[:size]) + s[size:]
	}
	return cases.Title(language.Und).String(s[:size]) + s[size:]
}

// Trim removes white space from both ends.
func Trim(s string) string { return strings.TrimSpace(s) }

// Replace replaces every old in s. An empty old matches nothing.
func Replace(s, old, replacement string) string {
	if old == "" {
		return s
	}
	return strings.ReplaceAll(s, old, replacement)
}

// Split gives the pieces of s between separators, or its characters for an
// empty separator. An empty s has no pieces.
func Split(s, separator string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(s, separator)
}

// StartsWith reports whether the string v begins with text. Null does not.
func StartsWith(v value.Value, text string) (bool, error) {
	return testText(v, text, strings.HasPrefix)
}

// EndsWith reports whether the string v ends with text. Null does not.
func EndsWith(v value.Value, text string) (bool, error) { return testText(v, text, strings.HasSuffix) }

func testText(v value.Value, text string, test func(s, text string) bool) (bool, error) {
	if v.IsNull() {
		return false, nil
	}
	s, err := v.AsString()
	return err == nil && test(s, text), err
}
