package asl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/analyzer/internal/asl/query"
	"github.com/flowc-dev/flowc/internal/document"
)

// A list is what a Map goes over.
type list struct {
	items amount.Amount
	// unpacks says that it makes no nest with the Map around: it is one batch of that, or is short by nature.
	unpacks bool
	// batch is the most entries in each item, where the items are batches; 0 where that is not known.
	batch   int64
	batched bool
	// writtenOut says that the definition spells the list out, so its author knows how long it is.
	writtenOut bool
}

// passes returns the iterations of a Map over the list.
func (l list) passes(s *State) amount.Amount {
	if !s.get("ItemBatcher").Exists() {
		return l.items
	}
	// A limit on the bytes can close a batch after any item.
	if l.batch <= 0 || strings.Contains(s.get("ItemBatcher").Source(), "MaxInputBytesPerBatch") {
		return l.items.OrLess()
	}
	if !s.get("ItemReader").Exists() {
		return l.items.Batches(l.batch) // the whole list was within AWS's limit of 256 KiB
	}
	// AWS closes a batch at that limit too, and nothing in the definition says how large an item is.
	parts := amount.Size{Name: partsOf + s.Name, Min: amount.N(1), Max: amount.N(1), Assumed: true}
	return l.items.Batches(l.batch).Times(amount.Of(parts))
}

// listOf returns a Map's list. lists holds those of the Maps around it.
func (m *Machine) listOf(s *State, lists map[*State]list) (l list) {
	origins := m.originsOfList(s)
	size := sizeOf(s, origins)
	var only origin
	if len(origins) == 1 {
		only = origins[0]
		l.writtenOut = only.literal.Exists() && only.length().Bounded()
	}
	if batcher := s.get("ItemBatcher"); batcher.Exists() {
		l.batch, _ = batcher.Get("MaxItemsPerBatch").Int()
		l.batched = true
	} else if size, ok := only.partition(); ok {
		l.batch, l.batched = size, true
	} else {
		l.batch = size
		l.batched = namesBatches(s.get("Items").Text()+s.get("ItemsPath").Text()) || only.madeByBatcher()
	}

	around := s.mapAround()
	switch outer := lists[around]; {
	case outer.batched && only.startOf == around && only.isBatch():
		l.unpacks = true
		if outer.batch > 0 && size.Max.Over(outer.batch) {
			l.items = amount.Range(amount.N(0), amount.N(outer.batch))
			return l
		}
	case size.Max.Bounded() || around == nil:
	case l.batched:
		// The Map around hands out the parts of one job, such as files or pages, and this one sends them in batches.
		l.unpacks = true
	case outer.batched:
		// What a state makes of a batch is usually that batch again, with more to each entry.
		l.unpacks = only.state != nil && only.state.mapAround() == around
	case strings.HasSuffix(s.get("Items").Text()+s.get("ItemsPath").Text(), ".Records"):
		size.Guess = 1 // the records of one S3 or SNS notification
	default:
		l.unpacks = m.reworksShortList(only)
	}
	l.items = amount.Of(size)
	return l
}

// reworksShortList reports whether a list is the result of a Task whose whole input is a short list. It then usually
// has an entry for each of those.
func (m *Machine) reworksShortList(o origin) bool {
	if !o.isRef || o.ref.root != inResult || o.state == nil || !o.state.get("InputPath").Exists() {
		return false
	}
	input := o.state.fromInput("")
	return input.passedOn() && !slices.ContainsFunc(m.trace(o.state, input.ref), func(from origin) bool { return from.length().Max().Over(graph.Few) })
}

// sizeOf returns the length of a Map's list, by its reader's limit, its origins and its note.
func sizeOf(s *State, origins []origin) amount.Size {
	size := amount.Size{Name: s.Name, Max: amount.Unbounded}
	if most, ok := s.get("ItemReader").Get("ReaderConfig").Get("MaxItems").Int(); ok && most > 0 {
		size.Max = amount.N(most)
	} else if len(origins) > 0 {
		length := origins[0].length()
		for _, o := range origins[1:] {
			length = amount.Either(length, o.length())
		}
		size.Min, size.Max = length.Min(), length.Max()
	}
	if most, ok := graph.SizeHint(s.comment()); ok && size.Max.Over(most) {
		size.Max, size.Assumed = amount.N(most), true
	}
	return size
}

// namesBatches reports whether the name of a list says that its entries are parts of a longer one, or where those start.
func namesBatches(path string) bool {
	name := strings.ToLower(path[strings.LastIndexByte(path, '.')+1:])
	parts := []string{"batches", "chunks", "partitions", "shards", "offsets", "cursors", "startkey"}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
}

// madeByBatcher reports whether the value is the result of a Task whose name says that it cuts a list into parts.
func (o origin) madeByBatcher() bool {
	if o.ref.root != inResult || o.state == nil || o.state.Type != Task {
		return false
	}
	name := strings.ToLower(o.state.Name)
	return namesBatches(name) || o.ref.path == "" && (strings.HasPrefix(name, "batch") || strings.HasPrefix(name, "chunk")) && !strings.Contains(name, "get")
}

// mapAround returns the innermost Map that holds the state, or nil.
func (s *State) mapAround() *State {
	parent := s.block.parent
	for parent != nil && parent.Type != Map {
		parent = parent.block.parent
	}
	return parent
}

// originsOfList returns where a Map's list can come from, or nothing for a list that it reads from a service.
func (m *Machine) originsOfList(s *State) []origin {
	var o origin
	switch items := cmp.Or(s.get("Items"), s.get("ItemsPath")); {
	case s.get("ItemReader").Exists() || !s.reached:
		return nil
	case items.Exists():
		o = s.evaluate(items, "", s.fromInput)
	default:
		o = s.fromInput("")
	}
	o.state = s
	if !o.passedOn() {
		return []origin{o}
	}
	return slices.DeleteFunc(m.trace(s, o.ref), func(o origin) bool { return o.again != nil })
}

// isBatch reports whether the value is all that an iteration of the Map around gets from its list.
func (o origin) isBatch() bool {
	if o.startOf != nil && o.startOf.get("ItemBatcher").Exists() {
		return o.ref == ref{inInput, ".Items"}
	}
	return o.startOf != nil && o.ref == ref{root: inItem}
}

// partition reports whether the value is a list that was cut into batches, and their size if that is constant.
func (o origin) partition() (size int64, ok bool) {
	if e := o.formula; (e.Is("States.ArrayPartition") || e.Is("$partition")) && len(e.Args) == 2 {
		size, _ = e.Args[1].Int()
		return size, true
	}
	return 0, false
}

// length returns what is known of the length of a list.
func (o origin) length() amount.Amount {
	if o.literal.Kind() == document.Array && o.literal.Tag() == "" {
		return amount.Exactly(o.literal.Len())
	}
	if most, ok := lengthOf(o.formula); ok {
		return amount.Exactly(most).OrLess()
	}
	if o.isRef && o.ref.root == inResult && o.state != nil && strings.Count(o.ref.path, ".") == 1 {
		if most := pageSize(o.state, o.ref.path[1:]); most > 0 {
			return amount.Exactly(most).OrLess()
		}
	}
	return amount.Range(amount.N(0), amount.Unbounded)
}

// lengthOf returns the most entries in the list that an expression makes, if the expression itself shows that.
func lengthOf(e query.Expr) (most int64, ok bool) {
	switch {
	case e.Is("States.Array"):
		return int64(len(e.Args)), true
	case (e.Is("States.ArrayRange") || e.Is("$range")) && len(e.Args) == 3:
		step, _ := e.Args[2].Int()
		return rangeLength(e.Args[0], e.Args[1], step)
	case e.Kind != query.List:
		return 0, false
	}
	for _, entry := range e.Args {
		length, known := int64(1), false
		switch {
		case entry.Is(".."):
			length, known = rangeLength(entry.Args[0], entry.Args[1], 1)
		case entry.Kind == query.List: // Brackets around it, which the tree leaves out, would merge it into the list.
			length, known = lengthOf(entry)
			length = max(length, 1)
		default: // Any other kind may be a list, whose entries JSONata puts in its place.
			known = slices.Contains([]query.Kind{query.Number, query.String, query.Constant, query.Object}, entry.Kind) || entry.Is("&")
		}
		if !known {
			return 0, false
		}
		most += length
	}
	return most, true
}

func rangeLength(from, to query.Expr, step int64) (int64, bool) {
	first, firstOK := from.Int()
	last, lastOK := to.Int()
	if !firstOK || !lastOK || step == 0 {
		return 0, false
	}
	return max((last-first)/step+1, 0), true
}

// A replyList is a list in a service's reply: the argument that limits it, and the most that AWS ever gives.
type replyList struct {
	limit string
	most  int64
}

// replyListOf looks a list up by "SERVICE.FIELD". The numbers are from AWS's API references and fixed quotas.
func replyListOf(name string) replyList {
	switch name {
	case "dynamodb.Items":
		return replyList{limit: "Limit"}
	case "s3.Contents", "s3.CommonPrefixes", "s3.Versions", "s3.DeleteMarkers":
		return replyList{"MaxKeys", 1000}
	case "sqs.Messages":
		return replyList{"MaxNumberOfMessages", 10}
	case "iam.AccessKeyMetadata", "iam.Certificates":
		return replyList{"MaxItems", 2}
	case "iam.SSHPublicKeys", "iam.Versions":
		return replyList{"MaxItems", 5}
	case "iam.MFADevices":
		return replyList{"MaxItems", 8}
	}
	return replyList{}
}

// pageSize returns the limit that a Task or its service puts on a list in the reply, or 0.
func pageSize(s *State, field string) int64 {
	list := replyListOf(resourceOf(s.get("Resource").Text()).service + "." + field)
	if asked, ok := arguments(s.value).Get(list.limit).Int(); ok && list.limit != "" && (list.most == 0 || asked < list.most) {
		return asked
	}
	return list.most
}
