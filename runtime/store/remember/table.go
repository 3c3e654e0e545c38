package remember

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"sync"

	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

const (
	magic      = "flowc remembered 1\n"
	headerSize = int64(len(magic)) + 24
	recordSize = 44
	// blockSize is how many records a search reads at once.
	blockSize = 64
	// smallTable is how many records take no time to merge.
	smallTable = 2048
	// longestStay is how long, in milliseconds, a key may stay on the disk of a workflow that runs, after it has expired.
	longestStay = 24 * 60 * 60 * 1000
)

// A digest stands for a key, which is itself never stored.
type digest [16]byte

// A record says that a key is held or remembered.
type record struct {
	key digest
	// expires is when the key is forgotten, in milliseconds since 1970. It is 0 while the key is held.
	expires int64
	// run and claim are hashes of the ids of the run that took the key, and of the run of its dedupe step.
	run, claim uint64
}

func (r record) appendTo(data []byte) []byte {
	data = append(data, r.key[:]...)
	for _, n := range [...]uint64{uint64(r.expires), r.run, r.claim} {
		data = binary.BigEndian.AppendUint64(data, n)
	}
	return binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data[len(data)-recordSize+4:]))
}

// decodeRecord reads the record at the start of data, and reports whether its checksum is right.
func decodeRecord(data []byte) (record, bool) {
	number := binary.BigEndian.Uint64
	r := record{digest(data), int64(number(data[16:])), number(data[24:]), number(data[32:])}
	return r, binary.BigEndian.Uint32(data[40:]) == crc32.ChecksumIEEE(data[:40])
}

// decodeAppended reads records that were appended to a file, without those that a crash has left incomplete.
func decodeAppended(data []byte) []record {
	records := make([]record, 0, len(data)/recordSize)
	for ; len(data) >= recordSize; data = data[recordSize:] {
		if r, whole := decodeRecord(data); whole {
			records = append(records, r)
		}
	}
	return records
}

func encode(data []byte, records []record) []byte {
	data = slices.Grow(data, len(records)*recordSize)
	for _, r := range records {
		data = r.appendTo(data)
	}
	return data
}

// A table is the file of a workflow's keys, while its lock is held. After its header come records in the order of
// their keys, and then the recent ones in the order written. The last record of a key is the one that counts.
// The recent ones are merged into the others when they are an eighth as many, so the work grows no faster than the keys.
type table struct {
	path   string
	file   *os.File // nil if there is none yet
	sorted int64    // how many records are in order
	due    int64    // when enough of those have expired to be worth removing
	recent *recent
}

// recent is what this process has read of a table's recent records, so that it reads each only once.
type recent struct {
	version  uint64 // from the header, which has a new one after each merge
	records  map[digest]record
	count    int64 // with those that later ones have replaced
	earliest int64 // the first expiry among them
}

// recents holds a *recent by the path of each table. The table's lock guards that too.
var recents sync.Map

func openTable(path string) (*table, error) {
	t := &table{path: path, recent: &recent{records: map[digest]record{}, earliest: math.MaxInt64}}
	var err error
	if t.file, err = os.OpenFile(path, os.O_RDWR, 0); errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	if err := t.load(); err != nil {
		return nil, errors.Join(err, t.file.Close())
	}
	return t, nil
}

func (t *table) load() error {
	header := make([]byte, headerSize)
	if _, err := t.file.ReadAt(header, 0); err != nil || !bytes.HasPrefix(header, []byte(magic)) {
		return fmt.Errorf("%s does not start with %q: it is damaged, or a newer flowc wrote it", t.path, magic[:len(magic)-1])
	}
	field := func(i int) uint64 { return binary.BigEndian.Uint64(header[len(magic)+8*i:]) }
	t.sorted, t.due, t.recent.version = int64(field(0)), int64(field(1)), field(2)
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	all := (info.Size() - headerSize) / recordSize
	if t.sorted < 0 || t.sorted > all {
		return t.damaged()
	}
	if known, ok := recents.Load(t.path); ok && known.(*recent).version == t.recent.version && t.sorted+known.(*recent).count <= all {
		t.recent = known.(*recent)
	}
	recents.Store(t.path, t.recent)
	data, err := t.read(t.sorted+t.recent.count, all)
	if err != nil {
		return err
	}
	t.recent.count = all - t.sorted
	for _, r := range decodeAppended(data) {
		t.recent.records[r.key] = r
		if r.expires != 0 {
			t.recent.earliest = min(t.recent.earliest, r.expires)
		}
	}
	return nil
}

func (t *table) close() {
	if t.file != nil {
		_ = t.file.Close() // whatever matters has been flushed
	}
}

func (t *table) damaged() error {
	return fmt.Errorf("%s is damaged: restore it, or remove it to forget every key", t.path)
}

// read returns the records from one position up to another.
func (t *table) read(from, to int64) ([]byte, error) {
	data := make([]byte, (to-from)*recordSize)
	_, err := io.ReadFull(io.NewSectionReader(t.file, headerSize+from*recordSize, int64(len(data))), data)
	return data, err
}

func (t *table) readSorted() ([]record, error) {
	data, err := t.read(0, t.sorted)
	records := decodeAppended(data)
	if err == nil && int64(len(records)) != t.sorted {
		err = t.damaged()
	}
	return records, err
}

// find puts the record of each key that has one in found, at the position that the map gives.
// unwritten are records that come after all of the table's.
func (t *table) find(keys map[digest]int, found, unwritten []record) error {
	take := func(records ...record) {
		for _, r := range records {
			if at, wanted := keys[r.key]; wanted {
				found[at] = r
			}
		}
	}
	readAll := int64(len(keys))*blockSize/2 > t.sorted // That is quicker than to search for each.
	if readAll {
		all, err := t.readSorted()
		if err != nil {
			return err
		}
		take(all...)
	}
	block := make([]byte, blockSize*recordSize)
	for key, at := range keys {
		var err error
		if r, isRecent := t.recent.records[key]; isRecent {
			found[at] = r
		} else if !readAll {
			found[at], err = t.search(key, block)
		}
		if err != nil {
			return err
		}
	}
	take(unwritten...)
	return nil
}

// search returns the sorted record of a key, or the zero record. Digests are spread evenly, so a key's value tells
// nearly where it is.
func (t *table) search(key digest, block []byte) (record, error) {
	value := func(key []byte) float64 { return float64(binary.BigEndian.Uint64(key)) }
	keyAt := func(i int) []byte { return block[i*recordSize:][:len(key)] }
	low, high, least, most := int64(0), t.sorted, 0.0, float64(math.MaxUint64)
	for low < high {
		guess := low + int64(float64(high-low)*(value(key[:])-least)/max(most-least, 1))
		from := max(low, min(guess-blockSize/2, high-blockSize))
		n := int(min(blockSize, high-from))
		if _, err := t.file.ReadAt(block[:n*recordSize], headerSize+from*recordSize); err != nil {
			return record{}, err
		}
		at, found := sort.Find(n, func(i int) int { return bytes.Compare(key[:], keyAt(i)) })
		r, whole := decodeRecord(block[min(at, n-1)*recordSize:])
		switch {
		case !whole:
			return record{}, t.damaged()
		case found:
			return r, nil
		case at == 0:
			high, most = from, value(keyAt(0))
		case at == n:
			low, least = from+int64(n), value(keyAt(n-1))
		default:
			return record{}, nil
		}
	}
	return record{}, nil
}

func byKey(a, b record) int { return bytes.Compare(a.key[:], b.key[:]) }

// add writes records, and flushes them if they must survive a power cut. isHolder reports whether a run may still hold
// keys. The table must not be used afterwards.
func (t *table) add(records []record, flush bool, now int64, isHolder func(run uint64) bool) error {
	recent := t.recent.count + int64(len(records))
	expired := now >= t.due || now-longestStay >= t.recent.earliest || now >= t.recent.earliest && t.sorted+t.recent.count <= smallTable
	switch {
	case t.file == nil && len(records) == 0:
		return nil
	case t.file == nil || expired || recent > smallTable+t.sorted/8:
		return t.merge(records, now, isHolder)
	}
	if _, err := t.file.WriteAt(encode(nil, records), headerSize+(t.sorted+t.recent.count)*recordSize); err != nil || !flush {
		return err
	}
	return disk.SyncData(t.file)
}

// merge replaces the file with one that has a sorted record for each key that is still held or remembered.
func (t *table) merge(added []record, now int64, isHolder func(run uint64) bool) error {
	old, err := t.readSorted()
	if err != nil {
		return err
	}
	recents.Delete(t.path)
	latest := make(map[digest]record, len(t.recent.records)+len(added))
	maps.Copy(latest, t.recent.records)
	for _, r := range added {
		latest[r.key] = r
	}
	recent := slices.AppendSeq(make([]record, 0, len(latest)), maps.Values(latest))
	slices.SortFunc(recent, byKey)

	data := make([]byte, headerSize, int(headerSize)+(len(old)+len(recent))*recordSize)
	var expiries []int64
	keep := func(r record) {
		if r.expires > now {
			expiries = append(expiries, r.expires)
		} else if r.expires != 0 || !isHolder(r.run) {
			return
		}
		data = r.appendTo(data)
	}
	for _, r := range recent {
		for ; len(old) > 0 && byKey(old[0], r) <= 0; old = old[1:] {
			if old[0].key != r.key {
				keep(old[0])
			}
		}
		keep(r)
	}
	for _, r := range old {
		keep(r)
	}
	count := uint64(int64(len(data))-headerSize) / recordSize
	copy(data, magic)
	for i, field := range [...]uint64{count, uint64(nextCleaning(expiries)), rand.Uint64()} {
		binary.BigEndian.PutUint64(data[len(magic)+8*i:], field)
	}

	t.close() // Windows cannot replace a file that is open.
	t.file = nil
	drafts, _ := fs.Glob(os.DirFS(filepath.Dir(t.path)), ".new-*") // of a merge that was killed
	for _, draft := range drafts {
		_ = os.Remove(filepath.Join(filepath.Dir(t.path), draft))
	}
	return disk.Replace(t.path, data)
}

// nextCleaning returns when an eighth of the keys will have expired, but at most a day after the first has.
func nextCleaning(expiries []int64) int64 {
	if len(expiries) == 0 {
		return math.MaxInt64
	}
	slices.Sort(expiries)
	return min(expiries[len(expiries)/8], expiries[0]+longestStay)
}
