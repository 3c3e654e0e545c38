package serve

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/escape"
)

// settle gives a job's answer to whoever waits for it. Only the first answer counts.
func (j *job) settle(answer runtime.Response) {
	j.once.Do(func() {
		j.answer = answer
		close(j.answered)
	})
}

// answer settles a job, and keeps the answer for later deliveries of its event. A failure is not kept, since a later
// delivery resumes the run and may do better.
func (s *server) answer(j *job, answer runtime.Response) {
	if j.delivery != "" && responds(s.app.Workflow) {
		s.warnIf(j.id, s.keepAnswer(j, answer))
	}
	j.settle(answer)
}

func responds(w *runtime.Workflow) bool {
	return slices.ContainsFunc(w.Steps, func(step runtime.Step) bool { return step.Responds })
}

// ended returns the answer of a run that has ended without reaching a respond step.
func ended(report runtime.Report) runtime.Response {
	status := http.StatusOK
	if report.Status != runtime.StatusSucceeded {
		status = http.StatusInternalServerError
	}
	return plain(status, map[string]string{"run": report.Run, "status": string(report.Status)})
}

// respond writes a respond step's answer. A string goes as it is if the step names a type other than JSON.
func respond(w http.ResponseWriter, response runtime.Response) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	for name, value := range response.Header {
		w.Header().Set(name, value)
	}
	body := response.Body
	var text string
	if !escape.IsJSON(w.Header().Get("Content-Type")) && json.Unmarshal(body, &text) == nil {
		body = []byte(text)
		declareUTF8(w.Header(), text)
	}
	w.WriteHeader(cmp.Or(response.Status, http.StatusOK))
	_, _ = w.Write(body) // the run goes on whether or not its caller listens
}

// declareUTF8 names the charset of a text that is not ASCII, since a browser would guess another.
func declareUTF8(header http.Header, text string) {
	contentType := strings.ToLower(header.Get("Content-Type"))
	isASCII := utf8.RuneCountInString(text) == len(text)
	if !isASCII && strings.HasPrefix(contentType, "text/") && !strings.Contains(contentType, "charset=") {
		header.Set("Content-Type", header.Get("Content-Type")+"; charset=utf-8")
	}
}

func accepted(run string) runtime.Response {
	return plain(http.StatusAccepted, map[string]string{"run": run, "status": "accepted"})
}

func plain(status int, fields any) runtime.Response {
	body, _ := json.Marshal(fields) // texts and numbers always encode
	return runtime.Response{Status: status, Body: append(body, '\n')}
}
