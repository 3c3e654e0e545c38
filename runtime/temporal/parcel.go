package temporal

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
)

// Temporal warns of a payload above 256 KB or 512 KB, by its version, and refuses one above 2 MB. It also refuses a
// workflow task whose commands come to more than 4 MB.
const (
	maxPlain  = 16 << 10  // of JSON that is not worth compressing
	maxInline = 128 << 10 // of a parcel's compressed content, before it moves into parts
	maxBatch  = 2 << 20   // of all the parcels of one workflow task
	maxWhole  = 1 << 20   // of a parcel that cannot have parts
	partSize  = 240 << 10
)

// A parcel is a value of any size that fits in a payload. It has one of its fields, or none for the zero value.
type parcel struct {
	JSON  json.RawMessage `json:"json,omitempty"`
	Gzip  []byte          `json:"gzip,omitempty"`
	Parts []string        `json:"parts,omitempty"` // their digests
}

// A depot holds the parts of runs' parcels. A part never changes, so workflow code may read it as a payload codec would.
type depot interface {
	put(ctx context.Context, run, digest string, content []byte) error
	get(ctx context.Context, run, digest string) ([]byte, error)
}

// A post packs and opens the parcels of one run.
type post struct {
	depot depot
	run   string
}

// pack returns v as a parcel that holds at most inline bytes of it.
func (p post) pack(ctx context.Context, v any, inline int) (parcel, error) {
	data, err := json.Marshal(v)
	if err != nil || len(data) <= min(inline, maxPlain) {
		return parcel{JSON: data}, err
	}
	if data = compress(data); len(data) <= inline {
		return parcel{Gzip: data}, nil
	}
	var packed parcel
	for part := range slices.Chunk(data, partSize) {
		packed.Parts = append(packed.Parts, digestOf(part))
		if err := p.depot.put(ctx, p.run, digestOf(part), part); err != nil {
			return parcel{}, fmt.Errorf("keeping a large value in Temporal: %w", err)
		}
	}
	return packed, nil
}

// packWhole returns v as a parcel with no parts, for what belongs to no run.
func packWhole(v any) (parcel, error) {
	data, err := json.Marshal(v)
	if err != nil || len(data) <= maxPlain {
		return parcel{JSON: data}, err
	}
	if data = compress(data); len(data) > maxWhole {
		return parcel{}, fmt.Errorf("Temporal can hold %d bytes here, and this comes to %d when compressed", maxWhole, len(data)) //nolint:staticcheck // a name
	}
	return parcel{Gzip: data}, nil
}

// open reads a parcel into v.
func (p post) open(ctx context.Context, packed parcel, v any) error {
	if packed.JSON != nil {
		return json.Unmarshal(packed.JSON, v)
	}
	data := packed.Gzip
	for _, digest := range packed.Parts {
		part, err := p.depot.get(ctx, p.run, digest)
		if err != nil {
			return fmt.Errorf("reading a large value from Temporal: %w", err)
		}
		data = append(data, part...)
	}
	if data == nil {
		return nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	return json.NewDecoder(reader).Decode(v)
}

// renew keeps a parcel's parts for a run that has been resumed.
func (p post) renew(ctx context.Context, packed parcel) error {
	for _, digest := range packed.Parts {
		part, err := p.depot.get(ctx, p.run, digest)
		if err == nil {
			err = p.depot.put(ctx, p.run, digest, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func compress(data []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(data) // a buffer takes everything
	_ = writer.Close()
	return compressed.Bytes()
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:16])
}
