package file_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/file"
	"github.com/flowc-dev/flowc/runtime/value"
)

// A stock is what the compiler makes of { id: int, sku: string, price: number, note: any, left: int?, sold: bool?, since: time? }.
type stock struct {
	id    int64
	sku   string
	price float64
	note  value.Value
	left  value.Opt[int64]
	sold  value.Opt[bool]
	since value.Opt[time.Time]
}

var stockSchema = value.Schema{Header: value.Header{Keys: []string{"id", "sku", "price", "note", "left", "sold", "since"}}, Required: []int{0, 1, 2}}

func stockCells(cells []value.Value, v stock) (*value.Header, []value.Value) {
	return &stockSchema.Header, append(cells, value.Int(v.id), value.String(v.sku), value.Number(v.price), v.note, value.OptValue(v.left, value.Int),
		value.OptValue(v.sold, value.Bool), value.OptValue(v.since, value.Time))
}

var stockCodec = value.Codec[stock]{
	Shape: value.Shape{Kind: value.KindObject, Fields: []value.Field{
		{Name: "id", Shape: value.Shape{Kind: value.KindInt}},
		{Name: "sku", Shape: value.Shape{Kind: value.KindString}},
		{Name: "price", Shape: value.Shape{Kind: value.KindNumber}},
		{Name: "note", Shape: value.Shape{Kind: value.KindAny}},
		{Name: "left", Shape: value.Shape{Kind: value.KindInt, Optional: true}},
		{Name: "sold", Shape: value.Shape{Kind: value.KindBool, Optional: true}},
		{Name: "since", Shape: value.Shape{Kind: value.KindTime, Optional: true}},
	}},
	Decode: func(d *value.Decoder, v *stock) error {
		*v = stock{}
		return d.Struct(&stockSchema, nil, &v.id, &v.sku, &v.price, &v.note, &v.left, &v.sold, &v.since)
	},
	Targets: func(_ *value.Decoder, v *stock) (*value.Schema, []any) {
		return &stockSchema, []any{&v.id, &v.sku, &v.price, &v.note, &v.left, &v.sold, &v.since}
	},
	Append: func(text []byte, v stock) []byte {
		header, cells := stockCells(nil, v)
		members := make([]value.Member, len(cells))
		for i, cell := range cells {
			members[i] = value.Member{Key: header.Keys[i], Value: cell}
		}
		return value.AppendValue(text, value.Object(members...))
	},
	Cells: stockCells,
}

func TestCellsReadStraightIntoFieldsAgreeWithWholeRows(t *testing.T) {
	folder(t, nil)
	random := rand.New(rand.NewPCG(1, 2))
	cell := func(usual string) string {
		odd := []string{"", " ", "7", "-0", "007", "2.0", "1.50", "1.234", `"1,5"`, "1e3", "12345678901234567890", "0.12345678901234567", "$5", "größe", `"a ""b"""`, "'=1",
			"FALSE", "no", "fal\u017fe", "2026-03-01 09:30:00", "2026-03-01t09:30:00+01:00 ", "31/03/2026", "2026-02-30"}
		if random.IntN(6) > 0 {
			return usual
		}
		return odd[random.IntN(len(odd))]
	}
	read := func(codec value.Codec[stock]) (rows []string) {
		failure := run(func(s *runtime.Scope) error {
			list, err := file.Read(s, once, "stock.csv", "", codec)
			if err != nil {
				return err
			}
			all, err := list.Collect(s)
			rows = value.MapList(all, func(v stock) string { return value.JSON(v, codec.Append) })
			return err
		})
		return append(rows, failure)
	}
	for range 500 {
		lines := []string{"id,sku,more,price,note,left,sold,since"}
		for i := range 8 {
			row := []string{fmt.Sprint(i), "rug", "x", "9.25", "a note of some length", "3", "True", "2026-03-01"}
			changed := random.IntN(len(row)) // only one, since either of two faults may be reported
			row[changed] = cell(row[changed])
			lines = append(lines, strings.Join(row[:len(row)-random.IntN(6)/4], ","))
		}
		check(t, os.WriteFile("stock.csv", []byte(strings.Join(lines, "\n")), 0o666))
		expect(t, read(stockCodec.Only()), read(stockCodec))
	}
}

// A run with a secret writes each row by way of its JSON, where the secret is looked for.
func TestFieldsWrittenAsCellsAgreeWithTheirJSON(t *testing.T) {
	rows := []stock{
		{id: 1, sku: "rug", price: 9.5, left: value.Some[int64](3), sold: value.Some(false), since: value.Some(time.Unix(0, 0).UTC())},
		{id: 2, sku: "=1+1", price: 2, note: value.String(`a "b", c`)},
		{id: -3, sku: "gr\xffße\n", price: 1e21, note: value.List([]value.Value{value.Int(1), value.String("x")})},
		{id: 4, price: 1e-7, note: value.Bool(true)},
	}
	written := func(r *trial) string {
		folder(t, nil)
		expect(t, r.run(func(s *runtime.Scope) error {
			for i := range 3 * len(rows) {
				check(t, file.Write(s, repeated, "out.csv", "", stockCodec, rows[i%len(rows)]))
				if i == 2*len(rows) {
					check(t, file.Write(s, repeated, "out.csv", "", value.AnyCodec(), value.Object(value.Member{Key: "more", Value: value.Int(1)})))
				}
			}
			return nil
		}), "")
		text, err := os.ReadFile("out.csv")
		check(t, err)
		return string(text)
	}
	expect(t, written(&trial{noSecret: true}), written(new(trial)))
}
