package value

// read reads the next value into a target of [Decoder.Struct].
func (d *Decoder) read(target any) error {
	switch to := target.(type) {
	case *string:
		return d.String(to)
	case *int64:
		return d.Int(to)
	case *float64:
		return d.Number(to)
	case *Value:
		return d.Value(to)
	case *Opt[string]:
		return DecodeOpt(d, to, (*Decoder).String)
	case *Opt[int64]:
		return DecodeOpt(d, to, (*Decoder).Int)
	case *Opt[float64]:
		return DecodeOpt(d, to, (*Decoder).Number)
	}
	return target.(func() error)()
}

// setString gives a target a string, and reports whether it takes that as it is.
func setString(target any, s string) bool {
	if to, ok := target.(*string); ok {
		*to = s
	} else if to, ok := target.(*Opt[string]); ok {
		*to = Some(s)
	} else if to, ok := target.(*Value); ok {
		*to = String(s)
	} else {
		return false
	}
	return true
}

// setNumber gives a target a number, and reports whether it takes that as it is.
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
