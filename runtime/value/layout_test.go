package value

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

type sale struct {
	id    int64
	sku   string
	price float64
	note  Value
	owner Opt[owner]
	paid  Opt[bool]
	at    time.Time
	raw   Record
}

type owner struct {
	name string
	raw  Record
}

var (
	saleSchema  = Schema{Header: Header{Keys: []string{"id", "sku", "price", "a_note_with_a_long_name", "owner", "paid", "at"}}, Required: []int{0, 1}}
	ownerSchema = Schema{Header: Header{Keys: []string{"name"}}, Required: []int{0}}
	saleCodec   = Codec[sale]{Decode: decodeSale, Targets: func(d *Decoder, v *sale) (*Schema, []any) {
		return &saleSchema, []any{&v.id, &v.sku, &v.price, &v.note, func() error { return DecodeOpt(d, &v.owner, decodeOwner) }, &v.paid, &v.at}
	}}
)

func decodeSale(d *Decoder, v *sale) error {
	*v = sale{}
	return d.Struct(&saleSchema, &v.raw, &v.id, &v.sku, &v.price, &v.note, func() error { return DecodeOpt(d, &v.owner, decodeOwner) }, &v.paid, &v.at)
}

func decodeOwner(d *Decoder, v *owner) error {
	*v = owner{}
	return d.Struct(&ownerSchema, &v.raw, &v.name)
}

func (s sale) String() string {
	return fmt.Sprintf("%d %q %v %s %v %q %s %v %v", s.id, s.sku, s.price, s.note, s.owner.Valid, s.owner.V.name, s.owner.V.raw.text, s.paid, s.at)
}

// randomSale is mostly spelled in one way, as the records of a file are. One in several has a fault.
func randomSale(random *rand.Rand) string {
	pick := func(from ...string) string { return from[max(random.IntN(8*len(from))-7*len(from), 0)] }
	scalar := func(usual string) string {
		return pick(usual, `""`, `"sixteen letters."`, `"größe, and then some more"`, `"a\"b\u00e9\n"`, `"\x"`, "\"\t\"", "0", "-12.50", "1e3", "2.0",
			"01", "1.", "-", "12345678901234567890", "0.12345678901234567", "true", "false", "null", "nul", "[]", "{}", `[1,[2]]`, `{"id":"x"}`, "")
	}
	tags := make([]string, random.IntN(4))
	for i := range tags {
		tags[i] = pick(scalar(`"tag"`), `{"k":`+scalar("1")+`}`)
	}
	members := [][2]string{
		{pick("id", `\u0069d`, "i"), scalar(fmt.Sprint(random.IntN(2000)))},
		{"tags", "[" + strings.Join(tags, pick(",", ", ", "")) + pick("]", "}", "")},
		{pick("sku", "price"), scalar(`"rug"`)},
		{"price", scalar("9.5")},
		{pick("paid", "at"), scalar("true")},
		{pick("at", "paid"), scalar(`"2026-03-01T09:30:00Z"`)},
		{"a_note_with_a_long_name", scalar("7")},
		{"owner", scalar(`{"age":` + scalar("3") + `,"name":` + scalar(`"Ann"`) + `,"town":"a name that is long enough to be padding"}`)},
		{pick("rest", "id", "a_note_with_a_long_tail"), `{"a":{"b":` + scalar("true") + pick("}}", "}", "}}}")},
	}
	var written []string
	for _, member := range members {
		if random.IntN(20) > 0 {
			written = append(written, `"`+member[0]+`"`+pick(":", ": ", " :", "")+member[1])
		}
	}
	text := "{" + strings.Join(written, pick(",", ", ")) + pick("}", ",}", "} ", "}}")
	if random.IntN(20) == 0 {
		return text[:random.IntN(len(text))]
	}
	return text
}

// What a decoder has learned must never change what it makes of a text, and nor must the memory after the text.
func TestALayoutAgreesWithParsing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var followed, accepted int
	for round := range 40 {
		var d Decoder
		codec := saleCodec
		if round%2 == 0 {
			codec = codec.Only()
		}
		for range 1000 {
			text := strings.ToValidUTF8(randomSale(random), "")
			want, wantErr := Decode(text, decodeSale)
			after := []string{`"}`, "7}", "}}", `,"id":1}`, "ue}}}"}[random.IntN(5)]
			memory := []byte(text + strings.Repeat(after, Padding))
			var got sale
			err := codec.DecodeBytes(&d, memory[:len(text)], &got)
			clear(memory)
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && (got.String() != want.String() || !codec.partial && got.raw != want.raw) {
				t.Fatalf("%s: got %v, %v; want %v, %v", text, got, err, want, wantErr)
			}
			if err == nil {
				accepted++
			}
		}
		followed -= d.layouts[0].misses
	}
	if followed += accepted; followed < accepted/2 {
		t.Errorf("only %d of %d good records fitted a layout, so this tests little", followed, accepted)
	}
}

// Some of the records are broken over two lines, where each half is a fault.
func TestUsualLinesAgreeWithParsing(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	codec := saleCodec.Only()
	stream := codec.NewStream()
	var usual, accepted int
	for range 400 {
		var chunk []byte
		for range 100 {
			record := strings.ToValidUTF8(randomSale(random), "")
			if colons := strings.Split(record, ":"); random.IntN(10) == 0 {
				colons[random.IntN(len(colons))] += "\x00"
				record = strings.Replace(strings.Join(colons, ":"), "\x00:", ":\n", 1)
			}
			chunk = append(chunk, record+[]string{"\n", "\n", "\r\n", " \n"}[random.IntN(4)]...)
		}
		var got, want []sale
		for line := range strings.Lines(string(chunk)) {
			if s, err := Decode(line, decodeSale); err == nil {
				want = append(want, s)
			}
		}
		for text := append(chunk, strings.Repeat("7}\n", Padding)...)[:len(chunk)]; len(text) > 0; {
			before := len(got)
			text, got = stream.UsualLines(text, got)
			usual += len(got) - before
			line, rest, _ := bytes.Cut(text, []byte("\n"))
			var s sale
			if text = rest; codec.DecodeBytes(&stream.Decoder, line, &s) == nil {
				got = append(got, s)
			}
			clear(line)
		}
		if accepted += len(got); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("got  %v\nwant %v", got, want)
		}
	}
	if usual < accepted/3 {
		t.Errorf("only %d of %d good records were usual, so this tests little", usual, accepted)
	}
}

func TestALayoutReadsTheEntriesOfAList(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var texts, want []string
	for len(texts) < 2000 {
		text := strings.Replace(randomSale(random), "rug", "r\xffg", random.IntN(2))
		if s, err := Decode(text, decodeSale); err == nil {
			texts, want = append(texts, text), append(want, s.String()+s.raw.text)
		}
	}
	var d Decoder
	var got []sale
	if err := DecodeInto(&d, "["+strings.Join(texts, ",\n")+"]", &got, func(d *Decoder, v *[]sale) error { return DecodeList(d, v, decodeSale) }); err != nil {
		t.Fatal(err)
	}
	for i, s := range got {
		if s.String()+s.raw.text != want[i] {
			t.Fatalf("%s: got %v, want %s", texts[i], s, want[i])
		}
	}
	if l := d.layouts[0]; len(got) != len(want) || l.misses > l.uses/2 {
		t.Errorf("%d entries were read, and %d of %d missed the layout", len(got), l.misses, l.uses)
	}
}

func TestKeysThatAreDataDoNotGrowALayoutForEver(t *testing.T) {
	for _, test := range []struct {
		record string
		fits   bool
	}{{`{"id":1,"sku":"a","by_id":{"%d":true}}`, true}, {`{"id":1,"sku":"a","%d":true}`, false}} {
		var d Decoder
		for i := range 5 * maxGaps {
			var s sale
			if err := saleCodec.DecodeBytes(&d, fmt.Appendf(make([]byte, 0, 200), test.record, i), &s); err != nil || s.sku != "a" {
				t.Fatal(s, err)
			}
		}
		if l := d.layouts[0]; l.gaps > maxGaps+1 || len(l.places) > maxGaps || (d.layoutFor(&saleSchema) != nil) != test.fits {
			t.Errorf("%s: the layout has %d gaps and %d places, and missed %d times of %d", test.record, l.gaps, len(l.places), l.misses, l.uses)
		}
	}
}
