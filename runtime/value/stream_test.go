package value_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime/value"
)

type idOnly struct{ id value.Value }

func decodeID(d *value.Decoder, v *idOnly) error {
	*v = idOnly{}
	fields := d.Object()
	for fields.Next() {
		if fields.Key == "id" {
			fields.Err = d.Value(&v.id)
		} else {
			fields.Err = d.Skip()
		}
	}
	return fields.Err
}

// A decoder learns from the texts that it has read, which must never change what it makes of the next.
func TestAUsedDecoderAgreesWithANewOne(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(from ...string) string { return from[max(random.IntN(4*len(from))-3*len(from), 0)] }
	some := value.Codec[idOnly]{Decode: decodeID}.OfAny()
	var used, partial value.Decoder
	for range 20_000 {
		var text strings.Builder
		text.WriteString("{")
		for i := range 1 + random.IntN(4) {
			key := pick([]string{"id", "a_rather_long_key", "name", "fourteen_char"}[i], "id", "i", "", `\u0069d`, "é")
			fmt.Fprintf(&text, `%s"%s"%s%s`, pick(strings.Repeat(",", min(i, 1)), ", ", ""), key, pick(":", " :", ""), pick(`"some text"`, `{"id":2}`, "1", "x"))
		}
		text.WriteString(pick("}", ",}", ""))
		want, wantErr := value.Parse(text.String())
		var got value.Value
		var part idOnly
		err := value.DecodeInto(&used, text.String(), &got, (*value.Decoder).Value)
		partErr := value.DecodeInto(&partial, text.String(), &part, some.Decode)
		if fmt.Sprint(err, partErr) != fmt.Sprint(wantErr, wantErr) ||
			err == nil && (got.String() != want.String() || !part.id.Equal(want.Field("id"))) {
			t.Fatalf("%s: got %s, %v and %s, %v; want %s, %v", text.String(), got, err, part.id, partErr, want, wantErr)
		}
	}
}
