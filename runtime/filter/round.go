package filter

import (
	"math"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime/value"
)

// maxPlaces is more decimal places than any number has, on either side of the point.
const maxPlaces = 400

// Round rounds the decimal value of f, which is the shortest that reads back as
// f, half away from zero: 2.675 gives 2.68. Negative places round to tens,
// hundreds and so on.
func Round(f float64, places int64) (float64, error) {
	if 0 <= places && places <= 22 {
		scale := math.Pow10(int(places))
		abs := math.Abs(f)
		if scaled := abs * scale; scaled < 1e14 {
			whole := int64(scaled) // An int can be raised with no branch for the processor to guess.
			// The halfway point has at most 15 digits, so one float64 stands for it
			// alone, and dividing these two exact operands gives that one.
			if abs >= (float64(whole)+0.5)/scale {
				whole++
			}
			return math.Copysign(float64(whole)/scale, f), nil
		}
	}
	rounded, _ := value.ParseNumber(roundDecimal(decimalText(value.Number(f)), places))
	return rounded.AsNumber()
}

// RoundValue is [Round] for a value that, if it is an int or a decimal, stays one.
func RoundValue(v value.Value, places int64) (value.Value, error) {
	if v.IsDecimal() {
		rounded := roundDecimal(v.Text(), places)
		if strings.Contains(rounded, ".") {
			rounded = strings.TrimSuffix(strings.TrimRight(rounded, "0"), ".")
		}
		return value.Exact(rounded), nil
	}
	if v.Kind() != value.KindInt {
		f, err := v.AsNumber()
		if err == nil {
			f, err = Round(f, places)
		}
		return value.Number(f), err
	}
	if places >= 0 {
		return v, nil
	}
	rounded, _ := value.ParseNumber(roundDecimal(v.Text(), places))
	n, err := rounded.AsInt()
	return value.Int(n), err
}

// Fixed gives a number as text, rounded to exactly so many places: "2.50".
func Fixed(v value.Value, places int64) (string, error) {
	if places < 0 || places > maxPlaces {
		return "", value.Errorf("the places must be from 0 to %d, not %d", maxPlaces, places)
	}
	if _, err := v.AsNumber(); err != nil {
		return "", err
	}
	return roundDecimal(decimalText(v), places), nil
}

// decimalText spells a numeric value with no exponent.
func decimalText(v value.Value) string {
	if text := v.Text(); !strings.ContainsAny(text, "eE") {
		return text
	}
	f, _ := v.AsNumber()
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// roundDecimal rounds the digits of text half away from zero, and pads them to so many places.
func roundDecimal(text string, places int64) string {
	shift := int(max(-maxPlaces, min(places, maxPlaces)))
	text, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(text, ".")
	// The zeros in front take a carry, and leave a digit to keep.
	whole = strings.Repeat("0", 1+max(0, -shift)) + whole
	digits := []byte(whole + fraction + strings.Repeat("0", 1+max(0, shift)))

	kept := len(whole) + shift
	for i, carry := kept-1, digits[kept] >= '5'; carry; i-- {
		carry = digits[i] == '9'
		if carry {
			digits[i] = '0'
		} else {
			digits[i]++
		}
	}
	rounded := string(digits[:kept]) + strings.Repeat("0", max(0, -shift))
	whole, fraction = rounded[:len(whole)], rounded[len(whole):]

	text = strings.TrimLeft(whole[:len(whole)-1], "0") + whole[len(whole)-1:]
	if fraction != "" {
		text += "." + fraction
	}
	if negative && strings.Trim(rounded, "0") != "" {
		return "-" + text
	}
	return text
}
