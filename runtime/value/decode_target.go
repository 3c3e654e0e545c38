package value

import "time"

// read reads the next value into a target of [Decoder.Struct].
func (d *Decoder) read(target any) error {
	switch to := target.(type) {
	case *string:
		return d.String(to)
	case *int64:
		return d.Int(to)
	case *float64:
		return d.Number(to)
	case *bool:
		return d.Bool(to)
	case *time.Time:
		return d.Time(to)
	case *Value:
		return d.Value(to)
	case *Opt[string]:
		return DecodeOpt(d, to, (*Decoder).String)
	case *Opt[int64]:
		return DecodeOpt(d, to, (*Decoder).Int)
	case *Opt[float64]:
		return DecodeOpt(d, to, (*Decoder).Number)
	case *Opt[bool]:
		return DecodeOpt(d, to, (*Decoder).Bool)
	case *Opt[time.Time]:
		return DecodeOpt(d, to, (*Decoder).Time)
	}
	return target.(func() error)()
}

// The functions below are shortcuts past read. Each gives a target a scalar, and reports whether it could.

func setString(target any, s string) bool {
	if to, ok := target.(*string); ok {
		*to = s
	} else if to, ok := target.(*Opt[string]); ok {
		*to = Some(s)
	} else if to, ok := target.(*Value); ok {
		*to = String(s)
	} else {
		return setTime(target, s)
	}
	return true
}

func setTime(target any, text string) bool {
	var err error
	switch to := target.(type) {
	case *time.Time:
		*to, err = ParseTime(text)
	case *Opt[time.Time]:
		to.V, err = ParseTime(text)
		to.Valid = true
	default:
		return false
	}
	return err == nil
}

func setBool(target any, b bool) bool {
	switch to := target.(type) {
	case *bool:
		*to = b
	case *Opt[bool]:
		*to = Some(b)
	case *Value:
		*to = Bool(b)
	default:
		return false
	}
	return true
}

func setNull(target any) bool {
	to, ok := target.(interface{ setNull() })
	if ok {
		to.setNull()
	}
	return ok
}

func (o *Opt[T]) setNull() { *o = Opt[T]{} }
func (v *Value) setNull()  { *v = Value{} }

// setWord gives a target true, false or null, according to its first letter.
func setWord(target any, first byte) bool {
	if first == 'n' {
		return setNull(target)
	}
	return setBool(target, first == 't')
}

func setNumber(target any, n numberParts) bool {
	if to, ok := target.(*int64); ok && n.isShortInt() {
		*to = n.mantissa
	} else if to, ok := target.(*float64); ok && n.isShortFloat() {
		*to = n.float()
	} else if to, ok := target.(*Opt[int64]); ok && n.isShortInt() {
		*to = Some(n.mantissa)
	} else if to, ok := target.(*Opt[float64]); ok && n.isShortFloat() {
		*to = Some(n.float())
	} else if to, ok := target.(*Value); ok && (n.isShortInt() || n.isShortFloat()) {
		*to = n.value()
	} else {
		return false
	}
	return true
}
