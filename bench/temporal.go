package main

import (
	"fmt"
	"os/exec"
	"strconv"
)

func init() {
	register("temporal", "500 calls on Temporal, against a hand-written Temporal workflow", onTemporal)
	register("w2-temporal", "500 writes with no key on the local engine, against Temporal's development server", againstTemporal)
}

// temporalCalls is fewer than W2's, as Temporal takes most of a minute over those.
const temporalCalls = 500

func onTemporal(b *bench) {
	b.withTemporal(func(race temporalRace, url string) {
		for _, c := range []struct {
			name, modifiers string
			speedup         float64
		}{{"one at a time", "", 1 / 1.1}, {"at parallel 16", "parallel 16", 3}} {
			b.write("calls.flow", fmt.Sprintf(callsFlow, temporalCalls, c.modifiers, url, "body: { n: item }"))
			execute(b.dir, b.flowcPath(), "build", "--engine", "temporal", "calls.flow", "-o", "calls")
			race("writes on Temporal, "+c.name, c.speedup, b.path("calls"), "--with-worker")
		}
	})
}

func againstTemporal(b *bench) {
	b.withTemporal(func(race temporalRace, url string) {
		race("writes with no key, against Temporal", 20, b.compile("calls", fmt.Sprintf(callsFlow, temporalCalls, "", url, "body: { n: item }")))
	})
}

// A temporalRace times a command of flowc's against the hand-written workflow.
type temporalRace func(name string, speedup float64, command ...string)

// withTemporal calls run while a tuned development server and an echo are up.
func (b *bench) withTemporal(run func(race temporalRace, url string)) {
	program := b.installed("temporalio-cli", temporalVersion, "bin/temporal", func(dir string) {
		execute(b.tools, "micromamba", "create", "-y", "-p", dir, "-c", "conda-forge", "temporalio-cli="+temporalVersion)
	})
	if program == "" {
		return
	}
	address, stop := b.startTemporal(program)
	defer stop()
	service := startEcho(0)
	defer service.Close()
	env := []string{"TEMPORAL_ADDRESS=" + address, "TEMPORAL_NAMESPACE=default", "TEMPORAL_CONFIG_FILE=" + b.path("none.toml")}
	peer := []string{b.handWritten("temporal"), address, service.URL, strconv.Itoa(temporalCalls)}
	run(func(name string, speedup float64, command ...string) {
		b.race(contest{
			name:    fmt.Sprint(temporalCalls, " ", name),
			sides:   []side{{name: "flowc", command: command, env: env}, {name: "Go, Temporal's SDK, one at a time", command: peer, speedup: speedup}},
			before:  func() { b.remove("state"); service.forget() },
			outcome: func(side) string { return service.numbered(numberedPost) },
			want:    eachOnce(temporalCalls, temporalCalls),
		})
	}, service.URL)
}

func (b *bench) startTemporal(program string) (address string, stop func()) {
	at := freeAddress()
	server := exec.Command(program, "server", "start-dev", "--headless", "--ip", "127.0.0.1",
		"--port", strconv.Itoa(at.Port),
		"--db-filename", b.path("temporal.db"), "--sqlite-pragma", "journal_mode=WAL",
		"--dynamic-config-value", "history.transferProcessorMaxPollRPS=10000",
		"--dynamic-config-value", "history.timerProcessorMaxPollRPS=10000")
	server.Env = []string{"HOME=" + b.dir, "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	return at.String(), startServer(server, func() error {
		probe := exec.Command(program, "workflow", "count", "--address", at.String())
		probe.Env = server.Env
		return probe.Run()
	})
}
