package serve

import (
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/local"
)

// heartbeatInterval is the least time between two posts to --on-success, since a webhook may have thousands of runs a second.
const heartbeatInterval = 15 * time.Second

// noteSuccess asks for a heartbeat, unless one is waiting to be sent. In a workflow with a schedule only scheduled runs
// count, or a busy webhook would hide a schedule that has stopped.
func (s *server) noteSuccess(report runtime.Report, isEvent bool) {
	if !s.alerts.HasHeartbeat() || isEvent && s.schedule != nil {
		return
	}
	select {
	case s.successes <- report:
	default:
	}
}

// sendHeartbeats posts successes until their channel is closed. Once the server is stopping, it no longer pauses.
func (s *server) sendHeartbeats() {
	for report := range s.successes {
		s.alerts.Post(local.Result{Report: report})
		s.sleep(heartbeatInterval)
	}
}
