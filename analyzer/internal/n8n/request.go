package n8n

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/internal/n8n/catalog"
	"github.com/flowc-dev/flowc/internal/modelcall"
)

// defaultMaxPages is the limit of HTTP Request's paging where it is turned on and not set.
const defaultMaxPages = 100

// IsHTTP reports whether n is an HTTP Request node, or the tool of that name.
func (n *Node) IsHTTP() bool {
	return n.Type == "httpRequest" || n.Type == "httpRequestTool" || n.Type == "ai.toolHttpRequest"
}

// Method returns an HTTP Request node's method.
func (n *Node) Method() string {
	return cmp.Or(n.Parameter("method").Text(), n.Parameter("requestMethod").Text(), "GET")
}

// refineRequest names the service of an HTTP Request after its host, where that is written out.
func (n *Node) refineRequest() {
	n.Service = "HTTP"
	url := n.Parameter("url").Text()
	host := modelcall.WrittenHost(url)
	if host == "" || strings.ContainsAny(host, "{}<>$ '\"") {
		return
	}
	n.host = strings.ToLower(host)
	service, models := catalog.Host(n.host)
	n.Service = cmp.Or(service, n.host)
	if service != "" && !strings.Contains(url, "stream") {
		n.Shape = catalog.One
	}
	switch {
	case !models || n.Method() != "POST":
	case strings.Contains(url, "embed"):
		n.Unit = catalog.Embedding
	case holdsAny(url, "completions", "v1/messages", "responses", "enerat", "/audio/", "/images/", "/runs", "/ocr"):
		n.Unit = catalog.Model
	}
}

// pages reports whether n is an HTTP Request that fetches page after page itself.
func (n *Node) pages() bool {
	if n.Type != "httpRequest" || n.Disabled {
		return false
	}
	paging := n.Parameter("options.pagination.pagination")
	return paging.Exists() && paging.Get("paginationMode").Text() != "off"
}

// charges returns how many calls n makes for one item, or zero where that is one.
func (n *Node) charges() amount.Amount {
	switch {
	case n.pages():
		size := atLeastOne("pages of " + n.Name).Size()
		paging := n.Parameter("options.pagination.pagination")
		if most := catalog.Count(paging.Get("maxRequests"), defaultMaxPages); most > 0 && paging.Get("limitPagesFetched").IsTrue() {
			size.Max = amount.N(most)
		}
		return amount.Of(size)
	case n.Shape == catalog.Agent && n.hasTools():
		return n.turns()
	}
	return amount.Zero
}

// readerPages returns how many requests a service's own node makes to read one list, or zero where that is one.
// A typical list fits in one page. A limit on the rows is no bound: some nodes fetch every page and then cut the list short.
func (n *Node) readerPages() amount.Amount {
	if !n.Paged {
		return amount.Zero
	}
	return amount.Of(amount.Size{Name: "pages of " + n.Name, Min: amount.N(1), Max: amount.Unbounded, Guess: 1})
}

// pagesInPlace reports whether n pages with no limit, and with a request that is the same each time.
func (n *Node) pagesInPlace() bool {
	paging := n.Parameter("options.pagination.pagination")
	if !n.pages() || catalog.Constant(paging.Get("limitPagesFetched")) != "" && catalog.Constant(paging.Get("limitPagesFetched")) != "false" {
		return false
	}
	// Such a request is meant where it takes entries away, or where it waits and asks again until the answer changes.
	polls := paging.Get("paginationCompleteWhen").Text() == "other" && catalog.Count(paging.Get("requestInterval"), 0) > 0
	if n.Method() == "DELETE" || polls || n.usesGlobalIn(paging, "$pageCount") {
		return false
	}
	next := paging.Get("parameters")
	if paging.Get("paginationMode").Text() == "responseContainsNextURL" {
		next = paging.Get("nextURL")
	}
	expressions := n.Expressions(next)
	if len(expressions) == 0 {
		return !strings.Contains(next.Source(), "{{") // Braces with no "=" are another rule's finding.
	}
	return !slices.ContainsFunc(expressions, func(e Expression) bool { return !e.Parsed || !e.UsesOnly("$json", "$", "$node", "$env", "$vars") })
}
