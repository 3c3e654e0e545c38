package serve

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/local"
)

const (
	// maxQueued limits the runs that wait for their turn. Their inputs are on disk, where the inbox limits their bytes.
	maxQueued = 100_000
	// maxOpenRuns limits the runs that are under way, without those that have come to wait for an answer or a time.
	maxOpenRuns = 1000
	// maxWaitingRuns limits those. Each keeps its journal open, so the system's limit on open files may lower it, after
	// spareFiles are set aside for the other runs and for connections. A further run counts among the open ones.
	maxWaitingRuns = 100_000
	spareFiles     = 3 * maxOpenRuns
	// maxOpenInputs limits the bytes of their inputs, which take several times as much once they are decoded.
	maxOpenInputs = 64 << 20
	// smallInputs is the size up to which a run's inputs do not count, since maxOpenRuns already limits their total.
	smallInputs = maxOpenInputs / maxOpenRuns
)

// A job is a run that this server has queued or is working on.
type job struct {
	id   string
	size int64 // of its inputs
	// delivery is the id of its event, under which its answer is kept; "" if there is none.
	delivery string
	// isEvent says that a webhook started its run, which therefore holds back no schedule.
	isEvent bool
	// startMessage is logged when it starts.
	startMessage string
	// prepared is its session, if that was made before its turn.
	prepared Session
	// traceParent is the span of the request that started it, if the server traces its runs.
	traceParent local.TraceContext

	working   bool        // it holds one of the --max-runs places
	parked    int         // how many of its requests wait for a budget to renew
	hasWaited bool        // it has given up its place among the open runs
	waits     atomic.Bool // it has given up its place among the working runs
	once      sync.Once
	answered  chan struct{} // is closed when answer is set
	answer    runtime.Response
}

func newJob(id, startMessage string) *job {
	return &job{id: id, startMessage: startMessage, answered: make(chan struct{})}
}

// weight returns how much of maxOpenInputs the job takes.
func (j *job) weight() int64 {
	if j.size <= smallInputs {
		return 0
	}
	return min(j.size, maxOpenInputs)
}

// A queue holds a server's jobs, and the semaphores that limit how many are under way.
type queue struct {
	mutex   sync.Mutex
	jobs    map[string]*job // those that are queued or under way, by run
	waiting []*job
	// large holds the jobs that had their turn while there was no room for their inputs. The runs that take up the room
	// may wait for an approval for days, so small jobs go ahead.
	large   []*job
	closed  bool
	changed chan struct{} // a job has been added, or has ended

	working chan struct{} // holds a token for each run that is not waiting
	open    chan struct{} // and this, for each run that is under way and has not waited
	waited  chan struct{} // and this, for each that has
	inputs  *semaphore.Weighted
	parked  atomic.Int64 // how many requests wait for a budget to renew
}

func newQueue(maxRuns int) *queue {
	return &queue{
		jobs: map[string]*job{}, changed: make(chan struct{}, 1), inputs: semaphore.NewWeighted(maxOpenInputs),
		working: make(chan struct{}, maxRuns), open: make(chan struct{}, max(maxRuns, maxOpenRuns)),
		waited: make(chan struct{}, max(maxOpenFiles(maxWaitingRuns+spareFiles)-spareFiles, 0)),
	}
}

// add queues a job, and returns it or else the one that its run has already.
func (q *queue) add(j *job) *job {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if earlier := q.jobs[j.id]; earlier != nil {
		return earlier
	}
	if q.closed {
		j.settle(accepted(j.id))
		return j
	}
	q.jobs[j.id], q.waiting = j, append(q.waiting, j)
	signal(q.changed)
	return j
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// first waits for a job whose inputs there is room for, reserves that room, and returns the job without removing it. It
// returns nil when ctx ends.
func (q *queue) first(ctx context.Context) *job {
	for ctx.Err() == nil {
		if j := q.admit(); j != nil {
			return j
		}
		select {
		case <-q.changed:
		case <-ctx.Done():
		}
	}
	return nil
}

func (q *queue) admit() *job {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.large) > 0 && q.inputs.TryAcquire(q.large[0].weight()) {
		return q.large[0]
	}
	for len(q.waiting) > 0 {
		j := q.waiting[0]
		if j.weight() == 0 || len(q.large) == 0 && q.inputs.TryAcquire(j.weight()) {
			return j
		}
		q.large, q.waiting = append(q.large, j), q.waiting[1:]
	}
	return nil
}

// remove takes the job that first returned off the queue.
func (q *queue) remove(j *job) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	from := &q.waiting
	if len(q.large) > 0 && q.large[0] == j {
		from = &q.large
	}
	(*from)[0], *from = nil, (*from)[1:]
}

// release gives back the room that first reserved for a job.
func (q *queue) release(j *job) {
	q.inputs.Release(j.weight())
	signal(q.changed)
}

func (q *queue) forget(j *job) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	delete(q.jobs, j.id)
}

// close stops the queue, and returns the jobs that never had their turn.
func (q *queue) close() []*job {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	left := slices.Concat(q.large, q.waiting)
	q.closed, q.large, q.waiting = true, nil, nil
	return left
}

func (q *queue) has(run string) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.jobs[run] != nil
}

// counts returns how many jobs wait for their turn, and how many are under way.
func (q *queue) counts() (queued, running int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	queued = len(q.large) + len(q.waiting)
	return queued, len(q.jobs) - queued
}

// isBusy reports whether a scheduled run is at work or about to be. One that waits for an approval or a time is not.
func (q *queue) isBusy() bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for _, j := range q.jobs {
		if !j.isEvent && !j.waits.Load() {
			return true
		}
	}
	return false
}

// isFull reports whether new events must be refused. While a budget is spent they queue up on disk instead, since a
// sender would give up long before it renews.
func (q *queue) isFull() bool {
	queued, _ := q.counts()
	return queued >= maxQueued || len(q.open) == cap(q.open) && q.parked.Load() == 0
}

// isStalled reports whether a new job will not start until a budget renews.
func (q *queue) isStalled() bool { return q.parked.Load() > 0 && len(q.open) == cap(q.open) }

func take(ctx context.Context, places chan<- struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// dispatch starts the jobs in order, as places become free, until the server is asked to stop.
func (s *server) dispatch() {
	q := s.queue
	for j := q.first(s.ctx); j != nil; j = q.first(s.ctx) {
		if !take(s.ctx, q.open) || !take(s.ctx, q.working) {
			break
		}
		j.working = true
		q.remove(j)
		s.runs.Go(func() {
			s.work(j)
			s.setWorking(j, false)
			<-q.placesOf(j)
			q.release(j)
		})
	}
	// What is still queued is on disk, for the next server.
	for _, j := range q.close() {
		if j.prepared != nil {
			s.work(j) // it stops at once, and gives its journal up
		}
		j.settle(accepted(j.id))
	}
}

// placesOf returns the semaphore in which a job that is under way holds its place.
func (q *queue) placesOf(j *job) chan struct{} {
	if j.hasWaited {
		return q.waited
	}
	return q.open
}

// moveToWaiting takes a job out of the limit on open runs, if there is room. One that waits for a budget stays in it,
// since the runs behind it could only wait for the same budget.
func (q *queue) moveToWaiting(j *job) {
	if j.hasWaited || j.parked > 0 || !j.working {
		return
	}
	select {
	case q.waited <- struct{}{}:
		j.hasWaited = true
		<-q.open
	default:
	}
}

// setWorking gives a job's place to another while it waits, or takes one again. It takes one even when the server is
// stopping, so that thousands of waiting runs do not all flush their journals at once, on a thread each.
func (s *server) setWorking(j *job, working bool) {
	j.waits.Store(!working)
	switch {
	case working && !j.working:
		j.working = take(s.app.Abort, s.queue.working)
	case !working && j.working:
		j.working = false
		<-s.queue.working
	}
}
