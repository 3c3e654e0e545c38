package serve

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/escape"
)

const (
	alertAttempts = 3
	alertTimeout  = 10 * time.Second
)

// An alerter is the URL that failures are posted to, or "". It may hold a secret, so it is never shown.
type alerter string

func newAlerter(target string) (alerter, error) {
	parsed, err := url.Parse(target)
	if target != "" && (err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https") {
		return "", errors.New("--on-failure takes an http or https URL")
	}
	return alerter(target), nil
}

// post sends a failed run's report, with a line of text that a chat service's webhook can show.
func (a alerter) post(ctx context.Context, report runtime.Report) error {
	if a == "" {
		return nil
	}
	text := fmt.Sprintf("Workflow %s failed (run %s): %s", report.Workflow, report.Run, report.Error)
	body, err := json.Marshal(struct {
		Text string `json:"text"`
		// The error quotes a reply or an input, of which Slack must make no mention, style or preview.
		Mrkdwn      bool `json:"mrkdwn"`
		UnfurlLinks bool `json:"unfurl_links"`
		UnfurlMedia bool `json:"unfurl_media"`
		runtime.Report
	}{Text: escape.Slack(text), Report: report})
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		if err = a.send(ctx, body); err == nil || attempt == alertAttempts || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Duration(attempt) * time.Second)
	}
}

func (a alerter) send(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, string(a), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{
		Timeout:       alertTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return errors.New(response.Status)
	}
	return nil
}
