package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/cli"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

// A callbackRig serves a workflow that sends a step's URL to the service, waits at that step, and sends the answer.
type callbackRig struct {
	*rig
	timeout  time.Duration
	question string
	// urls gets each URL that is handed out. Its request is answered once the test has closed or sent on release.
	urls    chan string
	release chan struct{}
}

func newCallbackRig(t *testing.T, callback *runtime.Callback) *callbackRig {
	r := &callbackRig{rig: newRig(t), timeout: time.Hour, urls: make(chan string, 2*maxOpenRuns), release: make(chan struct{})}
	r.Answer = func(_ context.Context, _ runtime.Attempt, text string) (runtime.Reply, error) {
		if strings.Contains(text, runtime.CallbackPath) {
			r.urls <- text
			<-r.release
		}
		return runtime.Reply{}, nil
	}
	const ask, wait, tell = 0, 1, 2
	action := r.Action()
	r.workflow = sample.Workflow(func(s *runtime.Scope) (_ []byte, err error) {
		if _, err := sample.Send(s, ask, action, sample.Request{Text: s.URL(wait, 0), Access: runtime.Write}); err != nil {
			return nil, err
		}
		var answer any
		if callback.Check != nil {
			answer, err = s.Receive(wait, 0, r.timeout)
		} else {
			answer, err = s.ApproveAtURL(wait, 0, r.question, r.timeout)
		}
		if err == nil && !s.Withheld(wait) {
			_, err = sample.Send(s, tell, action, sample.Request{Text: fmt.Sprint("got ", answer), Access: runtime.Write})
		}
		return []byte("{}"), err
	}, runtime.Step{Name: "ask"}, runtime.Step{Name: "paid", Pauses: true, Callback: callback}, runtime.Step{Name: "tell"})
	r.workflow.Webhooks = []runtime.Webhook{{}}
	return r
}

func newReceiveRig(t *testing.T) *callbackRig {
	return newCallbackRig(t, &runtime.Callback{Check: func(body string) error {
		if json.Unmarshal([]byte(body), new(map[string]any)) != nil {
			return errors.New("expected an object")
		}
		return nil
	}})
}

// start starts a run, and returns the URL that it hands out.
func (r *callbackRig) start() string {
	r.Helper()
	r.post("202", "{}")
	return <-r.urls
}

// request sends a request to a URL's path on the server as it listens now, and checks the status and a part of the body.
func (r *callbackRig) request(method, url, body string, status int, part string) {
	r.Helper()
	_, token, _ := strings.Cut(url, runtime.CallbackPath)
	request, _ := http.NewRequest(method, r.url+runtime.CallbackPath+token, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Forwarded-For", "192.0.2.1")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(got), part) {
		r.Errorf("%s %.40q: got %d %s, want %d with %q", method, body, response.StatusCode, got, status, part)
	}
}

// command runs the program on the server's state folder, and checks its status and a part of what it prints.
func (r *callbackRig) command(status int, part string, args ...string) string {
	r.Helper()
	var out strings.Builder
	app := cli.New(r.workflow, Command)
	app.Stdout, app.Stderr, app.Env = &out, &out, sample.Env(r.env...)
	if got := app.Run(context.Background(), args); got != status || !strings.Contains(out.String(), part) {
		r.Errorf("%v: got %d %s, want %d with %q", args, got, out.String(), status, part)
	}
	return out.String()
}

func TestAURLTakesOneFittingPostEvenBeforeItsStep(t *testing.T) {
	r := newReceiveRig(t)
	r.listen("--max-body", "100")
	url := r.start()
	r.request("GET", url, "", 405, "one POST")
	r.request("POST", url, `[1]`, 400, "does not fit step paid: expected an object")
	r.request("POST", url, `{"n":`, 400, "neither JSON nor a form")
	r.request("POST", url, strings.Repeat(" ", 101), 413, "larger than 100 bytes")
	r.request("POST", url[:len(url)-4], `{}`, 404, "no step")
	r.request("POST", url, `n=1`, 200, "received")
	r.request("POST", url, `{"n":2}`, 409, "used already")
	close(r.release)
	r.await("Succeeded")
	r.sent(url, `got {"n":"1"}`)
	if shown := r.command(0, runtime.CallbackPath+"***", "show", "last", "--json"); strings.Contains(shown, url[len(url)-20:]) {
		t.Errorf("the record shows the URL: %s", shown)
	}
}

func TestAURLOutlivesARestartAndAnEdit(t *testing.T) {
	r := newReceiveRig(t)
	close(r.release)
	r.listen("--public-url", "https://flows.example.com/shop/")
	url := r.start()
	if !strings.HasPrefix(url, "https://flows.example.com/shop"+runtime.CallbackPath) {
		t.Errorf("the URL is %s", url)
	}
	r.await("waits for a POST")
	r.stop()
	r.workflow.Source = "edited"
	r.listen()
	r.await("waits for a POST")
	r.request("POST", url, `{"n":1}`, 200, "received")
	r.await("Succeeded")
	r.sent(url, `got {"n":1}`)
}

func TestTheTimeoutCountsFromTheFirstWait(t *testing.T) {
	r := newReceiveRig(t)
	close(r.release)
	r.listen()
	url := r.start()
	r.await("waits for a POST")
	r.stop()
	r.timeout = time.Microsecond
	r.listen()
	r.await("step paid: timed out")
	r.await("To give it up instead: abandon 2")
	r.request("POST", url, `{}`, 410, "timed out")
	r.sent(url)
}

func TestARunFromTheCommandLineNeedsAServer(t *testing.T) {
	r := newReceiveRig(t)
	close(r.release)
	r.workflow.Webhooks = nil
	r.command(cli.ExitRefused, "start `serve`")
	r.command(cli.ExitOK, "step paid left out", "--dry-run")
	r.listen()
	r.post("404", "{}")
	ended := make(chan string)
	go func() { ended <- r.command(cli.ExitOK, "{}") }()
	url := <-r.urls
	r.request("POST", url, `{}`, 200, "received")
	<-ended
	r.sent(url, "got {}")
	r.stop()
	r.command(cli.ExitRefused, "start `serve`")
}

func TestCancelEndsARunWhereverItIs(t *testing.T) {
	r := newReceiveRig(t)
	r.listen("--max-runs", "1")
	waiting := r.start()
	r.release <- struct{}{}
	r.await("waits for a POST")
	r.command(0, "is cancelled", "cancel", "last")
	r.request("POST", waiting, `{}`, 410, "has ended")

	writing := r.start()
	entry, _ := history.In(r.env[1], r.workflow.Name).Find("last")
	r.post("202", "{}")
	queued := strings.Fields(strings.Split(r.command(0, "queued", "runs"), "\n")[1])[0]
	r.command(0, "Writes made: 0", "cancel", queued)
	if err := entry.RequestCancel(); err != nil {
		t.Fatal(err)
	}
	r.release <- struct{}{}
	r.command(0, "Writes made: 1.", "cancel", entry.ID)
	if shown := r.command(0, "cancelled", "show", entry.ID); strings.Contains(shown, "doubt") {
		t.Errorf("the write in flight did not finish: %s", shown)
	}

	close(r.release)
	stopped := r.start()
	r.await("waits for a POST")
	r.stop()
	r.command(0, "is cancelled", "cancel", "last")
	r.command(cli.ExitRefused, "it was cancelled", "--resume", "last")
	r.sent(waiting, writing, stopped)
}

func TestWaitingRunsLeaveTheLimitOnOpenRuns(t *testing.T) {
	q := newQueue(1)
	q.open, q.waited = make(chan struct{}, 1), make(chan struct{}, 1)
	s := &server{queue: q, app: cli.New(sample.Workflow(nil))}
	startWaiting := func(parked bool) *job {
		j := newJob("", "")
		q.open <- struct{}{}
		s.setWorking(j, true)
		if parked {
			s.configFor(j).Park(true)
		}
		s.configFor(j).Idle(true)
		return j
	}
	if parked := startWaiting(true); !q.isStalled() || parked.hasWaited {
		t.Error("a run that waits for a budget gave up its place")
	}
	<-q.open
	q.parked.Store(0)
	if startWaiting(false); q.isFull() {
		t.Error("a waiting run fills the server")
	}
	if startWaiting(false); !q.isFull() {
		t.Error("more runs wait than there are files for")
	}
}

func TestOnlyAButtonAnswersAnApproval(t *testing.T) {
	r := newCallbackRig(t, &runtime.Callback{})
	close(r.release)
	r.question = "Refund?"
	r.listen()
	url := r.start()
	r.request("GET", url+"?answer=approve", "answer=approve", 200, "Refund?")
	r.request("HEAD", url+"?answer=approve", "", 200, "")
	r.request("POST", url+"?answer=approve", "", 400, "Nothing has changed")
	r.stop()
	r.question, r.workflow.Source = "Refund twice?", "edited"
	r.listen()
	r.await("Refund twice?")
	r.request("POST", url, "question=paid&answer=approve", 409, "The question has changed")
	r.request("POST", url, "answer=reject", 200, "Rejected")
	r.request("POST", url, "answer=approve", 409, "changed nothing")
	r.await("Succeeded")
	r.sent(url, "got false")
}

func TestAFormIsConvertedToTheDeclaredFields(t *testing.T) {
	r := newCallbackRig(t, &runtime.Callback{Check: func(string) error { return nil }, Fields: []runtime.Param{
		{Name: "amount", Type: "decimal"}, {Name: "paid", Type: "bool"}, {Name: "code", Type: "string", Text: true},
		{Name: "fee", Type: "int?"}, {Name: "ids", Type: "[int]", Entry: &runtime.Param{Type: "int"}},
	}})
	close(r.release)
	r.listen()
	url := r.start()
	r.request("POST", url, "amount=ten", 400, "amount: expected decimal")
	r.request("POST", url, "amount=19.99&paid=true&code=007&fee=&ids=1&ids=2&other=3", 200, "received")
	r.await("Succeeded")
	r.sent(url, `got {"amount":19.99,"code":"007","ids":[1,2],"other":"3","paid":true}`)
}

func TestAURLClosesWhenAnotherBranchsFailureIsCaught(t *testing.T) {
	r := newReceiveRig(t)
	const ask, wait, tell = 0, 1, 2
	action := r.Action()
	send := func(s *runtime.Scope, step runtime.StepID, text string) error {
		_, err := sample.Send(s, step, action, sample.Request{Text: text, Access: runtime.Write})
		return err
	}
	steps := r.workflow.Steps
	r.workflow = sample.Workflow(func(s *runtime.Scope) ([]byte, error) {
		_, err := s.Catch(s.RunBranches(ask, []runtime.Branch{
			{Last: wait, Run: func(s *runtime.Scope) error { _, err := s.Receive(wait, 0, time.Hour); return err }},
			{Last: tell, Run: func(s *runtime.Scope) error {
				return s.Fail(tell, errors.Join(send(s, ask, s.URL(wait, 0)), errors.New("out of stock")))
			}},
		}))
		if err == nil { // This keeps the run under way, since the URLs of one that has ended are closed anyway.
			err = send(s, tell, runtime.CallbackPath)
		}
		return []byte("{}"), err
	}, steps...)
	r.workflow.Webhooks = []runtime.Webhook{{}}
	r.listen()
	url := r.start()
	r.await("waits for a POST")
	r.release <- struct{}{}
	<-r.urls
	r.request("POST", url, `{}`, 410, "gone on")
	close(r.release)
	r.await("Succeeded")
}

func TestAServerWithABadFlagLeavesThePublicURLAlone(t *testing.T) {
	r := newReceiveRig(t)
	r.listen()
	r.serve("--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1")
	r.await("--admin-listen 127.0.0.1: ")
	if got := history.In(r.env[1], r.workflow.Name).PublicURL(); got != r.url {
		t.Errorf("other processes would hand out %q, want %q", got, r.url)
	}
}
