package value

import (
	"math"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime/internal/swar"
)

const (
	maxIntDigits   = 18 // any 18 digits fit an int64
	maxExactDigits = 15 // any 15 digits survive a float64
	maxFloatDigits = 17 // no float64 needs more than 17
)

// smallestNormal is the float64 below which digits are lost.
const smallestNormal = 0x1p-1022

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// numberParts is the outline of a JSON number.
type numberParts struct {
	mantissa int64 // the digits with their sign and without the point, if they fit
	digits   int
	decimals int
	exponent bool
}

func (n numberParts) isInteger() bool { return n.decimals == 0 && !n.exponent }

// isShortInt and isShortFloat report whether the mantissa holds all of the number, as an int64 or for a float64.
func (n numberParts) isShortInt() bool   { return n.isInteger() && n.digits <= maxIntDigits }
func (n numberParts) isShortFloat() bool { return !n.exponent && n.digits <= maxExactDigits }

// scanNumber reads the JSON number at i and gives its end, or -1 if there is none.
func scanNumber(s string, i int) (n numberParts, end int) {
	if i+8 <= len(s) {
		if length := numberLength(swar.Word(s, i)); length > 0 {
			if n, ok := shortNumber(swar.Word(s, i), length); ok {
				return n, i + length
			}
		}
	}
	return anyNumber(s, i)
}

// anyNumber is scanNumber with no shortcut.
func anyNumber(s string, i int) (n numberParts, end int) {
	negative := byteAt(s, i) == '-'
	if negative {
		i++
	}
	n.mantissa, end = digitRun(s, i, 0)
	n.digits = end - i
	if n.digits == 0 || n.digits > 1 && s[i] == '0' {
		return n, -1
	}
	if byteAt(s, end) == '.' {
		i = end + 1
		n.mantissa, end = digitRun(s, i, n.mantissa)
		if end == i {
			return n, -1
		}
		n.decimals = end - i
		n.digits += n.decimals
	}
	if negative {
		n.mantissa = -n.mantissa
	}
	n.exponent = byteAt(s, end)|0x20 == 'e'
	if n.exponent {
		i = end + 1
		if byteAt(s, i) == '+' || byteAt(s, i) == '-' {
			i++
		}
		_, end = digitRun(s, i, 0)
		if end == i {
			return n, -1
		}
	}
	return n, end
}

// digitRun appends the digits of s from i on to n.
func digitRun(s string, i int, n int64) (int64, int) {
	for ; uint(i) < uint(len(s)); i++ {
		digit := uint64(s[i]) - '0'
		if digit > 9 {
			break
		}
		n = n*10 + int64(digit)
	}
	return n, i
}

// Int reads an int. A whole number such as 2.0 or 1e3 is one.
func (d *Decoder) Int(v *int64) (err error) {
	start := skipSpace(d.text, d.pos)
	n, end := scanNumber(d.text, start)
	if end < 0 {
		return d.mismatch(KindInt)
	}
	*v, d.pos = n.mantissa, end
	if !n.isShortInt() {
		*v, err = wholeNumber(d.text[start:end])
	}
	return err
}

// Number reads a number.
func (d *Decoder) Number(v *float64) (err error) {
	start := skipSpace(d.text, d.pos)
	n, end := scanNumber(d.text, start)
	if end < 0 {
		return d.mismatch(KindNumber)
	}
	d.pos = end
	if !n.isShortFloat() {
		*v, err = longNumber(d.text[start:end]).AsNumber()
		return err
	}
	*v = n.float()
	return nil
}

// float is rounded correctly for up to maxExactDigits, as both operands are exact.
func (n numberParts) float() float64 { return float64(n.mantissa) / powersOfTen[n.decimals] }

// value gives a short number as a dynamic value.
func (n numberParts) value() Value {
	if n.decimals == 0 {
		return Int(n.mantissa)
	}
	return Number(n.float())
}

func (d *Decoder) numberValue() (Value, error) {
	start := d.pos
	n, end := scanNumber(d.text, start)
	if c := byteAt(d.text, start); end < 0 && (c == '-' || c-'0' <= 9) {
		return Value{}, d.unexpected("a number such as 7, -0.5 or 1e3")
	}
	if end < 0 {
		return Value{}, d.unexpected("a value")
	}
	d.pos = end
	if d.forWriting && n.mantissa != 0 && strings.HasPrefix(strings.TrimPrefix(d.text[start:end], "-"), "0.000000") {
		return longNumber(d.text[start:end]), nil // As a float64, the decimal 0.0000001 would be written as 1e-7.
	}
	if n.isShortInt() || n.isShortFloat() {
		return n.value(), nil
	}
	return wideNumber(d.stable(d.text[start:end]), n), nil
}

// wideNumber reads a number that has an exponent or many digits, and keeps
// its text where an int64 or a float64 would lose some of them.
func wideNumber(text string, n numberParts) Value {
	if n.isInteger() {
		if i, err := strconv.ParseInt(text, 10, 64); err == nil {
			return Int(i)
		}
		return longNumber(text)
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || n.digits > maxFloatDigits || math.Abs(f) < smallestNormal && n.mantissa != 0 || math.Abs(f) >= 1<<53 && math.Abs(f) <= 1<<64 {
		return longNumber(text)
	}
	var room [32]byte
	if n.digits > maxExactDigits && significant(stringOf(strconv.AppendFloat(room[:0], f, 'e', -1, 64))) != significant(text) {
		return longNumber(text)
	}
	return Number(f)
}

// significant gives the digits of a number of up to maxFloatDigits, without its sign, its exponent or its final zeros.
func significant(text string) (digits int64) {
	for i := 0; i < len(text) && text[i]|0x20 != 'e'; i++ {
		if digit := text[i] - '0'; digit <= 9 {
			digits = digits*10 + int64(digit)
		}
	}
	for digits != 0 && digits%10 == 0 {
		digits /= 10
	}
	return digits
}

// wholeNumber gives the int that a JSON number stands for exactly.
func wholeNumber(text string) (int64, error) {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" || digits == "-" {
		return 0, nil
	}
	shift, _ := strconv.ParseInt(exponent, 10, 32) // 0 if absent, and clamped if huge
	zeros := shift + int64(len(whole)-len(digits))
	if zeros < 0 {
		return 0, Mismatch(KindInt, longNumber(text))
	}
	n, err := strconv.ParseInt(digits+strings.Repeat("0", int(min(zeros, maxIntDigits+1))), 10, 64)
	if err != nil {
		return 0, Errorf("%s does not fit an int of 64 bits", longNumber(text).Describe())
	}
	return n, nil
}

// ParseNumber reads a decimal number as people write it: JSON's form, and also
// "+1", "007", ".5" and "5.". It gives an int where the text is one.
func ParseNumber(text string) (Value, bool) {
	n, end := scanNumber(text, 0)
	if end != len(text) && strings.ContainsAny(text, "0123456789") {
		text = tidyNumber(text)
		n, end = scanNumber(text, 0)
	}
	if end != len(text) {
		return Value{}, false
	}
	return wideNumber(text, n), true
}

// tidyNumber drops what JSON does not allow of a number, and adds the zero that it needs.
func tidyNumber(text string) string {
	digits, sign := strings.TrimPrefix(text, "+"), ""
	if text[0] == '-' {
		digits, sign = text[1:], "-"
	}
	if first := byteAt(digits, 0); first != '.' && first-'0' > 9 {
		return text
	}
	digits = strings.TrimLeft(digits, "0")
	if byteAt(digits, 0)-'0' > 9 {
		digits = "0" + digits
	}
	if strings.Count(digits, ".") == 1 {
		digits = strings.TrimSuffix(digits, ".")
	}
	return sign + digits
}
