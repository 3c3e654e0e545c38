package wdl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/internal/wdl/expression"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/modelcall"
)

// describeCall fills in what a call asks of its service, and how often it is billed.
func (w *workflow) describeCall(a *action) {
	node := a.node
	node.Service, node.Host, node.Models, node.Invariant = w.service(a), w.host(a), w.modelCalls(a), w.isInvariant(a)
	if len(node.Models) > 0 {
		node.Unit = "model call"
	} else if w.onlyReads(a) {
		node.Unit = "read"
	}
	tries := amount.One
	if retries := w.retries(a); retries.assumed {
		tries = amount.Of(amount.Size{Name: "attempts of " + a.name, Min: amount.N(1), Max: amount.N(1 + retries.value), Assumed: true, Typical: 1})
		node.Charges = tries
	} else {
		node.Retries = int(retries.value)
	}
	if !a.pagingThreshold().Exists() {
		return
	}
	// The service chooses the size of a page, and may send empty ones, so the threshold does not bound their number.
	pages := amount.Of(amount.Size{Name: "pages of " + a.name, Min: amount.N(1), Max: amount.Unbounded, Guess: amount.DefaultGuess})
	if w.graph.Platform == consumption {
		node.Requests = pages // All the pages are one execution.
	} else {
		node.Charges = pages.Times(tries)
	}
}

// retries returns the most attempts after the first. An action with no policy has the platform's default one.
func (w *workflow) retries(a *action) number {
	policy := a.retryPolicy()
	switch kind := strings.ToLower(w.text(get(policy, "type"))); {
	case kind == "none":
		return number{known: true}
	case !policy.Exists() || kind == "default":
		return number{value: w.limits.retries, known: true}
	}
	if count := w.number(get(policy, "count")); count.known {
		return count
	}
	return number{value: maxRetries}
}

func (a *action) retryPolicy() document.Value { return get(a.inputs, "retryPolicy") }

// connector returns the name of the connector that an action uses, such as "sharepointonline", or "".
func (w *workflow) connector(a *action) string {
	host := get(a.inputs, "host")
	name := cmp.Or(get(host, "apiId"), get(a.inputs, "serviceProviderConfiguration", "serviceProviderId"),
		get(host, "connection", "referenceName"), get(host, "connectionName")).Text()
	if name == "" {
		// The connection is written as parameters('$connections')['NAME']['connectionId'].
		root, path := w.expression(get(host, "connection", "name")).Path()
		if root.Kind == expression.Call {
			name, _, _ = strings.Cut(path, "/")
		}
	}
	name = strings.TrimPrefix(strings.ToLower(name[strings.LastIndexByte(name, '/')+1:]), "shared_")
	// The designer numbers further connections to the same connector: sql_1, sql-2.
	if i := strings.LastIndexAny(name, "_-"); i > 0 && strings.Trim(name[i+1:], "0123456789") == "" {
		name = name[:i]
	}
	return name
}

// host returns what a price under "hosts" must name: the host of an HTTP action, or else the connector.
func (w *workflow) host(a *action) string {
	address := w.text(get(a.inputs, "uri"))
	if !strings.Contains(address, "://") {
		return w.connector(a)
	}
	if host := modelcall.WrittenHost(address); !strings.Contains(host, unknownText) {
		return strings.ToLower(host)
	}
	return ""
}

func (w *workflow) service(a *action) string { return cmp.Or(w.host(a), a.kind) }

func (a *action) operation() string {
	return cmp.Or(get(a.inputs, "host", "operationId"), get(a.inputs, "serviceProviderConfiguration", "operationId")).Text()
}

// onlyReads reports whether a call is known to change nothing.
func (w *workflow) onlyReads(a *action) bool {
	if method := cmp.Or(get(a.inputs, "method"), get(a.inputs, "parameters", "parameters/method")); method.Exists() {
		return strings.EqualFold(w.text(method), "get")
	}
	operation := strings.ToLower(a.operation())
	return slices.ContainsFunc([]string{"get", "list", "read", "search"}, func(verb string) bool { return strings.HasPrefix(operation, verb) })
}
