package serve

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"

	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
	"github.com/flowc-dev/flowc/runtime/internal/journal"
	"github.com/flowc-dev/flowc/runtime/shared/route"
)

const (
	adminTokenVariable   = "FLOWC_ADMIN_TOKEN"
	metricsTokenVariable = "FLOWC_METRICS_TOKEN"
	// maxAnswerBody is room enough for the form of an approval's page.
	maxAnswerBody = 16 << 10
)

// An admin is the listener for operators: health, metrics, and the pages of runs. No GET changes anything.
type admin struct {
	*server
	address string
	// token opens everything, and metricsToken only /healthz and /metrics.
	token, metricsToken string
	listener            net.Listener
	approvals           *callbacks
	// events is the server's own inbox if it has one. Opening another would hold the webhook up while all of it is read.
	events *inbox.Inbox
	// reading is held while a page reads journals, so that many pages at once cannot crowd out the runs.
	reading sync.Mutex
}

// newAdmin declares --admin-listen. Only the local engine's runs have pages, since those are made from journals.
func newAdmin(flags *flag.FlagSet, hasPages bool) *admin {
	a, offers := new(admin), "health and metrics"
	if hasPages {
		offers = "health, metrics and the pages of runs"
	}
	if flags.Lookup("admin-listen") == nil { // An input of this name keeps its flag.
		flags.StringVar(&a.address, "admin-listen", "", "serve "+offers+" at this `ADDRESS`, such as 127.0.0.1:9464")
	}
	return a
}

func (a *admin) prepare(s *server) error {
	a.server, a.token, a.metricsToken = s, s.setting(adminTokenVariable), s.setting(metricsTokenVariable)
	address, err := net.ResolveTCPAddr("tcp", a.address)
	if err == nil && a.isOpen() && !address.IP.IsLoopback() {
		err = fmt.Errorf("other machines can reach this address, so set %s or %s", adminTokenVariable, metricsTokenVariable)
	}
	if err == nil {
		a.listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return fmt.Errorf("--admin-listen %s: %w", a.address, err)
	}
	s.metrics = newMetrics(s.app.Workflow)
	if s.remote != nil {
		s.remote.OnAttempt(s.metrics.countAttempt)
		return nil
	}
	a.events = cmp.Or(s.config.Inbox, inbox.In(s.folder()))
	s.config.Attempted = s.metrics.countAttempt
	if s.schedule != nil {
		s.schedule.load(s)
	}
	if a.token != "" {
		a.approvals = &callbacks{server: s, bodies: &bodyReader{max: maxAnswerBody}, find: a.findBegun}
		origin := a.origin()
		s.config.ApprovalLink = func(run, question string) string { return origin + "/" + approvalPath(run, question) }
	}
	return nil
}

// origin returns the listener's URL, with the machine's name if it listens on all addresses.
func (a *admin) origin() string {
	address := a.listener.Addr().(*net.TCPAddr)
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		return "http://" + net.JoinHostPort(name, strconv.Itoa(address.Port))
	}
	return "http://" + address.String()
}

func (a *admin) run(*server) error {
	offers := "Health, metrics and runs"
	if a.remote != nil {
		offers = "Health and metrics"
	}
	a.log(console.Info, "admin", "", offers+" are at "+a.origin())
	return a.serveHTTP(a.listener, a.handler())
}

func (a *admin) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /livez", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("GET "+route.Health, a.guard(a.serveHealth, a.metricsToken))
	mux.Handle("GET /metrics", a.guard(a.serveMetrics, a.metricsToken))
	if a.remote == nil {
		mux.Handle("GET /{$}", a.guard(a.serveList, ""))
		mux.Handle("GET /runs/{run}", a.guard(a.serveRun, ""))
		mux.Handle("/runs/{run}/approval", a.guard(a.serveApproval, ""))
	}
	// A browser adds the token to requests that other sites' pages make too, so their forms must be refused.
	return http.NewCrossOriginProtection().Handler(mux)
}

func (a *admin) isOpen() bool { return a.token == "" && a.metricsToken == "" }

// guard lets through the requests that have the admin token or otherToken or, if there are no tokens, come from this machine.
func (a *admin) guard(handle http.HandlerFunc, otherToken string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		_, password, _ := r.BasicAuth() // This is how a browser sends the token.
		given := cmp.Or(bearerToken(r), password)
		switch {
		case a.isOpen() && (isRelayed(r.Header) || !isLocalName(r.Host)):
			// A proxy opens loopback to the world, and so does a page whose own host name has been pointed at loopback.
			http.Error(w, "a request through a proxy, or for a host other than localhost, needs "+adminTokenVariable+" to be set", http.StatusForbidden)
		case a.isOpen() || isToken(given, a.token) || isToken(given, otherToken):
			handle(w, r)
		case a.token == "" && otherToken == "":
			http.Error(w, "the pages need "+adminTokenVariable+" to be set", http.StatusForbidden)
		default:
			w.Header().Set("WWW-Authenticate", `Basic realm="flowc", charset="UTF-8"`)
			http.Error(w, "the token is missing or wrong; in a browser, give it as the password, with any user name", http.StatusUnauthorized)
		}
	}
}

func (a *admin) serveHealth(w http.ResponseWriter, _ *http.Request) {
	now, status := a.health(), http.StatusOK
	if now.Status != "ok" {
		status = http.StatusServiceUnavailable
	}
	w.Header().Set("Content-Type", "application/json")
	respond(w, plain(status, now))
}

func (a *admin) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, a.exposeMetrics()) // A scrape that has gone away needs no answer.
}

// approvalPath returns the path of an approval's page, without the first slash. Unlike a $url it is no credential.
func approvalPath(run, question string) string {
	return "runs/" + url.PathEscape(run) + "/approval?id=" + url.QueryEscape(question)
}

// serveApproval shows and answers any approval. It needs the token even on loopback, since otherwise every process on the
// machine could answer, and so could an agent with an http tool.
func (a *admin) serveApproval(w http.ResponseWriter, r *http.Request) {
	if a.approvals == nil {
		writePage(w, page{Status: http.StatusForbidden, Title: "Answering here needs a token",
			Text: "Set " + adminTokenVariable + " for the server, or answer with the command approve or reject."})
		return
	}
	q := question{run: r.PathValue("run"), id: r.URL.Query().Get("id")}
	if !a.isApproval(q) {
		writePage(w, page{Status: http.StatusNotFound, Title: "There is no such approval", Text: "Check that you have the whole link."})
		return
	}
	writePage(w, a.approvals.approvalPage(w, r, q))
}

// findBegun returns a run that has a journal, which may still be in the inbox.
func (a *admin) findBegun(run string) (history.Entry, bool) {
	listed, exists, _ := findRun(a.events, run) // The list of runs says what cannot be read.
	return listed.Entry, exists && listed.QueuedAt.IsZero()
}

// isApproval reports whether a run has asked a question, and the question is not a receive.
func (a *admin) isApproval(q question) bool {
	entry, exists := a.findBegun(q.run)
	if !exists {
		return false
	}
	found := false
	_, err := entry.Read(func(record journal.Record) {
		found = found || record.Kind == journal.Asked && record.ID == q.id && record.Code != journal.Posted
	})
	return err == nil && found
}
