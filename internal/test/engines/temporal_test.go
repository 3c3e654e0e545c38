package engines_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.temporal.io/sdk/client"

	"github.com/flowc-dev/flowc/analyzer"
)

// continueAfter is so low that a loop of twenty calls continues as new.
const continueAfter = 100

func TestTemporal(t *testing.T) {
	workflows := map[string]*analyzer.Workflow{}
	load(t, workflows, "testdata/workflows.flow")
	examples, cases := loadExamples(t, workflows), loadRandom(t, workflows)
	s := newSuite(t, continueAfter, workflows)
	together(t, 20, map[string]func(*testing.T){
		"examples":       func(t *testing.T) { s.compareExamples(t, examples) },
		"random":         func(t *testing.T) { s.compareRandom(t, cases) },
		"killed":         s.testKilledWorker,
		"in doubt":       s.testWriteInDoubt,
		"doubt lasts":    s.testDoubtLasts,
		"lost, refused":  s.testRefusalAfterALostWorker,
		"answered doubt": s.testAnsweredDoubt,
		"resume":         s.testResume,
		"refused":        s.testRefusedWithWorker,
		"interrupt":      s.testInterrupt,
		"limits":         s.testLimits,
		"large values":   s.testLargeValues,
		"secrets":        s.testSecrets,
		"tokens":         s.testTokens,
		"batches":        s.testBatches,
		"branches":       s.testBranches,
		"approval":       s.testApproval,
		"lost update":    s.testLostUpdate,
		"files":          s.testFiles,
		"sql":            s.testRows,
		"webhook":        s.testWebhook,
		"schedule":       s.testSchedule,
		"alerts":         s.testScheduleAlerts,
	})
}

// TestLongLoop takes minutes, so it runs only if FLOWC_LONG_TESTS is set. The server is at its usual thresholds.
func TestLongLoop(t *testing.T) {
	if os.Getenv("FLOWC_LONG_TESTS") == "" {
		t.Skip("set FLOWC_LONG_TESTS to run a loop of 30,000 items")
	}
	const n = 30_000
	workflows := map[string]*analyzer.Workflow{}
	load(t, workflows, "testdata/workflows.flow")
	s, service := newSuite(t, 0, map[string]*analyzer.Workflow{"keyed": workflows["keyed"]}), startLedger(t)
	service.honoursKeys = true
	p := s.program(t, "temporal", "keyed", service.env())
	p.worker()
	p.worker()
	run, report := p.reported("--n", fmt.Sprint(n), "--log", "quiet")
	run.ends(0, total(n))
	service.tookEffectOnce(t, n)
	longest, histories := 0, s.Histories(t, report().Run)
	for _, history := range histories {
		longest = max(longest, len(history.Events))
	}
	t.Logf("%d executions, the longest of %d events", len(histories), longest)
	if longest > 10_240 {
		t.Error("a history is so long that Temporal warns of it")
	}
}

// A failure cancels a timer and a question. Otherwise this would take an hour.
func (s *suite) testBranches(t *testing.T) {
	p := s.program(t, "temporal", "branches", startLedger(t).env())
	p.start("--with-worker").ends(0, `{"seen":["bad",null,1,null]}`)
}

// total is the output of a workflow that adds up the numbers below n.
func total(n int) string { return fmt.Sprintf(`{"total":%d}`, n*(n-1)/2) }

// A worker is killed when one of its writes has taken effect and has no answer yet. Two others share the rest.
func (s *suite) testKilledWorker(t *testing.T) {
	const n = 240
	service := startLedger(t)
	service.honoursKeys = true
	p := s.program(t, "temporal", "keyed", service.env())
	held := service.hold(30)
	doomed := p.worker()
	run, report := p.reported("--n", fmt.Sprint(n))
	next(t, held)
	p.worker()
	p.worker()
	_ = doomed.Process.Kill()
	run.ends(0, total(n), "Running step send (240/240)")
	service.tookEffectOnce(t, n)
	if sent := service.sent(30); sent < 2 {
		t.Errorf("the write that was in flight was sent %d times", sent)
	}
	if executions := len(s.Histories(t, report().Run)); executions < 3 {
		t.Errorf("the run had only %d executions", executions)
	}
	p.start("show", report().Run).ends(0, "succeeded", "write:0", "write:239")
	p.start("show", report().Run, "--json").ends(0, `"replayed": true`, `"input": 239`)
}

func (s *suite) testWriteInDoubt(t *testing.T) {
	const n = 25
	service := startLedger(t)
	p := s.program(t, "temporal", "unkeyed", service.env())
	held := service.hold(20)
	doomed := p.worker()
	run, report := p.reported("--n", fmt.Sprint(n))
	next(t, held)
	p.worker()
	_ = doomed.Process.Kill()
	run.ends(1, "step send, item 20: the worker that had this request was lost", "The write may have taken effect")
	id := report().Run
	listed := p.start("--resume", id)
	listed.ends(2, "--skip ID")
	write := regexp.MustCompile(`(\S+)  step send`).FindStringSubmatch(listed.log.String())[1]
	p.start("--resume", id, "--skip", write, "--reply", `{"n": 20}`).ends(0, total(n))
	service.tookEffectOnce(t, n)
}

// A refusal after a 500 neither changes the write's key nor lets a new run repeat it.
func (s *suite) testDoubtLasts(t *testing.T) {
	service := startLedger(t)
	p := s.program(t, "temporal", "doubted", service.env())
	p.worker()
	service.refuse(http.StatusInternalServerError, 0)
	run, report := p.reported()
	run.ends(1, "500")
	id := report().Run
	service.refuse(http.StatusConflict, 0)
	p.start("--resume", id).ends(1, "409")
	eventually(t, "the run to be listed", func() bool { return strings.Contains(p.listed("failed"), "409") })
	p.start().ends(2, "run "+id+" has the same inputs")
	p.start("--resume", id).ends(0)
	if keys := service.keysOf(0); len(keys) != 1 {
		t.Errorf("a write in doubt was sent with the keys %q", keys)
	}
}

// The history shows only the refusal that the second worker got, but the first worker had made the write.
func (s *suite) testRefusalAfterALostWorker(t *testing.T) {
	service := startLedger(t)
	service.honoursKeys = true
	p := s.program(t, "temporal", "redelivered", service.env())
	held := service.hold(0)
	doomed := p.worker()
	run, report := p.reported()
	next(t, held)
	service.refuse(http.StatusConflict, 0)
	p.worker()
	_ = doomed.Process.Kill()
	run.ends(1, "409")
	p.start("--resume", report().Run).ends(0)
	service.tookEffectOnce(t, 1)
}

// A write with no key that got a 500 waits for a person, whose word ends the doubt.
func (s *suite) testAnsweredDoubt(t *testing.T) {
	service := startLedger(t)
	p := s.program(t, "temporal", "answered", service.env())
	p.worker()
	service.refuse(http.StatusInternalServerError, 0)
	run, report := p.reported("--n", "1")
	run.ends(1, "500")
	id := report().Run
	p.start("--resume", id).ends(2, "--resend ID")
	service.refuse(http.StatusConflict, 0)
	p.start("--resume", id, "--resend", "all").ends(1, "409")
	p.start("--resume", id).ends(0, total(1))
	service.tookEffectOnce(t, 1)
}

// A run fails twice, and in the end has made each write once.
func (s *suite) testResume(t *testing.T) {
	const n = 40
	service := startLedger(t)
	p := s.program(t, "temporal", "charges", service.env())
	p.worker()
	service.refuse(http.StatusPaymentRequired, -1, 24)
	run, report := p.reported("--n", fmt.Sprint(n))
	run.ends(1, "went on without it", "step send, item 24", "--resume")
	id := report().Run
	p.listed("failed")
	p.start("--n", fmt.Sprint(n)).ends(2, "run "+id+" has the same inputs", "--fresh")
	p.start("--resume", id, "--n", "3").ends(2, "the inputs have changed")
	service.refuse(http.StatusPaymentRequired, 24)
	p.start("--resume").ends(1, "step send, item 24")
	if keys := service.keysOf(24); len(keys) != 2 {
		t.Errorf("a write that was refused was sent again with the keys %q, want two", keys)
	}
	run, report = p.reported("--resume", id)
	run.ends(0, total(n))
	service.tookEffectOnce(t, n)
	if sent, cost := service.sent(-1), report().Cost; sent != 1 || cost != n+1 {
		t.Errorf("the failure that was caught was sent %d times, and the run cost %d; want 1 and %d", sent, cost, n+1)
	}
}

// A command that is refused does no work on a run that waits for a worker.
func (s *suite) testRefusedWithWorker(t *testing.T) {
	p := s.program(t, "temporal", "wide", startLedger(t).env(), "FLOWC_STATE_KEY=for a task queue of its own")
	var started struct{ Run string }
	if err := json.Unmarshal([]byte(p.start("--n", "2", "--detach").ends(0)), &started); err != nil {
		t.Fatal(err)
	}
	events := func() int { return len(s.Histories(t, started.Run)[0].Events) }
	before := events()
	p.start("--with-worker", "--resume", "mistyped").ends(2, `there is no run "mistyped"`)
	p.start("--with-worker", "--resume", started.Run, "--n", "3").ends(2, "the inputs have changed")
	if after := events(); after != before {
		t.Errorf("the history of the run that waits grew from %d events to %d", before, after)
	}
	p.start("--with-worker", "--resume", started.Run).ends(0, total(2))
}

func (s *suite) testInterrupt(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt here")
	}
	const n = 5
	service := startLedger(t)
	p := s.program(t, "temporal", "stopped", service.env())
	p.worker()
	held := service.hold(2)
	run := p.start("--n", fmt.Sprint(n))
	release := next(t, held)
	_ = run.Process.Signal(os.Interrupt)
	id := regexp.MustCompile(`\d{8}-\d{6}-\w+`).FindString(p.listed("running"))
	eventually(t, "the request to stop", func() bool {
		return must(s.Client.DescribeWorkflow(t.Context(), id, "")).RawResponse.GetWorkflowExtendedInfo().GetCancelRequested()
	})
	close(release)
	run.ends(130, "--resume "+id)
	service.tookEffectOnce(t, 3)
	p.start("--resume", id).ends(0, total(n))
	service.tookEffectOnce(t, n)
}

// The budget counts a retry, and it and the pace hold over several executions.
func (s *suite) testLimits(t *testing.T) {
	service := startLedger(t)
	p := s.program(t, "temporal", "limited", service.env())
	p.worker()
	service.refuse(http.StatusServiceUnavailable, 3)
	run, report := p.reported("--n", "100")
	run.ends(1, "trying again", "item 44: the budget of 45 actions would be passed")
	service.tookEffectOnce(t, 44)
	if took := report().Ended.Sub(report().Started); took < 44*time.Second/5 {
		t.Errorf("45 requests at 5/s took %s", took)
	}
	if executions := len(s.Histories(t, report().Run)); executions < 3 {
		t.Errorf("the run had only %d executions", executions)
	}
	p.start("--n", `"x"`).ends(2, "n: expected")
}

// An input, requests, replies and the outputs are each too large for a payload, even when compressed.
func (s *suite) testLargeValues(t *testing.T) {
	noise := make([]byte, 2200<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	text := "<&>" + base64.StdEncoding.EncodeToString(noise)
	p := s.program(t, "temporal", "large", startLedger(t).env())
	p.write("inputs.json", `{"text": "`+text+`"}`)
	got := p.start("--inputs", "inputs.json", "--with-worker").ends(0)
	if got != fmt.Sprintf(`{"texts":["0%s","1%[1]s","2%[1]s"]}`, text) {
		t.Errorf("the outputs are %.80q, of %d bytes", got, len(got))
	}
}

func (s *suite) testSecrets(t *testing.T) {
	const secret = `open&sesame/"now"`
	api := startLedger(t).env()
	s.program(t, "temporal", "private", api, "TOKEN="+secret).worker()
	run, report := s.program(t, "temporal", "private").reported() // it has neither the secret nor the config
	run.ends(0, `"same":true,"key":"***"`, "the key is ***", "403")
	all := s.recorded(t, report().Run)
	if !bytes.Contains(all, []byte(`"status":"succeeded"`)) {
		t.Error("the history does not hold the memo as text, so this test could not see a secret")
	}
	for _, form := range []string{"sesame", url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(secret))} {
		if bytes.Contains(all, []byte(form)) {
			t.Errorf("the history holds %q", form)
		}
	}
	s.program(t, "temporal", "private", api).start("worker").ends(2, "the secret TOKEN is not set")
}

// recorded returns all that the latest histories of some workflows hold.
func (s *suite) recorded(t *testing.T, ids ...string) (all []byte) {
	for _, id := range ids {
		for _, history := range s.Histories(t, id) {
			all = append(all, must(history.Marshal())...)
		}
	}
	return all
}

// A token is encrypted whatever it is called, and so is a piece of it, and a secret that a filter has changed.
func (s *suite) testTokens(t *testing.T) {
	want := `{"token":"` + fetchedToken + `","same":true}`
	run, report := s.program(t, "temporal", "tokens", startLedger(t).env(), "TOKEN=open-sesame-4821").reported("--with-worker")
	run.ends(0, want)
	id := report().Run
	s.program(t, "temporal", "tokens").start("--resume", id).ends(0, want)
	s.program(t, "temporal", "tokens", "FLOWC_STATE_KEY=another").start("show", id).ends(2, "another key")
	all := []byte(s.program(t, "temporal", "tokens").start("show", id).ends(0, "succeeded"))

	stored := sha256.Sum256([]byte("token"))
	all = append(all, s.recorded(t, id, fmt.Sprintf("flowc/tokens/store/%x", stored[:16]))...)
	if bytes.Contains(s.recorded(t, id), []byte("gooseberry")) {
		t.Error("the history holds a token that has no telling name")
	}
	for _, piece := range []string{"marmalade", "sesame"} {
		if at := bytes.Index(all, []byte(piece)); at >= 0 {
			t.Errorf("the history holds %q", all[max(at-200, 0):at+len(piece)])
		}
	}
}

// Writes that share activities are each retried, counted and made by themselves.
func (s *suite) testBatches(t *testing.T) {
	const n = 100
	service := startLedger(t)
	service.refuse(http.StatusServiceUnavailable, 40, 41, 70)
	run, report := s.program(t, "temporal", "wide", service.env()).reported("--n", fmt.Sprint(n), "--with-worker")
	run.ends(0, total(n))
	service.tookEffectOnce(t, n)
	if cost := report().Cost; cost != n+3 {
		t.Errorf("the run cost %d, want %d", cost, n+3)
	}
	s.checkLoad(t, "wide", report().Run, true)
}

// The answer is given while there is no worker.
func (s *suite) testApproval(t *testing.T) {
	service := startLedger(t)
	p := s.program(t, "temporal", "asks", service.env())
	worker := p.worker()
	var started struct{ Run string }
	if err := json.Unmarshal([]byte(p.start("--detach").ends(0)), &started); err != nil {
		t.Fatal(err)
	}
	follower := p.start("--resume", started.Run)
	follower.await("Step first waits for approval: Send it?")
	p.listed("waiting")
	_ = worker.Process.Kill()
	p.start("show", "last").ends(0, "waiting", "Send it?")
	p.start("approve", started.Run[len(started.Run)-6:]).ends(0, "approved step first: Send it?")
	p.start("reject", started.Run).ends(2, "is not waiting")
	p.worker()
	follower.ends(0, `{"why":"nobody answered"}`)
	service.tookEffectOnce(t, 1)
	s.checkLoad(t, "asks", started.Run, true)
}

func (s *suite) testLostUpdate(t *testing.T) {
	p := s.program(t, "temporal", "counts")
	p.worker()
	slow, report := p.reported("--asks")
	id := regexp.MustCompile("`approve (\\S+)`").FindStringSubmatch(slow.await("`reject "))[1]
	p.start().ends(0, `{"n":1}`)
	p.start("approve", id).ends(0)
	slow.ends(1, "another run has changed the key")
	write := regexp.MustCompile(`--skip (\S+)`).FindStringSubmatch(slow.log.String())[1]
	p.start("--resume", report().Run, "--skip", write).ends(0)
	p.start().ends(0, `{"n":2}`)
}

// The files are those of the process that starts the run, and not those of a worker.
func (s *suite) testFiles(t *testing.T) {
	api := startLedger(t).env()
	s.program(t, "temporal", "files", api).worker()
	p := s.program(t, "temporal", "files")
	run, report := p.reported()
	run.ends(1, "cannot read in.csv")
	p.write("in.csv", "n\n1\n2\n3\n4\n")
	p.start("--resume", report().Run).ends(0, `{"total":20}`)
	if diff := cmp.Diff("n\n2\n4\n6\n8\n", p.read("out/twice.csv")); diff != "" {
		t.Error(diff)
	}
	if got := p.read("login.json"); !strings.Contains(got, "gooseberry") {
		t.Errorf("the download was committed as %q", got)
	}
	p.start().ends(0, `{"total":20}`)
	p.start("--first", "1").ends(0, `{"total":2}`)
	if diff := cmp.Diff("n\n2\n4\n6\n8\nrows\n4\n4\n", p.read("out/twice.csv")+p.read("runs.csv")); diff != "" {
		t.Errorf("after a second run and a trial: %s", diff)
	}
	p.start("--detach").ends(2, "must stay")
}

// A query's rows come in one activity, for its cursor is open in only one worker.
func (s *suite) testRows(t *testing.T) {
	run, report := s.program(t, "temporal", "many_rows", "DB=sqlite::memory:").reported("--with-worker")
	run.ends(0, total(5001))
	s.checkLoad(t, "many_rows", report().Run, true)
}

func (s *suite) testWebhook(t *testing.T) {
	log := s.program(t, "temporal", "hooked").start("serve", "--listen", "127.0.0.1:0").await("Listening on")
	address := regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(log)
	for body, want := range map[string]string{`{"n": 21}`: `201 {"twice":42}`, `{"n": "x"}`: `400 {"error"`} {
		response, err := http.Post(address, "application/json", strings.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body))); !strings.HasPrefix(got, want) {
			t.Errorf("%s was answered with %s, want %s", body, got, want)
		}
		response.Body.Close()
	}
}

func (s *suite) testSchedule(t *testing.T) {
	p := s.program(t, "temporal", "nightly")
	p.start("serve", "--n", "1").await("is set")
	p.start("serve", "--n", "21").await("is set")
	schedule := s.Client.ScheduleClient().GetHandle(t.Context(), "flowc-nightly")
	times := must(schedule.Describe(t.Context())).Info.NextActionTimes
	firsts, mondays := 0, 0
	for _, at := range times {
		at = at.In(must(time.LoadLocation("Europe/Berlin")))
		switch {
		case at.Format("15:04") != "02:30" || at.Day() != 1 && at.Weekday() != time.Monday:
			t.Errorf("the Schedule fires at %s", at)
		case at.Day() != 1:
			mondays++
		default:
			firsts++
		}
	}
	if firsts == 0 || mondays == 0 {
		t.Errorf("the Schedule does not fire on both sorts of day: %s", times)
	}
	if err := schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}); err != nil {
		t.Fatal(err)
	}
	p.listed("succeeded")
	p.start("show", "last").ends(0, "schedule", `{"twice":42}`)
	p.start("unschedule").ends(0)
	if _, err := schedule.Describe(t.Context()); err == nil {
		t.Error("the Schedule is still there")
	}
}

// A scheduled run fails, is resumed and fails again while no server is running, and then succeeds. The next is cancelled.
func (s *suite) testScheduleAlerts(t *testing.T) {
	service, posted := startLedger(t), new(lockedBuffer)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(posted, "%s %s\n", r.URL.Path, must(io.ReadAll(r.Body)))
	}))
	defer receiver.Close()
	awaitPosts := func(text string, n int) {
		eventually(t, text, func() bool { return strings.Count(posted.String(), text) >= n })
	}
	p := s.program(t, "temporal", "watched", service.env())
	var admin string
	serve := func() *process {
		alerting := p
		alerting.env = append([]string{"FLOWC_ON_FAILURE=" + receiver.URL + "/failure"}, p.env...)
		server := alerting.start("serve", "--on-success", receiver.URL+"/success", "--admin-listen", "127.0.0.1:0")
		admin = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(server.await("metrics are at"))
		return server
	}
	shows := func(path, text string) {
		eventually(t, text, func() bool {
			response, err := http.Get(admin + path)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			return strings.Contains(fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body))), text)
		})
	}
	p.start("serve", "--on-failure", "nowhere").ends(2, "takes an http or https URL")
	refused := p.start("serve", "--admin-listen", "127.0.0.1")
	refused.ends(2, "--admin-listen 127.0.0.1: ")
	schedule := s.Client.ScheduleClient().GetHandle(t.Context(), "flowc-watched")
	if _, err := schedule.Describe(t.Context()); err == nil || strings.Contains(refused.log.String(), "Working on") {
		t.Errorf("a server with a bad flag has set the Schedule or started a worker:\n%s", &refused.log)
	}

	server := serve()
	service.refuse(http.StatusPaymentRequired, 0)
	if err := schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}); err != nil {
		t.Fatal(err)
	}
	const failure = `/failure {"text":"Workflow watched failed (run watched-`
	awaitPosts(failure, 1)
	shows("/healthz", `"kind":"failing"`)
	shows("/metrics", `flowc_runs_total{workflow="watched",status="failed"} 1`)
	shows("/metrics", `flowc_request_failures_total{workflow="watched",step="send"} 1`)
	eventually(t, "the record of the alert", func() bool { return strings.Contains(p.read("state/runs/watched/reported"), " watched-") })
	_ = server.Process.Kill()

	run := regexp.MustCompile(`--resume (watched-[^"]+)`).FindStringSubmatch(posted.String())[1]
	p.worker()
	service.refuse(http.StatusPaymentRequired, 0)
	p.start("--resume", run).ends(1)
	serve()
	awaitPosts(failure, 2)

	p.start("--resume", run).ends(0)
	awaitPosts("/success", 1)
	shows("/metrics", `flowc_schedule_problem{workflow="watched",problem="failing"} 0`)
	shows("/healthz", `503 {"status":"held"`)
	if err := schedule.Unpause(t.Context(), client.ScheduleUnpauseOptions{}); err != nil {
		t.Fatal(err)
	}
	shows("/healthz", `200 {"status":"ok"`)

	held := service.hold(0)
	if err := schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{}); err != nil {
		t.Fatal(err)
	}
	release := next(t, held)
	if err := s.Client.CancelWorkflow(t.Context(), regexp.MustCompile(`watched-[^"]+`).FindString(p.listed("running")), ""); err != nil {
		t.Fatal(err)
	}
	close(release)
	awaitPosts("was interrupted", 1)
	shows("/healthz", `503 {"status":"failing"`)
	if failures := strings.Count(posted.String(), failure); failures != 2 {
		t.Errorf("%d failures were posted, want 2:\n%s", failures, posted)
	}
}
