package value

// Skip checks the next value and passes over it.
func (d *Decoder) Skip() error {
	if end := endOfValue(d.text, d.pos); end >= 0 && d.depth <= MaxDepth-quickDepth {
		d.pos = end
		return nil
	}
	if d.atStringCell(d.peek()) {
		d.stringCell()
		return nil
	}
	_, err := d.value() // slower, but says what is wrong and where
	return err
}

// quickDepth is the deepest nesting that endOfValue follows.
const quickDepth = 62

// endOfValue returns the end of the JSON value at i, or -1 if it is broken or deeper than quickDepth. Most of a typical
// record is skipped, so this is one loop without recursion. Its stack of open brackets is the bits of one integer: a
// leading 1, and then 1 for each object and 0 for each list. For {"a":[1,{}],"b":2}:
//
//	after   {    "a":[   1,    {}]   ,"b":2}
//	open    11   110     110   11    1, so the value has ended
//
// Each turn of the loop reads one key, scalar or opening bracket. After a value, the inner loop pops closing brackets
// up to the next comma.
func endOfValue(s string, i int) int {
	open := uint64(1) // below a leading 1, a bit for each level: 1 in an object, 0 in a list
	isKey := false
	for {
		c := byteAt(s, i)
		switch {
		case c == '"':
			if isKey {
				i = endOfKey(s, i+1)
			} else {
				i = endOfShortASCII(s, i+1)
			}
			if byteAt(s, i) != '"' {
				i = endOfString(s, i)
				if byteAt(s, i) != '"' {
					return -1
				}
			}
			i++
			if isKey {
				i = skipSpace(s, i)
				if byteAt(s, i) != ':' {
					return -1
				}
				i, isKey = i+1, false
				continue
			}
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			i++
			continue
		case isKey:
			return -1
		case c == '{' || c == '[':
			i = skipSpace(s, i+1)
			if byteAt(s, i) == c+2 { // ASCII puts each closing bracket 2 after its opening one
				i++
				break
			}
			if open>>quickDepth != 0 {
				return -1
			}
			open, isKey = open<<1, c == '{'
			if isKey {
				open++
			}
			continue
		case c >= 'a':
			i = endOfWord(s, i)
			if i < 0 {
				return -1
			}
		default:
			_, i = scanNumber(s, i)
			if i < 0 {
				return -1
			}
		}
		for ; open > 1; open >>= 1 {
			i = skipSpace(s, i) + 1
			c = byteAt(s, i-1)
			if c == ',' {
				break
			}
			if c != "]}"[open&1] {
				return -1
			}
		}
		if open == 1 {
			return i
		}
		isKey = open&1 == 1
	}
}

// endOfWord gives the end of the true, false or null at i, or -1.
func endOfWord(s string, i int) int {
	s = s[min(i, len(s)):]
	switch {
	case len(s) >= 4 && (s[:4] == "true" || s[:4] == "null"):
		return i + 4
	case len(s) >= 5 && s[:5] == "false":
		return i + 5
	}
	return -1
}

// endOfString gives the position, from i on, of a string's closing quote, or of
// the first thing that a string may not hold.
func endOfString(s string, i int) int {
	for {
		i, _ = plainRun(s, i)
		if byteAt(s, i) != '\\' {
			return i
		}
		switch byteAt(s, i+1) {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
			i += 2
		case 'u':
			if i+6 > len(s) || !isHex(s[i+2]) || !isHex(s[i+3]) || !isHex(s[i+4]) || !isHex(s[i+5]) {
				return i
			}
			i += 6
		default:
			return i
		}
	}
}

func isHex(c byte) bool { return c-'0' <= 9 || c|0x20-'a' <= 'f'-'a' }

// Raw is the text of a JSON value.
type Raw string

// Raw checks the next value and gives its text, which may start with white space.
func (d *Decoder) Raw(v *Raw) error {
	start := d.pos
	err := d.Skip()
	*v = Raw(d.stable(d.text[start:d.pos]))
	return err
}
