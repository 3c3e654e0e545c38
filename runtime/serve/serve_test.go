package serve

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

// lines is a log that a test can wait on.
type lines chan string

func (l lines) Write(line []byte) (int, error) {
	l <- string(line)
	return len(line), nil
}

// A rig is a workflow's serve command.
type rig struct {
	testing.TB
	sample.Service
	workflow *runtime.Workflow
	env      []string
	log      lines
	early    []string // lines from recovered runs that came before the server listened
	url      string
	adminURL string
	stop     func() (status int)
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, env: []string{"FLOWC_STATE", t.TempDir()}}
	r.workflow = sample.Orders(&r.Service, sample.Request{Access: runtime.KeyedWrite})
	r.workflow.Webhooks = []runtime.Webhook{{}}
	return r
}

func (r *rig) serve(args ...string) {
	app := cli.New(r.workflow, Command)
	r.log, r.early = make(lines, 1000), nil
	app.Stderr, app.Env = r.log, sample.Env(r.env...)
	ctx, cancel := context.WithCancel(context.Background())
	var status int
	done := make(chan struct{})
	go func(log lines) {
		status = app.Run(ctx, append([]string{"serve"}, args...))
		close(log)
		close(done)
	}(r.log)
	r.stop = func() int {
		cancel()
		<-done
		return status
	}
	stop := r.stop
	r.Cleanup(func() { stop() })
}

func (r *rig) listen(args ...string) {
	r.serve(append(args, "--listen", "127.0.0.1:0")...)
	for line := range r.log {
		if _, url, found := strings.Cut(line, "Listening on "); found {
			r.url = strings.TrimSpace(url)
			return
		}
		r.early = append(r.early, line)
	}
	r.Fatalf("the server did not listen: %q", r.early)
}

// await returns what follows a text in the next line that holds it.
func (r *rig) await(text string) string {
	r.Helper()
	for len(r.early) > 0 {
		_, rest, found := strings.Cut(r.early[0], text)
		r.early = r.early[1:]
		if found {
			return rest
		}
	}
	for line := range r.log {
		if _, rest, found := strings.Cut(line, text); found {
			return rest
		}
	}
	r.Fatalf("the log ended without %q", text)
	return ""
}

// post checks the start of "STATUS BODY", and returns the response's header. headers are names and values in turn.
func (r *rig) post(want, body string, headers ...string) http.Header {
	r.Helper()
	request, _ := http.NewRequest(http.MethodPost, r.url, strings.NewReader(body))
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	if got := fmt.Sprint(response.StatusCode, " ", string(answer)); !strings.HasPrefix(got, want) {
		r.Errorf("posting %.40q: got %s, want %s", body, got, want)
	}
	return response.Header
}

func (r *rig) sent(want ...string) {
	r.Helper()
	got, _ := r.Take()
	if diff := cmp.Diff(want, got); diff != "" {
		r.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRequestsAreChecked(t *testing.T) {
	r := newRig(t)
	r.listen("--max-body", "100")
	r.post(`400 {"error":"ids: expected`, `{"ids":1}`)
	r.post(`400 {"error":"the body must be a JSON object`, `[1]`)
	r.post(`400 {"error":"the body is neither`, `{"ids"`)
	r.post("413", strings.Repeat(" ", 101))
	r.post("403", `{"ids":["x"]}`, "Origin", "http://page.test")
	r.post(`403 {"error":"a request through a proxy`, `{"ids":["x"]}`, "X-Forwarded-For", "192.0.2.1")
	r.post(`202 {"run":"`, `{"ids":["a"],"other":1}`)
	r.await("Succeeded")
	r.post("202", `ids=%5B%22b%22%5D`, "Content-Type", "application/x-www-form-urlencoded")
	r.await("Succeeded")
	r.sent("get a", "pay a", "get b", "pay b")
}

func TestTokensAndSignatures(t *testing.T) {
	sign := func(key, text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return fmt.Sprintf("%x", mac.Sum(nil))
	}
	stripe := func(age time.Duration) string {
		stamp := time.Now().Add(-age).Unix()
		return fmt.Sprintf("t=%d,v1=00,v1=%s", stamp, sign("key", fmt.Sprint(stamp, ".{}")))
	}
	r := newRig(t)
	r.env = append(r.env, tokenVariable, "token", keyVariable, "key")
	r.listen()
	r.post("401", "{}")
	r.post("401", "{}", "Authorization", "Bearer other")
	r.post("401", "{ }", githubHeader, "sha256="+sign("key", "{}"))
	r.post("401", "{}", stripeHeader, stripe(time.Hour))
	r.post("202", "{}", "Authorization", "Bearer token")
	r.post("202", "{}", githubHeader, "sha256="+sign("key", "{}"))
	r.post("202", "{}", stripeHeader, stripe(0))

	r = newRig(t)
	r.env = append(r.env, tokenVariable, "token")
	r.listen()
	r.post("401", "{}", githubHeader, "sha256="+sign("", "{}"))
}

func TestOnlyLoopbackIsOpenToAll(t *testing.T) {
	for ip, loopback := range map[string]bool{"127.0.0.1": true, "::1": true, "0.0.0.0": false, "": false, "192.0.2.1": false} {
		address := &net.TCPAddr{IP: net.ParseIP(ip)}
		if open, guarded := (authenticator{}).checkListenAddress(address, []runtime.Webhook{{}}), (authenticator{token: "t"}).checkListenAddress(address, []runtime.Webhook{{}}); (open == nil) != loopback || guarded != nil {
			t.Errorf("%q: %v without a token, %v with one", ip, open, guarded)
		}
	}
}

func TestRespond(t *testing.T) {
	r := newRig(t)
	steps := make(chan func(*runtime.Scope) error, 1)
	r.workflow = sample.Workflow(func(s *runtime.Scope) ([]byte, error) { return nil, (<-steps)(s) }, runtime.Step{Kind: "respond", Responds: true})
	r.workflow.Webhooks = []runtime.Webhook{{}}
	r.listen()
	for want, step := range map[string]func(*runtime.Scope) error{
		`201 {"ok":true}`: func(s *runtime.Scope) error {
			_ = s.Respond(0, runtime.Response{Status: 201, Body: []byte(`{"ok":true}`)})
			return s.Respond(0, runtime.Response{Status: 500})
		},
		"200 plain": func(s *runtime.Scope) error {
			return s.Respond(0, runtime.Response{Header: map[string]string{"content-type": "text/plain"}, Body: []byte(`"plain"`)})
		},
		`200 {"run"`: func(*runtime.Scope) error { return nil },
		`500 {"run"`: func(*runtime.Scope) error { return sample.ErrDeclined },
		`202 {"run"`: func(s *runtime.Scope) error { return s.Wait(0, time.Hour) },
	} {
		steps <- step
		r.post(want, "")
	}
}

func TestAFullServerQueuesAndARestartedOneResumes(t *testing.T) {
	r := newRig(t)
	held := make(chan struct{})
	r.Answer = func(ctx context.Context, _ runtime.Attempt, text string) (runtime.Reply, error) {
		if text == "get b" {
			close(held)
			<-ctx.Done()
		}
		return runtime.Reply{}, ctx.Err()
	}
	r.listen("--max-runs", "1")
	r.post("202", `{"ids":["a","b"]}`)
	<-held
	r.post("202", `{"ids":["x"]}`)
	if status := r.stop(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	r.Answer = nil
	r.sent("get a", "pay a", "get b")
	r.serve("--listen", "127.0.0.1:0", "--max-runs", "1")
	r.await("Succeeded")
	r.await("Succeeded")
	r.sent("get b", "pay b", "get x", "pay x")
}

func TestAProxyCanBeTrusted(t *testing.T) {
	r := newRig(t)
	r.listen("--trust-proxy")
	r.post("202", `{"ids":[]}`, "X-Forwarded-For", "192.0.2.1")
}

func TestFailuresArePosted(t *testing.T) {
	posted := make(chan string, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- string(body)
	}))
	defer receiver.Close()
	r := newRig(t)
	r.workflow.Secrets, r.env = []string{"KEY"}, append(r.env, "KEY", "declined")
	r.FailOn("pay a", errors.New("402 declined <!here>"))
	r.listen("--on-failure", receiver.URL)
	r.post("202", `{"ids":["a"]}`)
	if got := <-posted; !strings.Contains(got, `step pay, item 0: 402 *** \u0026lt;!here\u0026gt;\nTo carry on from here: --resume `) ||
		!strings.Contains(got, `","mrkdwn":false`) || strings.Contains(got, "declined") {
		t.Errorf("posted %s", got)
	}
}

func TestAScheduleDoesNotOverlapItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.workflow.Webhooks, r.workflow.Schedules = nil, []runtime.Schedule{{Cron: "*/10 * * * *"}}
		r.workflow.Steps[sample.Get].Timeout = time.Hour
		var minutes []int
		r.Answer = func(_ context.Context, _ runtime.Attempt, text string) (runtime.Reply, error) {
			if text == "get a" {
				minutes = append(minutes, time.Now().Minute())
				if len(minutes) == 2 {
					time.Sleep(15 * time.Minute)
				}
			}
			return runtime.Reply{}, nil
		}
		r.serve("--ids", `["a"]`)
		r.await("The next run is at 2000-01-01 00:10 UTC")
		stop := r.stop
		r.serve()
		r.await("another process is serving this schedule")
		time.Sleep(55 * time.Minute)
		stop()
		if diff := cmp.Diff([]int{10, 20, 40, 50}, minutes); diff != "" {
			t.Error(diff)
		}
	})
}

func TestMissedTimesAreMadeUpOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.workflow.Webhooks, r.workflow.Schedules = nil, []runtime.Schedule{{Cron: "0 * * * *"}}
		serveAfter := func(down time.Duration, args ...string) {
			time.Sleep(down)
			r.serve(append(args, "--ids", `["a"]`)...)
			time.Sleep(time.Minute)
			r.stop()
		}
		serveAfter(time.Minute)
		serveAfter(time.Minute)
		r.sent()
		serveAfter(3 * time.Hour)
		serveAfter(time.Minute)
		r.sent("get a", "pay a")
		serveAfter(3*time.Hour, "--skip-missed")
		serveAfter(time.Minute)
		r.sent()
	})
}
