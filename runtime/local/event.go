package local

import (
	"errors"
	"slices"
	"time"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/history"
	"github.com/flowc-dev/flowc/runtime/internal/inbox"
)

// Accept checks an event's inputs, and returns them as the inbox keeps them.
func Accept(workflow *runtime.Workflow, inputs []byte, config Config) (sealed string, err error) {
	secrets, configs, err := config.environment(workflow)
	if err != nil {
		return "", err
	}
	if _, err := workflow.Bind(inputs, configs); err != nil {
		return "", BadInput(errors.New(secrets.Mask(err.Error())))
	}
	return secrets.Keep(string(inputs))
}

// startEvent returns the session of an event whose run has not begun. Otherwise it returns nil, and sees to it that the
// run has a file to be resumed from. That is also how the run of an event that can no longer start reports why.
func startEvent(workflow *runtime.Workflow, id string, config Config) (*Session, error) {
	lease, err := config.Inbox.Take(id)
	if lease == nil {
		return nil, err
	}
	if lease.Begun {
		return nil, lease.Release(true, nil)
	}
	secrets, configs, unset := config.environment(workflow)
	inputs, unsealed := secrets.Unseal(lease.Inputs)
	options := runtime.Options{ID: id, Started: lease.Accepted, Secrets: secrets, NamedIDs: workflow.Source != "", Trigger: Webhook, Remote: true}
	claim, err := beginEvent(lease, workflow, options, []byte(inputs), configs, config)
	if err != nil {
		return nil, errors.Join(err, lease.Release(true, nil))
	}
	if unset == nil && unsealed == nil && !slices.ContainsFunc(workflow.Steps, needsFile) {
		if session, err := newSession(workflow, options, []byte(inputs), configs, config); err == nil {
			session.served, session.engine.claim = true, claim
			return session, nil
		}
	}
	return nil, claim.Release(true)
}

// needsFile reports whether a step makes other runs and processes look for the file of its run. A server does when an
// answer comes to a $url, and a dedupe does to learn whether the run still holds its keys.
func needsFile(step runtime.Step) bool { return step.Callback != nil || step.Remembers }

func beginEvent(lease *inbox.Lease, workflow *runtime.Workflow, options runtime.Options, inputs, configs []byte, config Config) (*history.Claim, error) {
	sealedConfigs, err := options.Secrets.Keep(string(configs))
	if err != nil {
		return nil, err
	}
	claim, err := history.In(config.State, workflow.Name).CreateIn(lease, Describe(workflow, options, inputs, configs), lease.Inputs, sealedConfigs)
	if err == nil && workflow.Durable() { // it may wait before it records anything, and must be seen to be running
		err = claim.Flush()
	}
	return claim, err
}

// giveFile moves a queued run to a file of its own, where a command can work on it.
func giveFile(workflow *runtime.Workflow, id string, config Config) error {
	session, err := startEvent(workflow, id, config)
	if session != nil {
		err = session.engine.claim.Release(true)
	}
	return err
}

// openInbox gives a command an inbox of its own, until the result is called. It keeps one that it has, since opening
// one means reading all of it while its server waits.
func (c *Config) openInbox(workflow *runtime.Workflow) (done func()) {
	if c.Inbox != nil {
		return func() {}
	}
	c.Inbox = inbox.In(history.In(c.State, workflow.Name))
	return func() { _ = c.Inbox.Close() } // All that matters has been flushed.
}

// RestoreKilled gives files to the runs that were under way in a server's inbox when it was killed.
func RestoreKilled(workflow *runtime.Workflow, config Config) error {
	defer config.openInbox(workflow)()
	begun, _, failure := config.Inbox.Runs()
	for _, entry := range begun {
		if err := giveFile(workflow, entry.ID, config); !errors.Is(err, history.ErrBusy) {
			failure = errors.Join(failure, err)
		}
	}
	return failure
}

// Find returns the run that a name stands for, as history.Folder.Find does, even if it is queued. It changes nothing.
func Find(workflow *runtime.Workflow, name string, config Config) (history.Entry, error) {
	defer config.openInbox(workflow)()
	return config.Inbox.Find(name, history.Header{Workflow: workflow.Name, Trigger: Webhook})
}

// FindToChange is Find for a command that works on the run. If the run is queued and no process is working on it, it
// is given a file.
func FindToChange(workflow *runtime.Workflow, name string, config Config) (history.Entry, error) {
	defer config.openInbox(workflow)()
	for tries := 0; ; tries++ {
		entry, err := Find(workflow, name, config)
		if err != nil || !entry.IsHosted() || entry.Busy() {
			return entry, err
		}
		name = entry.ID
		if err := giveFile(workflow, name, config); errors.Is(err, history.ErrBusy) && tries < 100 {
			time.Sleep(20 * time.Millisecond) // a server is beginning it just now
		} else if err != nil {
			return entry, err
		}
	}
}
