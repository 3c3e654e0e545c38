// Package show presents recorded runs to people: as a list, as text, and as a web page.
package show

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/journal"
)

const (
	maxValue    = 16 << 10 // how much of a reply or a result is shown
	maxRequests = 200      // how many of one pass's requests are
)

// A Summary is a run in one line.
type Summary struct {
	Run     string         `json:"run"`
	Status  runtime.Status `json:"status"`
	Started time.Time      `json:"started"`
	Updated time.Time      `json:"updated"`
	Trigger string         `json:"trigger"`
	Cost    *int64         `json:"cost"` // nil until the run has ended
	Writes  int64          `json:"writes"`
	Error   string         `json:"error,omitempty"`
}

// Details is a run, pass by pass. It holds no secret.
type Details struct {
	Summary
	Workflow  string          `json:"workflow"`
	Inputs    json.RawMessage `json:"inputs"`
	Outputs   json.RawMessage `json:"outputs,omitempty"`
	Report    *runtime.Report `json:"report,omitempty"`
	Questions []Request       `json:"questions,omitempty"` // approvals that wait for an answer
	Requests  []Request       `json:"requests"`            // those outside any repetition
	Passes    []*Pass         `json:"passes"`
	LeftOut   int             `json:"passes_left_out"`
}

// A Pass is one that had an effect or failed.
type Pass struct {
	Path     string          `json:"path"`
	Loop     string          `json:"loop"`    // empty if the pass never ended
	Indexes  []int64         `json:"indexes"` // of the passes around it, and last its own
	Status   runtime.Status  `json:"status"`
	Result   json.RawMessage `json:"result,omitempty"`
	Error    string          `json:"error,omitempty"`
	Requests []Request       `json:"requests"`
}

// A Request is an effect and what came of it.
type Request struct {
	ID      string          `json:"id"`
	Step    string          `json:"step"`
	Summary string          `json:"summary"`
	Status  runtime.Status  `json:"status"`
	Retries int64           `json:"retries,omitempty"`
	Reply   json.RawMessage `json:"reply,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// The statuses of what has not ended, and of a journal that cannot be read.
const (
	unanswered runtime.Status = "unanswered"
	unfinished runtime.Status = "unfinished"
	unreadable runtime.Status = "unreadable"
)

// A Filter chooses passes, in the order in which they ended.
type Filter struct {
	Failed bool
	From   int
	Limit  int // after this many, only failed passes are taken, and no more than as many again
}

// List returns the runs in a folder, the newest first.
func List(folder history.Folder) ([]Summary, error) {
	entries, err := folder.Entries()
	summaries := make([]Summary, len(entries))
	for i, entry := range entries {
		if run, err := entry.Read(nil); err != nil {
			summaries[i] = Summary{Run: entry.ID, Status: unreadable, Error: err.Error()}
		} else {
			summaries[i] = summarise(run)
		}
	}
	return summaries, err
}

func summarise(run *history.Run) Summary {
	summary := Summary{
		Run: run.ID, Status: run.Status, Started: run.Started, Updated: run.Updated.UTC(),
		Trigger: cmp.Or(run.Trigger, "manual"), Writes: run.Writes,
	}
	if run.Report != nil {
		if summary.Cost = &run.Report.Cost; run.Report.Error != nil {
			summary.Error = run.Report.Error.String()
		}
	}
	return summary
}

// Read returns the details of a run. Its memory depends on the filter's limit, and not on the length of the run.
func Read(entry history.Entry, filter Filter, secrets *runtime.Secrets) (*Details, error) {
	header, err := entry.Header()
	if err != nil {
		return nil, err
	}
	c := collector{Filter: filter, secrets: secrets, names: &history.Run{Header: header}, open: map[string][]Request{}, kept: map[string]*Pass{}}
	run, err := entry.Read(c.add)
	if err != nil {
		return nil, err
	}
	details := &Details{
		Summary: summarise(run), Workflow: run.Workflow, Report: run.Report,
		Inputs: c.shown(run.Inputs), Outputs: c.shown(run.Outputs), Requests: append([]Request{}, c.open[""]...),
	}
	for _, question := range run.Pending() {
		details.Questions = append(details.Questions, c.request(question))
	}
	details.Passes, details.LeftOut = c.finish(), c.leftOut
	return details, nil
}

// A collector groups requests into passes as the records go by.
type collector struct {
	Filter
	secrets       *runtime.Secrets
	names         *history.Run
	open          map[string][]Request // by the path of a pass that has not ended
	kept          map[string]*Pass
	seen, leftOut int
}

func (c *collector) add(record journal.Record) {
	switch record.Kind {
	case journal.Sending, journal.Done, journal.Failed:
		path := passOf(record.ID)
		c.open[path] = merge(c.open[path], c.request(record))
	case journal.Pass:
		c.endPass(record)
	}
}

func (c *collector) request(record journal.Record) Request {
	request := Request{ID: record.ID, Step: c.names.StepName(record), Summary: record.Summary, Retries: record.Retries, Status: unanswered}
	switch record.Kind {
	case journal.Done:
		request.Status, request.Reply = runtime.StatusSucceeded, c.shown(record.Body)
	case journal.Failed:
		request.Status, request.Error = runtime.StatusFailed, record.Body
	}
	return request
}

// merge adds the latest word on a request. Of too many, the first and the latest are kept.
func merge(requests []Request, request Request) []Request {
	at := slices.IndexFunc(requests, func(known Request) bool { return known.ID == request.ID })
	switch {
	case at >= 0:
		requests[at] = request
	case len(requests) == maxRequests:
		requests[maxRequests-1] = request
	default:
		requests = append(requests, request)
	}
	return requests
}

func (c *collector) endPass(record journal.Record) {
	requests := c.open[record.ID]
	delete(c.open, record.ID)
	failed := record.Summary == string(runtime.StatusFailed)
	pass := c.kept[record.ID] // it ended before, if the run was resumed
	if pass == nil {
		if !c.takes(failed) {
			return
		}
		pass = newPass(record.ID)
		c.kept[record.ID] = pass
	}
	pass.Loop, pass.Status = c.names.StepName(record), runtime.Status(record.Summary)
	if pass.Error, pass.Result = record.Body, nil; !failed {
		pass.Error, pass.Result = "", c.shown(record.Body)
	}
	for _, request := range requests {
		pass.Requests = merge(pass.Requests, request)
	}
	if n := len(pass.Requests); pass.Result == nil && pass.Status == runtime.StatusSucceeded && n > 0 {
		pass.Result = pass.Requests[n-1].Reply
	}
}

func (c *collector) takes(failed bool) bool {
	if c.Failed && !failed {
		return false
	}
	c.seen++
	takes := c.seen > c.From && (len(c.kept) < c.Limit || failed && len(c.kept) < 2*c.Limit)
	if !takes {
		c.leftOut++
	}
	return takes
}

// finish returns the passes in the order of their items, with those that never ended.
func (c *collector) finish() []*Pass {
	for path, requests := range c.open {
		if path == "" {
			continue
		}
		if c.kept[path] == nil {
			c.kept[path] = newPass(path)
		}
		pass := c.kept[path]
		pass.Status, pass.Error = unfinished, ""
		for _, request := range requests {
			pass.Requests = merge(pass.Requests, request)
		}
	}
	passes := []*Pass{}
	for _, pass := range c.kept {
		if !c.Failed || pass.Status == runtime.StatusFailed {
			passes = append(passes, pass)
		}
	}
	slices.SortFunc(passes, func(a, b *Pass) int { return slices.Compare(numbers(a.Path), numbers(b.Path)) })
	return passes
}

func newPass(path string) *Pass {
	pass := &Pass{Path: path, Requests: []Request{}}
	for part := range strings.SplitSeq(path, "/") {
		if strings.Contains(part, ":") {
			pass.Indexes = append(pass.Indexes, numbers(part)[1])
		}
	}
	return pass
}

// title names a pass as "order[2][0]".
func (p *Pass) title() string {
	title := cmp.Or(p.Loop, "pass")
	for _, index := range p.Indexes {
		title += fmt.Sprintf("[%d]", index)
	}
	return title
}

// passOf returns the path of the innermost pass around an effect, or "".
func passOf(id string) string {
	at := strings.LastIndex(id, ":")
	if at < 0 {
		return ""
	}
	return id[:at+strings.Index(id[at:], "/")+1]
}

func numbers(path string) []int64 {
	var all []int64
	for _, field := range strings.FieldsFunc(path, func(r rune) bool { return r == ':' || r == '/' }) {
		n, _ := strconv.ParseInt(field, 10, 64)
		all = append(all, n)
	}
	return all
}

// shown returns sealed JSON as it may be shown. What is too long, or is no longer JSON, becomes a string.
func (c *collector) shown(sealed string) json.RawMessage {
	text, err := c.secrets.Reveal(sealed)
	switch text = runtime.MaskSealed(text); {
	case err != nil:
		text = err.Error()
	case text == "":
		return nil
	case len(text) > maxValue:
		text = fmt.Sprintf("%s… (%d bytes in all)", strings.ToValidUTF8(text[:maxValue], ""), len(text))
	case json.Valid([]byte(text)):
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return quoted
}
