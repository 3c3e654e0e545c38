package serve

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/history"
	"github.com/flowc-dev/flowc/runtime/internal/disk"
)

const (
	idempotencyKey = "Idempotency-Key"
	// deliveryLife outlasts the retries of Stripe (3 days), GitHub's redeliveries and Standard Webhooks' senders.
	deliveryLife = 7 * 24 * time.Hour
	// deliveryPatience is how long a second delivery waits for the answer to the first.
	deliveryPatience = 5 * time.Second
)

// deliveryID returns a name for the event that a request delivers, or "" if its sender gives none.
func deliveryID(header http.Header, body []byte) string {
	for _, name := range [...]string{
		idempotencyKey, "X-Idempotency-Key", "Webhook-Id", "Svix-Id", "X-GitHub-Delivery", "X-Shopify-Webhook-Id", "I-Twilio-Idempotency-Token",
	} {
		if id := header.Get(name); id != "" {
			return digest([]byte(name + " " + id))
		}
	}
	// These senders name the event in its body.
	for signature, field := range map[string]string{stripeHeader: "id", "X-Slack-Signature": "event_id"} {
		var event map[string]any
		if header.Get(signature) == "" || json.Unmarshal(body, &event) != nil {
			continue
		}
		if id, _ := event[field].(string); id != "" {
			return digest([]byte(signature + " " + id))
		}
	}
	return ""
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:32] }

// A delivery is the file that remembers one event, locked while a request for it is being answered. Its lines are the
// run's id, the digest of its inputs, and the answer with secrets sealed.
type delivery struct {
	*os.File
	run, inputs, answer string
}

func (s *server) deliveries() string { return filepath.Join(string(s.folder()), "deliveries") }

// openDelivery gives disk.ErrLocked if another request for the event is still being answered when ctx ends.
func (s *server) openDelivery(ctx context.Context, id string) (*delivery, error) {
	if err := disk.MakeDir(s.deliveries()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	file, err := disk.OpenLocked(filepath.Join(s.deliveries(), id), ctx.Done())
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	lines := strings.Split(string(content), "\n")
	lines = append(lines[:len(lines)-1], "", "", "") // a line that was cut short does not count
	return &delivery{file, lines[0], lines[1], lines[2]}, nil
}

// begin records durably the run that the event has started.
func (d *delivery) begin(run, inputs string) error {
	d.run, d.inputs = run, inputs
	_, err := d.WriteAt([]byte(d.head()), 0)
	return errors.Join(err, d.Truncate(int64(len(d.head()))), disk.SyncData(d.File), disk.SyncDir(filepath.Dir(d.Name())))
}

func (d *delivery) head() string { return d.run + "\n" + d.inputs + "\n" }

// A keptAnswer is a runtime.Response whose body stays readable, so that secrets in it are found.
type keptAnswer struct {
	Status int
	Header map[string]string
	Body   json.RawMessage `json:",omitempty"`
}

func (d *delivery) keep(response runtime.Response, secrets *runtime.Secrets) error {
	encoded, err := json.Marshal(keptAnswer{response.Status, response.Header, response.Body})
	if err != nil {
		return err
	}
	sealed, err := secrets.Keep(string(encoded))
	if err == nil {
		_, err = d.WriteAt([]byte(sealed+"\n"), int64(len(d.head())))
	}
	return err
}

// kept returns the first delivery's answer or, if a crash has lost that, says that its run was accepted.
func (d *delivery) kept(secrets *runtime.Secrets) runtime.Response {
	var answer keptAnswer
	if text, err := secrets.Unseal(d.answer); err != nil || json.Unmarshal([]byte(text), &answer) != nil {
		return accepted(d.run)
	}
	return runtime.Response{Status: answer.Status, Header: answer.Header, Body: answer.Body}
}

// giveUp abandons a run if it failed before any write, so that its event can start another.
func giveUp(folder history.Folder, id string) bool {
	entry, err := folder.Find(id)
	if err != nil {
		return false
	}
	run, err := entry.Read(nil)
	return err == nil && run.Status == runtime.StatusFailed && run.Writes == 0 && entry.Abandon() == nil
}

// recoverDeliveries records the events of runs that were journaled just before a crash.
func (s *server) recoverDeliveries() error {
	entries, err := s.folder().Entries()
	for _, entry := range entries {
		header, unreadable := entry.Header()
		if !entry.Open || unreadable != nil || header.Delivery == "" {
			continue
		}
		d, err := s.openDelivery(s.ctx, header.Delivery)
		if errors.Is(err, disk.ErrLocked) {
			continue
		}
		if err == nil && d.run == "" {
			err = d.begin(entry.ID, "")
		}
		if d != nil {
			err = errors.Join(err, d.Close())
		}
		if err != nil {
			return err
		}
	}
	return err
}

// forgetDeliveries removes old ones every hour, until the server stops.
func (s *server) forgetDeliveries() {
	for {
		files, _ := os.ReadDir(s.deliveries()) // what is not removed now is removed later
		for _, file := range files {
			if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > deliveryLife {
				_ = os.Remove(filepath.Join(s.deliveries(), file.Name()))
			}
		}
		if !s.sleep(time.Hour) {
			return
		}
	}
}
