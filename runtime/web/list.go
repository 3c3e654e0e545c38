package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/rest"
	"github.com/flowc-dev/flowc/runtime/internal/snapshot"
	"github.com/flowc-dev/flowc/runtime/value"
)

// List is one page of the http.list kind.
var List = &runtime.Action[Request]{
	Name: "http.list",
	Plan: func(request Request) runtime.Plan {
		plan := request.Plan()
		plan.Access = runtime.Read
		return plan
	},
	Perform: fetchPage,
}

// Rows runs an http.list step whose pages the workflow's own writes could shift, by fetching them all first.
func Rows[T any](s *runtime.Scope, id runtime.StepID, action *runtime.Action[Request], request Request,
	decode func(body []byte) ([]T, error),
) (runtime.List[T], error) {
	if run := s.Run(); run.DryRun || run.First.Set { // a trial need not have every entry
		return runtime.Pages(s, id, action, request, decode)
	}
	return snapshot.Pages(s, id, action, request, decode)
}

func fetchPage(ctx context.Context, attempt runtime.Attempt, request Request) (runtime.Reply, error) {
	call, err := request.pageCall(attempt)
	if err != nil {
		return runtime.Reply{}, err
	}
	response, err := call.Send(ctx, attempt)
	switch {
	case err != nil:
		return runtime.Reply{}, err
	case response.Failed():
		return runtime.Reply{}, response.Fault("")
	case len(response.Body) == 0:
		return rest.Page(nil, ""), nil
	}
	page, err := readNode(string(response.Body))
	if err != nil {
		return runtime.Reply{}, response.NotJSON(err)
	}
	entries, err := page.entriesAt(request.Items)
	if err != nil {
		return runtime.Reply{}, response.Unusable(err)
	}
	reply := runtime.Reply{Body: []byte(entries.text)}
	switch {
	case request.PageParam == "":
		reply.Next, err = request.nextPage(response, page)
		if n := len(entries.parts.Entries()); reply.Next == "" && attempt.Page == 0 && n > 0 {
			if sign := page.signOfMore(n, request.Next+request.Cursor); sign != "" {
				reply.Next = unfollowed + sign
			}
		}
	case len(entries.parts.Entries()) > 0:
		reply.Next, err = request.nextNumber(call.URL, attempt.Cursor, reply.Body)
	}
	if err != nil {
		return runtime.Reply{}, response.Unusable(err)
	}
	return reply, nil
}

func (r *Request) checkPaging() error {
	ways := slices.DeleteFunc([]string{r.Next, r.Cursor, r.PageParam}, func(way string) bool { return way == "" })
	switch {
	case len(ways) > 1:
		return errors.New("a list is paged by only one of next, cursor and page_param")
	case (r.Cursor == "") != (r.CursorParam == ""):
		return errors.New("cursor and cursor_param go together")
	}
	return nil
}

// pageCall returns the request for the page that the attempt's cursor names.
func (r *Request) pageCall(attempt runtime.Attempt) (rest.Call, error) {
	if err := r.checkPaging(); err != nil {
		return rest.Call{}, err
	}
	if sign, lost := strings.CutPrefix(attempt.Cursor, unfollowed); lost {
		return rest.Call{}, fmt.Errorf("%q in the first page says that there are more, and the step finds no next page: "+
			"give next, or cursor and cursor_param, or page_param", sign)
	}
	call, err := r.Call(attempt)
	call.Access = runtime.Read
	switch {
	case err != nil:
	case r.PageParam != "":
		number, _ := r.pageNumber(call.URL, attempt.Cursor)
		r.setParam(&call, r.PageParam, value.Int(number))
	case attempt.Page == 0:
	case r.CursorParam != "":
		r.setParam(&call, r.CursorParam, value.String(attempt.Cursor))
	default:
		err = follow(&call, attempt)
	}
	return call, err
}

// setParam sets a paging parameter: in the body if that is an object, as search APIs want, and otherwise in the query.
func (r *Request) setParam(call *rest.Call, name string, to value.Value) {
	if r.Body.Kind() == value.KindObject {
		call.Body = rest.JSONBody(value.Object(append(slices.Clone(r.Body.Members()), rest.Field(name, to))...))
		return
	}
	params := rest.ParseParams(call.URL.RawQuery)
	params.Set(name, to.Text())
	call.URL.RawQuery = params.String()
}

// follow points call at the next page's address. Services tend to leave an API key out of it, so on the same host
// the secret parameters of the first page are put back.
func follow(call *rest.Call, attempt runtime.Attempt) error {
	target, err := rest.ParseURL(attempt.Cursor)
	if err != nil {
		return err
	}
	if rest.SameHost(call.URL, target) {
		target.User = call.URL.User
		params := rest.ParseParams(target.RawQuery)
		for _, pair := range rest.ParseParams(call.URL.RawQuery) {
			name, text := rest.SplitPair(pair)
			if _, given := params.Get(name); !given && attempt.Secrets.MaskKnown(text) != text {
				target.RawQuery = append(rest.ParseParams(target.RawQuery), pair).String()
			}
		}
	}
	return call.MoveTo(target, attempt.Secrets)
}

// nextPage returns the next page's cursor or address, or "" after the last.
func (r *Request) nextPage(response *rest.Response, page node) (string, error) {
	if r.Cursor != "" {
		return page.markerAt("cursor", r.Cursor)
	}
	next := nextLink(response.Header.Values("Link"))
	if r.Next != "" {
		var err error
		if next, err = page.markerAt("next", r.Next); err != nil {
			return "", err
		}
	}
	if next == "" {
		return "", nil
	}
	address, err := rest.Resolve(response.URL(), next)
	if err != nil {
		return "", fmt.Errorf("the next page: %w", err)
	}
	address.User = nil
	return address.String(), nil
}

// pageNumber reads a cursor made by nextNumber. The first page is the one that the step names, or 1.
func (r *Request) pageNumber(address *url.URL, cursor string) (number int64, previous string) {
	text, previous, _ := strings.Cut(cursor, " ")
	if cursor == "" {
		if text, _ = rest.ParseParams(address.RawQuery).Get(r.PageParam); text == "" {
			text = r.Body.Field(r.PageParam).Text()
		}
	}
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 1, previous
	}
	return number, previous
}

// nextNumber returns the next page's number with a digest of this page, by which a service that ignores the number
// is caught before its entries are handled twice.
func (r *Request) nextNumber(address *url.URL, cursor string, entries []byte) (string, error) {
	number, previous := r.pageNumber(address, cursor)
	digest := fmt.Sprintf("%.16x", sha256.Sum256(entries))
	if digest == previous {
		return "", fmt.Errorf("page %d is the same as the one before, so the list would never end: check page_param", number)
	}
	return fmt.Sprintf("%d %s", number+1, digest), nil
}
