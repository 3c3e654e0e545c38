package list_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime/list"
	"github.com/flowc-dev/flowc/runtime/value"
)

type values = list.Items[value.Value]

func itemsOf(all []value.Value) values {
	return values{Len: len(all), At: func(i int) value.Value { return all[i] }}
}

func listOf(items values) value.Value {
	all := make([]value.Value, items.Len)
	for i := range all {
		all[i] = items.At(i)
	}
	return value.List(all)
}

func items(t *testing.T, text string) values {
	t.Helper()
	v, err := value.Parse(strings.ReplaceAll(text, "'", `"`))
	if err != nil {
		t.Fatal(err)
	}
	return itemsOf(v.Entries())
}

func show(items values) string {
	return strings.ReplaceAll(listOf(items).String(), `"`, "'")
}

func TestSortIsStableBothWays(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	positions, keys := make([]int, 1000), make([]int, 1000)
	for i := range keys {
		positions[i], keys[i] = i, random.IntN(20)
	}
	for sign, descending := range map[int]bool{1: false, -1: true} {
		want := slices.Clone(positions)
		slices.SortStableFunc(want, func(a, b int) int { return sign * cmp.Compare(keys[a], keys[b]) })
		if got := list.Sort(positions, slices.Clone(keys), cmp.Compare, descending); !slices.Equal(got, want) || !slices.IsSorted(positions) {
			t.Errorf("descending %v: wrong order, or the argument changed", descending)
		}
	}
}

func TestDedupeKeepsTheFirst(t *testing.T) {
	const n, distinct = 30000, 10000
	random := rand.New(rand.NewPCG(1, 2))
	var all, want []int
	keys, seen := list.NewKeySet[int](n), map[int]bool{}
	for i := range n {
		key := random.IntN(distinct)
		keys.Add(key)
		all = append(all, i)
		if !seen[key] {
			seen[key], want = true, append(want, i)
		}
	}
	if got := list.Dedupe(all, keys.IsNew()); !slices.Equal(got, want) {
		t.Errorf("got %d items, want the %d that are first with their keys", len(got), len(want))
	}
}

func TestMerge(t *testing.T) {
	a := items(t, `[{'id':2,'v':'a'},{'id':1},{'id':null},{'id':2,'v':'b'}]`)
	b := items(t, `[{'id':3},{'id':2.0,'v':'x'},{'w':0},{'id':2,'w':1},{'id':'1'}]`)
	first, second := `{'id':2,'v':'x'},{'id':2,'v':'a','w':1},`, `{'id':2,'v':'x'},{'id':2,'v':'b','w':1}`
	onlyA, onlyB := `{'id':1},{'id':null},`, `,{'id':3},{'w':0},{'id':'1'}`
	for keep, want := range map[list.Keep]string{
		list.Inner: first + second,
		list.Left:  first + onlyA + second,
		list.Right: first + second + onlyB,
		list.Outer: first + onlyA + second + onlyB,
	} {
		got, err := list.Merge(list.Values(a), list.Values(b), "id", keep)
		if err != nil || !listOf(got).Equal(listOf(items(t, "["+want+"]"))) {
			t.Errorf("%s: got %s, %v; want [%s]", keep, show(got), err, want)
		}
	}
	if got, err := list.Merge(list.Values(values{}), list.Values(b), "id", list.Outer); err != nil || got.Len != b.Len {
		t.Errorf("with one side empty: %s, %v", show(got), err)
	}
}

func TestCompare(t *testing.T) {
	a, b := items(t, `[{'id':1},{'id':2,'v':1},{'id':3,'v':1}]`), items(t, `[{'id':4},{'id':3,'v':2},{'v':1,'id':2}]`)
	got, err := list.Compare(list.Values(a), list.Records(b, value.Self, func(v value.Value) value.Value { return v.Field("id") }), "id")
	pair := func(a, b value.Value) value.Value {
		return value.Object(value.Member{Key: "a", Value: a}, value.Member{Key: "b", Value: b})
	}
	want := `[{'id':1}] [{'id':4}] [{'id':2,'v':1}] [{'a':{'id':3,'v':1},'b':{'id':3,'v':2}}] <nil>`
	if text := fmt.Sprint(show(a.Pick(got.OnlyA)), " ", show(b.Pick(got.OnlyB)), " ", show(a.Pick(got.Same)), " ", show(list.Join(a, b, got.Different, pair)), " ", err); text != want {
		t.Errorf("got  %s\nwant %s", text, want)
	}
}

func TestCompareRefuses(t *testing.T) {
	for _, test := range []struct{ a, b, want string }{
		{`[{'id':1},{'id':2},{'id':1}]`, `[]`, `items 0 and 2 of the first wire have a repeated key: "id" is the int 1 in both`},
		{`[]`, `[{'id':1},{}]`, `item 1 of the second wire has no "id"`},
		{`[{'id':1}]`, `[{'ID':1}]`, `no item of the second wire has a field "id"`},
		{`[7]`, `[]`, `item 0 of the first wire is the int 7, so it has no field "id"`},
	} {
		if _, err := list.Compare(list.Values(items(t, test.a)), list.Values(items(t, test.b)), "id"); err == nil || err.Error() != test.want {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

// held returns a side whose items are in a table, as those of a file are.
func held(all values, verbatim bool) list.Side {
	table := &value.Table[value.Value]{Decode: (*value.Decoder).Value}
	handles := value.MapList(listOf(all).Entries(), table.AddValue)
	return list.Values(values{
		Len:      all.Len,
		At:       func(i int) value.Value { return table.At(handles[i]) },
		Record:   func(i int) value.Record { return table.Record(handles[i]) },
		Verbatim: verbatim,
	})
}

func TestCompareGoesByValuesAndNotByTheirText(t *testing.T) {
	const n = 20000 // enough for several goroutines
	var a, b []string
	for i, other := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		a = append(a, fmt.Sprintf(`{'id':'k%d','v':1}`, i))
		spellings := []string{`{'id':'k%d','v':1}`, `{'v':1,'id':'k%d'}`, `{'id':'k%d','w':1}`, `{'id':'x%d','v':1}`}
		b = append(b, fmt.Sprintf(spellings[other%4], other))
	}
	for _, verbatim := range []bool{false, true} {
		side := func(texts []string) list.Side { return held(items(t, "["+strings.Join(texts, ",")+"]"), verbatim) }
		got, err := list.Compare(side(a), side(b), "id")
		counts := []int{len(got.Same), len(got.Different), len(got.OnlyA), len(got.OnlyB)}
		if err != nil || !slices.Equal(counts, []int{n / 2, n / 4, n / 4, n / 4}) {
			t.Errorf("verbatim %v: got %v, %v", verbatim, counts, err)
		}
	}
}

func TestALateTimeIsTheSameKeyAsItsText(t *testing.T) {
	instant, _ := value.ParseTime("2026-03-01")
	keyed := func(v value.Value) value.Value {
		return value.Object(value.Member{Key: "id", Value: value.List([]value.Value{value.Int(1), v})})
	}
	texts := value.MapList([]value.Value{value.String("2026-03-01T01:00:00+01:00"), value.String("2026-03-01"), value.String("x")}, keyed)
	times := value.MapList([]value.Value{value.Null(), value.Time(instant)}, keyed)
	if got, err := list.Merge(held(itemsOf(texts), true), list.Values(itemsOf(times)), "id", list.Inner); err != nil || got.Len != 2 {
		t.Errorf("merged %s, %v", show(got), err)
	}
	for want, all := range map[int][]value.Value{3: slices.Concat(texts, times), 4: slices.Concat(texts, times[:1])} {
		keys := list.NewValueSet(len(all))
		for keys.NeedsKeys() {
			for _, key := range all {
				keys.Add(key)
			}
		}
		if got := list.Dedupe(all, keys.IsNew()); len(got) != want {
			t.Errorf("kept %s, want %d keys", show(itemsOf(got)), want)
		}
	}
}
