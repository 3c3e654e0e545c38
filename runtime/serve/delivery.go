package serve

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
)

const (
	idempotencyKey = "Idempotency-Key"
	// redeliveryTimeout is how long a second delivery waits for the answer to the first.
	redeliveryTimeout = 5 * time.Second
)

// deliveryID returns a name for the event that a request delivers, or "" if its sender gives none. Requests
// with different scopes are different events, even if the sender gives them the same id.
func deliveryID(scope string, header http.Header, body []byte) string {
	for _, name := range [...]string{
		idempotencyKey, "X-Idempotency-Key", "Webhook-Id", "Svix-Id", "X-GitHub-Delivery", "X-Shopify-Webhook-Id", "I-Twilio-Idempotency-Token",
	} {
		if id := header.Get(name); id != "" {
			return digest([]byte(scope + name + " " + id))
		}
	}
	// These senders name the event in its body.
	for signature, field := range map[string]string{stripeHeader: "id", "X-Slack-Signature": "event_id"} {
		var event map[string]any
		if header.Get(signature) == "" || json.Unmarshal(body, &event) != nil {
			continue
		}
		if id, _ := event[field].(string); id != "" {
			return digest([]byte(scope + signature + " " + id))
		}
	}
	return ""
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:32] }

// jobFor returns the job of an event's run.
func jobFor(event inbox.Event) *job {
	j := newJob(event.Run, "Started by a request.")
	j.size, j.delivery, j.isEvent = event.Size, event.Delivery, true
	if event.Begun {
		j.startMessage = "Resumed."
	}
	return j
}

// A storedAnswer is a runtime.Response whose body stays readable, so that secrets in it are found.
type storedAnswer struct {
	Status int
	Header map[string]string
	Body   json.RawMessage `json:",omitempty"`
}

func (s *server) keepAnswer(j *job, response runtime.Response) error {
	encoded, err := json.Marshal(storedAnswer{response.Status, response.Header, response.Body})
	if err != nil {
		return err
	}
	sealed, err := s.secrets().Keep(string(encoded))
	if err != nil {
		return err
	}
	return s.config.Inbox.KeepAnswer(j.delivery, j.id, sealed)
}

// openAnswer undoes keepAnswer, and reports false if there is no answer that can be read.
func (s *server) openAnswer(sealed string) (runtime.Response, bool) {
	var answer storedAnswer
	text, err := s.secrets().Unseal(sealed)
	if err != nil || json.Unmarshal([]byte(text), &answer) != nil {
		return runtime.Response{}, false
	}
	return runtime.Response{Status: answer.Status, Header: answer.Header, Body: answer.Body}, true
}
