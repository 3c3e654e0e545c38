package local

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/journal"
)

// past is what a run did before it was resumed. Replies are read from the journal as the run asks for them, which is
// nearly in the order they were written, so memory does not grow with their number.
type past struct {
	*history.Run
	reader    *journal.Reader
	ahead     map[string]int64 // where the replies are that were passed over
	dropped   map[string]int   // how many of a read's replies the reader has passed over for good
	unread    bool             // the reader has replies before it
	replaying bool
}

// skippedKey returns the key of the note that holds the reply to a write which a person said had taken effect.
func skippedKey(effectID string) string { return "skipped " + effectID }

// droppedKey returns the key of the note that counts a read's void replies.
func droppedKey(effectID string) string { return "dropped " + effectID }

func (p *past) round(id string) int {
	if trial := p.Unsettled[id]; trial != nil {
		return trial.Round
	}
	return 0
}

// reply returns the Done record of an effect, if it has one.
func (p *past) reply(id string) (journal.Record, bool, error) {
	if offset, ok := p.ahead[id]; ok {
		delete(p.ahead, id)
		record, err := p.reader.At(offset)
		return record, true, err
	}
	for p.unread {
		offset := p.reader.Offset()
		record, err := p.reader.Next()
		if p.unread = !errors.Is(err, io.EOF); err != nil {
			return record, p.unread, err
		}
		if record.Kind != journal.Done {
			continue
		}
		if p.dropped[record.ID] < p.drops(record.ID) {
			p.dropped[record.ID]++
			continue
		}
		if record.ID == id {
			return record, true, nil
		}
		p.ahead[record.ID] = offset
	}
	return journal.Record{}, false, nil
}

// drops returns how many of a read's replies are void.
func (p *past) drops(id string) int {
	noted, ok := p.Notes[droppedKey(id)]
	if !ok {
		return 0
	}
	n, _ := strconv.Atoi(noted) // dropReads wrote it
	return n
}

// dropReads voids the replies that may have caused the failure of the run.
func (e *engine) dropReads(failure error) (err error) {
	if placed, ok := errors.AsType[*runtime.Error](failure); ok {
		for _, id := range slices.Concat(placed.Rereads, e.staleGrants(failure)) {
			err = cmp.Or(err, e.Note(droppedKey(id), strconv.Itoa(e.past.drops(id)+1)))
		}
	}
	return err
}

// replay gives the outcome that an effect had before, if it had one that stands.
func (e *engine) replay(effect *runtime.Effect) (reply runtime.Reply, known bool, err error) {
	record, known, err := e.outcome(effect.ID)
	if !known {
		return reply, false, nil
	}
	if err == nil && record.Step != int64(effect.StepID) {
		err = fmt.Errorf("the run has taken another course: its journal has step %s here", e.past.StepName(record))
	}
	if err == nil && !e.past.KnowsSource() && isAnother(record.Summary, e.run.Secrets.Mask(effect.Summary)) {
		err = fmt.Errorf("the workflow has changed since the run began: its journal has %s here", record.Summary)
	}
	if err == nil {
		err = effect.ChargeRetries(int(record.Retries))
	}
	if err != nil {
		return reply, true, runtime.Fatal(err)
	}
	if effect.ID == e.past.LastReply {
		e.past.replaying = false
	}
	if record.Kind == journal.Failed {
		return reply, true, errors.New(record.Body)
	}
	unseal := func(sealed string) string {
		text, failure := e.run.Secrets.Unseal(sealed)
		err = errors.Join(err, failure)
		return text
	}
	reply = runtime.Reply{Status: int(record.Code), Body: []byte(unseal(record.Body)), Next: unseal(record.Next)}
	if record.Header != "" {
		reply.Header = []byte(unseal(record.Header))
	}
	return reply, true, runtime.Fatal(err)
}

// isAnother reports whether two summaries are surely of different requests. What is masked cannot be compared.
func isAnother(a, b string) bool { return a != b && a != "" && !strings.Contains(a+b, "***") }

// outcome returns an effect's reply, or its failure if the run went on from that.
func (e *engine) outcome(id string) (journal.Record, bool, error) {
	trial := e.past.Unsettled[id]
	if trial == nil {
		return e.past.reply(id)
	}
	if body, skipped := e.Noted(skippedKey(id)); skipped {
		return journal.Record{Kind: journal.Done, Step: trial.Sending.Step, Retries: trial.Sending.Retries, Body: body}, true, nil
	}
	_, caught := e.Noted(runtime.CaughtKey(id))
	return trial.Failure, caught, nil
}
