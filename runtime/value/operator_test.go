package value_test

import (
	"cmp"
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/flowc-dev/flowc/runtime/value"
)

func TestIntsNeverWrap(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -2, 1 << 31, -1 << 32, 3037000500, math.MaxInt64, math.MaxInt64 - 1, math.MinInt64, math.MinInt64 + 1}
	for _, op := range []struct {
		checked func(a, b int64) (int64, error)
		exact   func(z, a, b *big.Int) *big.Int
	}{{value.AddInt, (*big.Int).Add}, {value.SubInt, (*big.Int).Sub}, {value.MulInt, (*big.Int).Mul}} {
		for _, a := range edges {
			for _, b := range edges {
				want := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b))
				if got, err := op.checked(a, b); want.IsInt64() != (err == nil) || err == nil && got != want.Int64() {
					t.Errorf("%d, %d: got %d, %v; want %v", a, b, got, err, want)
				}
			}
		}
	}
}

func TestOperators(t *testing.T) {
	hour, day := value.Duration(time.Hour), value.String("2026-03-01")
	for _, c := range []struct {
		op   func(a, b value.Value) (value.Value, error)
		a, b value.Value
		want string
	}{
		{value.Add, value.Int(1), value.Number(0.5), `1.5`},
		{value.Add, value.String("a"), value.Int(1), `cannot apply + to the string "a" and the int 1`},
		{value.Add, value.Null(), value.Int(1), `cannot apply + to null and the int 1`},
		{value.Add, parse(t, `[1]`), parse(t, `["a"]`), `[1,"a"]`},
		{value.Add, hour, day, `"2026-03-01T01:00:00Z"`},
		{value.Add, value.String("9999-12-31T23:30"), hour, `the year 10000 is out of range`},
		{value.Sub, day, hour, `"2026-02-28T23:00:00Z"`},
		{value.Sub, day, value.String("2026-02-28"), `"24h"`},
		{value.Sub, day, value.String("1026-02-28"), `a duration cannot be longer than 292 years`},
		{value.Mul, value.Number(1.5), hour, `"1h30m"`},
		{value.Mul, hour, value.Int(1 << 40), `a duration cannot be longer than 292 years`},
		{value.Mul, hour, value.Number(1e30), `a duration cannot be longer than 292 years`},
		{value.Mul, value.Number(1e308), value.Int(10), `the result is too large for a number`},
		{value.Div, value.Int(7), value.Int(2), `3.5`},
		{value.Div, hour, value.Duration(time.Minute), `60`},
		{value.Div, hour, value.Int(0), `division by zero`},
		{value.Mod, value.Int(-7), value.Int(2), `-1`},
		{value.Mod, value.Int(math.MinInt64), value.Int(-1), `0`},
		{value.Index, parse(t, `[1,2]`), value.Int(-1), `2`},
		{value.Index, parse(t, `[1,2]`), value.Int(2), `null`},
		{value.Index, parse(t, `{"7":1}`), value.Int(7), `1`},
		{value.Index, value.Bool(true), value.Int(0), `cannot index true with the int 0`},
	} {
		if got := outcome(c.op(c.a, c.b)); got != c.want {
			t.Errorf("%v, %v: got %s, want %s", c.a, c.b, got, c.want)
		}
	}
}

// TestOrderEqualityAndKeysAgree runs over groups of equal values, in ascending order.
func TestOrderEqualityAndKeysAgree(t *testing.T) {
	groups := parse(t, `[[null], [false], [true], [-1e999], [-9007199254740993], [-9007199254740992, -9007199254740992.0],
		[0, -0.0, 0e5], [1, 1.0], [1.5], [9007199254740992], [9007199254740993, 9007199254740993.0],
		[18446744073709551614], [18446744073709551615], [1e20, 100000000000000000000],
		[""], ["1"], ["a"], ["é"], [[]], [[1], [1.0]], [["a", "b"]], [["ab"]],
		[{}], [{"a": null}], [{"a": 1, "b": 2}, {"b": 2.0, "a": 1}]]`).Entries()
	for i, left := range groups {
		for j, right := range groups {
			for _, a := range left.Entries() {
				for _, b := range right.Entries() {
					order, sameKey := value.Compare(a, b), value.Key(a) == value.Key(b)
					if order != cmp.Compare(i, j) || a.Equal(b) != (i == j) || sameKey != (i == j) {
						t.Errorf("%v, %v: order %d, equal %v, same key %v", a, b, order, a.Equal(b), sameKey)
					}
				}
			}
		}
	}
}

func TestTimesCompareByInstant(t *testing.T) {
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	inBerlin := value.Time(noon.In(time.FixedZone("", 3600)))
	if !inBerlin.Equal(value.String("2026-03-01T12:00:00Z")) || value.Key(inBerlin) != value.Key(value.Time(noon)) {
		t.Error("one instant differs from itself")
	}
	if order, err := value.Order(value.String("2026-03-01T12:30:00Z"), inBerlin); order != 1 || err != nil {
		t.Errorf("got %d, %v", order, err)
	}
}

func TestTailGrowsInPlaceAndChangesNoEarlierValue(t *testing.T) {
	for _, c := range []struct{ start, one, other, want string }{
		{`""`, `"a"`, `"b"`, `"aaa" "aab" "aaab"`},
		{`[]`, `[1]`, `[2]`, `[1,1,1] [1,1,2] [1,1,1,2]`},
	} {
		var tail value.Tail
		add := func(a, b value.Value) value.Value {
			sum, err := tail.Add(a, b)
			if err != nil {
				t.Fatal(err)
			}
			return sum
		}
		one, other := parse(t, c.one), parse(t, c.other)
		two := add(add(parse(t, c.start), one), one)
		three, forked := add(two, one), add(two, other)
		long := add(three, other)
		if got := three.String() + " " + forked.String() + " " + long.String(); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
		if allocations := testing.AllocsPerRun(1000, func() { long = add(long, one) }); allocations > 0 {
			t.Errorf("adding %s copies all before it", c.one)
		}
	}
}
