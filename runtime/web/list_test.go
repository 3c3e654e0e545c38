package web_test

import (
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	at "github.com/flowc-dev/flowc/runtime/internal/actiontest"
	"github.com/flowc-dev/flowc/runtime/web"
)

func pages(bodies ...string) []at.Answer {
	answers := make([]at.Answer, len(bodies))
	for i, body := range bodies {
		answers[i].Body = body
	}
	return answers
}

func linked(body, link string) at.Answer {
	return at.Answer{Body: body, Header: map[string]string{"Link": link}}
}

func TestList(t *testing.T) {
	for name, c := range map[string]struct {
		request web.Request
		answers []at.Answer
		want    string
		sent    []string
	}{
		"Link header": {
			web.Request{},
			[]at.Answer{
				linked("[1]", `</z>; title="a, <b>; rel=next"; rel=last, <?p=2,3>; REL="prefetch next"`),
				linked("[2]", `</r>; rel="prev"`),
			},
			"[1,2]", []string{"GET /r", "GET /r?p=2,3"},
		},
		"next, with a dot in its key": {
			web.Request{Items: "a.rows", Next: "@odata.nextLink"},
			pages(`{"a":{"rows":[1]},"@odata.nextLink":"/s?t=2"}`, `{"a":{"rows":[]},"@odata.nextLink":"/s?t=3"}`, `{"a":{"rows":[2]}}`),
			"[1,2]", []string{"GET /r", "GET /s?t=2", "GET /s?t=3"},
		},
		"cursor": {
			web.Request{Items: "d", Cursor: "d[-1].id", CursorParam: "after", Query: at.JSON(`{"after":"a","n":1}`)},
			pages(`{"d":[{"id":"x"},{"id":"b&c"}]}`, `{"d":[]}`),
			`[{"id":"x"},{"id":"b&c"}]`, []string{"GET /r?after=a&n=1", "GET /r?n=1&after=b%26c"},
		},
		"cursor in a body": {
			web.Request{Items: "d", Cursor: "c", CursorParam: "start", Body: at.JSON(`{"q":1}`)},
			pages(`{"d":[1],"c":"k"}`, `{"d":[2],"c":false}`),
			"[1,2]", []string{`POST /r {"q":1}`, `POST /r {"q":1,"start":"k"}`},
		},
		"page numbers": {
			web.Request{Items: "$", PageParam: "p"}, pages("[1]", "[2]", "[]"),
			"[1,2]", []string{"GET /r?p=1", "GET /r?p=2", "GET /r?p=3"},
		},
		"page numbers from 0": {
			web.Request{PageParam: "p", Query: at.JSON(`{"p":0}`)}, pages("[1]", "[]"),
			"[1]", []string{"GET /r?p=0", "GET /r?p=1"},
		},
		"page number ignored": {web.Request{PageParam: "p"}, pages("[1]"), "error: page 2 is the same", []string{"GET /r?p=1", "GET /r?p=2"}},
		"repeated cursor": {
			web.Request{Items: "d", Cursor: "c", CursorParam: "c"}, pages(`{"d":[1],"c":7}`),
			"error: repeated the cursor", []string{"GET /r", "GET /r?c=7"},
		},
		"a long number as the cursor": {
			web.Request{Items: "d", Cursor: "c", CursorParam: "c"}, pages(`{ "d" : [ 1 ] , "c" : 123456789012345678901 }`, `{"d":null}`),
			"[1]", []string{"GET /r", "GET /r?c=123456789012345678901"},
		},
		"no way to the next page": {
			web.Request{Items: "d"}, pages(`{"d":[1],"meta":{"next_cursor":"k"}}`), `error: "meta.next_cursor" in the first page says`, []string{"GET /r"},
		},
		"misspelt cursor": {
			web.Request{Items: "d", Cursor: "afer", CursorParam: "c"}, pages(`{"d":[1],"after":"k","has_more":true}`), `error: "has_more"`, []string{"GET /r"},
		},
		"a next link as an object": {web.Request{Items: "d"}, pages(`{"d":[1],"_links":{"next":{"href":"/s"}}}`), `error: "_links.next"`, []string{"GET /r"}},
		"the only page":            {web.Request{Items: "d"}, pages(`{"d":[1],"next":null,"meta":{"next_page":0}}`), "[1]", []string{"GET /r"}},
		"a cursor and no more":     {web.Request{Items: "d"}, pages(`{"d":[1],"next_cursor":"k","has_more":false}`), "[1]", []string{"GET /r"}},
		"a next that is no page":   {web.Request{Items: "d"}, pages(`{"d":[1],"next":"2031/05/04"}`), "[1]", []string{"GET /r"}},
		"a next that is a page":    {web.Request{Items: "d"}, pages(`{"d":[1],"next":"/r?p=2"}`), `error: "next"`, []string{"GET /r"}},
		"the total is reached":     {web.Request{Items: "d"}, pages(`{"d":[1],"next_cursor":"k","total":1}`), "[1]", []string{"GET /r"}},
		"the step's marker ends it": {
			web.Request{Items: "d", Next: "to"}, pages(`{"d":[1],"to":null,"next_token":"for a later run"}`), "[1]", []string{"GET /r"},
		},
		"broken JSON elsewhere": {web.Request{Items: "d"}, pages(`{"d":[1],"x":[tru]}`), "error: is not JSON", []string{"GET /r"}},
		"misspelt items":        {web.Request{Items: "row"}, pages(`{"rows":[1]}`), `error: no "row" (its fields are rows)`, []string{"GET /r"}},
		"items left out":        {web.Request{Items: "rows?"}, pages(`{"size":0}`), "[]", []string{"GET /r"}},
		"items not a list":      {web.Request{Items: "rows"}, pages(`{"rows":{}}`), "error: is not a list", []string{"GET /r"}},
		"two ways":              {web.Request{Next: "n", PageParam: "p"}, pages(""), "error: only one of", nil},
		"half a cursor":         {web.Request{Cursor: "c"}, pages(""), "error: go together", nil},
	} {
		t.Run(name, func(t *testing.T) {
			server := at.Serve(t, at.Script(c.answers...))
			c.request.URL = server.URL + "/r"
			got, err := at.List(t, at.Run{}, runtime.Pages, web.List, c.request)
			at.Check(t, c.want, got, err)
			at.Equal(t, c.sent, server.Lines())
		})
	}
}

func TestTheNextPageAndSecrets(t *testing.T) {
	other := at.Serve(t, at.Answer{Body: "[3]"})
	server := at.Serve(t, at.Script(linked("[1]", "</a?p=2>; rel=next"), linked("[2]", "<"+other.URL+"/b>; rel=next")))
	got, err := at.List(t, withSecret(), runtime.Pages, web.List, private(server.URL))
	at.Check(t, "[1,2,3]", got, err)
	at.Equal(t, []string{"GET /a?key=correct%20horse", "GET /a?p=2&key=correct%20horse"}, server.Lines())
	checkBare(t, other, "GET /b")

	server = at.Serve(t, linked("[1]", "<"+other.URL+"/c?key=correct%20horse>; rel=next"))
	got, err = at.List(t, withSecret(), runtime.Pages, web.List, private(server.URL))
	at.Check(t, "error: with a secret in the address", got, err)
	checkBare(t, other, "GET /b")
}

func TestATrialReadsNoFurtherThanItsLoop(t *testing.T) {
	server := at.Serve(t, at.Script(pages("[1,2]", "[3,4]", "[]")...))
	got, err := at.Run{DryRun: true}.Body(t, func(s *runtime.Scope) ([]byte, error) {
		list, err := web.Rows(s, 0, web.List, web.Request{URL: server.URL, PageParam: "p"}, func([]byte) ([]int, error) { return []int{1}, nil })
		if err != nil {
			return nil, err
		}
		return []byte("1"), list.Each(s, func(int) bool { return false })
	})
	at.Check(t, "1", got, err)
	at.Equal(t, []string{"GET /?p=1"}, server.Lines())
}

func TestRowsFetchesOnlyThePagesThatTheStepNeeds(t *testing.T) {
	server := at.Serve(t, at.Script(pages("[1,2]", "[3,4]", "[5,6]", "[]")...))
	got, err := at.List(t, at.Run{Step: runtime.Step{First: runtime.AtMost(3)}}, web.Rows, web.List, web.Request{URL: server.URL, PageParam: "p"})
	at.Check(t, "[1,2,3]", got, err)
	at.Equal(t, []string{"GET /?p=1", "GET /?p=2"}, server.Lines())
}
