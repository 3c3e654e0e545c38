package gotype_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime/value"
)

// FuzzBorrowedText checks that what is read from a line of a file does not change when the line's memory is used again.
func FuzzBorrowedText(f *testing.F) {
	for _, shape := range recordShapes {
		f.Add(records(shape.sku, shape.rest)[0])
	}
	for _, seed := range []string{
		`{"users":[{"id":1,"name":"Ann","more":"kept"}],"a-b":[["x"]],"since":"2026-01-02"}`, `{"a-b":[["early"]],"users":[]}`,
		`{"a_b":"text","users":[]}`, `{"a_b":123456789012345678901234567890,"users":[]}`, `{"a_b":{"key":["é"]},"users":[]}`,
		`{"users":7}`, `{"level":"high"}`, `{"unknown":tru}`, `["a",{"b":"c"}]`, `"text"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		sameWhenBorrowed(t, text, orderCodec, func(order *Order) { order.raw = value.Record{} })
		sameWhenBorrowed(t, text, teamCodec, func(team *Team) { team.raw = value.Record{} })
		sameWhenBorrowed(t, text, value.AnyCodec(), func(*value.Value) {})
	})
}

func sameWhenBorrowed[T any](t *testing.T, text string, codec value.Codec[T], dropRaw func(*T)) {
	t.Helper()
	var d value.Decoder
	for _, partial := range []bool{false, true} {
		want, wantErr := value.Decode(text, codec.Decode)
		if partial {
			codec = codec.Only()
		}
		var got T
		line := []byte(text)
		err := codec.DecodeBytes(&d, line, &got)
		clear(line)
		if partial {
			dropRaw(&got)
			dropRaw(&want)
		}
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && value.JSON(got, codec.Append) != value.JSON(want, codec.Append) {
			t.Fatalf("%q: got %+v, %v; want %+v, %v", text, got, err, want, wantErr)
		}
	}
}
