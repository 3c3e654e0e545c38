package serve

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/console"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
	"github.com/flowc-dev/flowc/runtime/local"
	"github.com/flowc-dev/flowc/runtime/shared/route"
)

const (
	defaultMaxBody = 10 << 20
	runHeader      = "Flowc-Run"
	readTimeout    = 30 * time.Second
)

// A webhook starts a run for each request that fits one of the workflow's webhooks. Its listener also takes callbacks,
// which is all it does in a workflow with no webhook trigger.
type webhook struct {
	*server
	address   string
	bodies    bodyReader
	auth      authenticator
	listener  net.Listener
	decoding  chan struct{} // holds a token for each body that is being decoded
	callbacks *callbacks    // nil unless some step has a URL
}

func newWebhook(app *cli.App, flags *flag.FlagSet) *webhook {
	h := &webhook{decoding: make(chan struct{}, 4)}
	flags.StringVar(&h.address, "listen", "127.0.0.1:8080", "listen at this `ADDRESS` (default: 127.0.0.1:8080)")
	flags.Int64Var(&h.bodies.max, "max-body", defaultMaxBody, "refuse a body of more than `BYTES` (default: 10 MiB)")
	flags.BoolVar(&h.auth.trustsProxy, "trust-proxy", false, "with no token or secret, take what a proxy passes on: it checks the callers")
	flags.Func("public-path", "let anyone call the webhooks whose trigger has this `PATH`; may be repeated", func(path string) error {
		return h.auth.makePublic(app.Workflow.Webhooks, route.Pattern(path))
	})
	if app.Workflow.FirstCallback() != nil {
		h.callbacks = newCallbacks(flags, &h.bodies)
	}
	return h
}

func (h *webhook) prepare(s *server) error {
	h.server, h.auth.token, h.auth.key = s, s.setting(tokenVariable), s.setting(keyVariable)
	startsRuns := s.app.Workflow.HasWebhook()
	if startsRuns {
		s.config.Inbox = inbox.In(s.folder())
		s.changes = append(s.changes, s.importDeliveries)
	}
	address, err := net.ResolveTCPAddr("tcp", h.address)
	if err == nil && startsRuns {
		err = h.auth.checkListenAddress(address, s.app.Workflow.Webhooks)
	}
	if err == nil {
		h.listener, err = net.ListenTCP("tcp", address)
	}
	if err != nil {
		return fmt.Errorf("--listen %s: %w", h.address, err)
	}
	if h.callbacks != nil {
		s.changes = append(s.changes, func() error { return h.callbacks.publish(s, h.listener.Addr().(*net.TCPAddr)) })
	}
	return nil
}

func (h *webhook) run(*server) error {
	h.log(console.Info, "listening", "", "Listening on http://"+h.listener.Addr().String())
	return h.serveHTTP(h.listener, h)
}

// A refusal is a request that starts no run.
type refusal struct {
	status  int
	message string
}

func (h *webhook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.URL.Path == route.Health {
		respond(w, plain(http.StatusOK, h.countRuns()))
		return
	}
	if h.callbacks != nil && h.callbacks.handle(w, r) {
		return
	}
	answer, refused := h.route(w, r)
	if refused != nil {
		refuse(w, refused)
		return
	}
	respond(w, answer)
}

// receive reads a request's body, records its event and returns the answer.
func (h *webhook) receive(w http.ResponseWriter, r *http.Request, matched match) (answer runtime.Response, refused *refusal) {
	var event inbox.Event
	var known bool
	var greeting map[string]string
	refused = h.bodies.with(w, r, func(body []byte) (refused *refusal) {
		refused = h.auth.checkBody(r, matched.Webhook, body, time.Now())
		if refused != nil {
			return refused
		}
		greeting = handshake(r.Header, body)
		if greeting == nil {
			event, known, refused = h.accept(w, r, matched, body)
		}
		return refused
	})
	switch {
	case refused != nil:
		return answer, refused
	case greeting != nil:
		return plain(http.StatusOK, greeting), nil
	}
	// If the sender waits for the run anyway, the flush before the run's first write can serve for the event too.
	// No flush comes before a run puts its files in place.
	waits := responds(h.app.Workflow) && !h.queue.isStalled()
	if known || !waits || h.remote != nil || h.app.Workflow.UsesFiles() {
		if refused := h.flush(w, event); refused != nil {
			return answer, refused
		}
	}
	w.Header().Set(runHeader, event.Run)
	if known {
		return h.redeliver(w, r, event)
	}
	j := jobFor(event)
	if h.config.Tracer != nil {
		j.traceParent = local.TraceContext{Parent: r.Header.Get("Traceparent"), State: strings.Join(r.Header.Values("Tracestate"), ",")}
	}
	j, answer = h.queue.add(j), accepted(event.Run)
	if waits {
		select {
		case <-j.answered:
			answer = j.answer
		case <-r.Context().Done():
		}
	}
	return answer, h.flush(w, event)
}

// flush returns when an event is on disk, or else the refusal of its request.
func (h *webhook) flush(w http.ResponseWriter, event inbox.Event) *refusal {
	if err := h.config.Inbox.Flush(event); err != nil {
		return h.refuseUnrecorded(w, err)
	}
	return nil
}

func (h *webhook) refuseUnrecorded(w http.ResponseWriter, err error) *refusal {
	h.log(console.Error, "refused", "", err.Error())
	if errors.Is(err, inbox.ErrInDoubt) {
		return &refusal{http.StatusInternalServerError, "the request could be neither recorded nor taken back, so it may still run"}
	}
	w.Header().Del(runHeader)
	w.Header().Set("Retry-After", "5") // which also tells a sender that nothing was done
	return &refusal{http.StatusServiceUnavailable, "the request could not be recorded"}
}

// accept records a request's event, unless it is known from an earlier delivery.
func (h *webhook) accept(w http.ResponseWriter, r *http.Request, matched match, body []byte) (event inbox.Event, known bool, _ *refusal) {
	if h.ctx.Err() != nil || h.queue.isFull() {
		w.Header().Set("Retry-After", "1")
		return event, false, &refusal{http.StatusTooManyRequests, "there is no room for another run now"}
	}
	sum, sealed, err := h.check(r, matched, body)
	if _, bad := errors.AsType[local.InputError](err); bad {
		return event, false, &refusal{http.StatusBadRequest, err.Error()}
	}
	if err == nil {
		event, known, err = h.config.Inbox.Add(deliveryID(matched.scope(r), r.Header, body), sum, sealed)
	}
	switch {
	case errors.Is(err, inbox.ErrFull):
		w.Header().Set("Retry-After", "5")
		return event, false, &refusal{http.StatusTooManyRequests, err.Error()}
	case err != nil:
		return event, false, h.refuseUnrecorded(w, err)
	case known && r.Header.Get(idempotencyKey) != "" && event.Digest != "" && event.Digest != sum:
		return event, false, &refusal{http.StatusUnprocessableEntity, "this Idempotency-Key came with other inputs before"}
	}
	return event, known, nil
}

// check returns the digest of a request's inputs, and the inputs as the inbox keeps them.
func (h *webhook) check(r *http.Request, matched match, body []byte) (sum, sealed string, err error) {
	// Decoded inputs are many times larger than their text, so only a few bodies are decoded at once.
	h.decoding <- struct{}{}
	defer func() { <-h.decoding }()
	inputs, sum, err := eventOf(h.app.Workflow, r, matched.params, body)
	if err != nil {
		return "", "", local.BadInput(err)
	}
	sealed, err = local.Accept(h.app.Workflow, inputs, h.config)
	return sum, sealed, err
}

// redeliver resumes the run of an event that is known, if it has stopped, and returns the run's first answer.
func (h *webhook) redeliver(w http.ResponseWriter, r *http.Request, event inbox.Event) (runtime.Response, *refusal) {
	w.Header().Set("Idempotent-Replayed", "true")
	j := jobFor(event)
	j.startMessage = "Resumed by a redelivery."
	j = h.queue.add(j)
	if !responds(h.app.Workflow) {
		return accepted(event.Run), nil
	}
	kept := func() (runtime.Response, bool) {
		sealed, _ := h.config.Inbox.Answer(event.Delivery) // without it, the run answers again
		return h.openAnswer(sealed)
	}
	if answer, ok := kept(); ok {
		return answer, nil
	}
	ctx, cancel := context.WithTimeout(r.Context(), redeliveryTimeout)
	defer cancel()
	select {
	case <-j.answered:
	case <-ctx.Done():
		w.Header().Set("Retry-After", "1")
		return runtime.Response{}, &refusal{http.StatusConflict, "an earlier delivery of this request is still being answered"}
	}
	if answer, ok := kept(); ok {
		return answer, nil
	}
	return j.answer, nil
}
