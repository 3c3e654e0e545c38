package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

func init() {
	register("serve", "requests a second and latency of a webhook, beside bare net/http", serve)
}

const hookFlow = `workflow hook {
  trigger webhook
  input id: int
  input qty: int
  step answer = respond { body: { id: id, pieces: 12 * qty } }
}
`

// requestCount is well past the number of ended runs that a server keeps, so that pruning them is timed too.
const requestCount = 2000

// serve prints a table of its own, since a server's life is not what is timed.
func serve(b *bench) {
	compiled, bare := b.compile("hook", hookFlow), b.handWritten("hook")
	fmt.Print("| Server | Senders | Requests a second | Median | 99th percentile | CPU a request |\n|---|--:|--:|--:|--:|--:|\n")
	for _, senders := range []int{1, 8} {
		b.load("flowc", senders, func(address string) []string { return []string{compiled, "serve", "--listen", address} })
		b.load("Go, net/http, each request flushed to a file", senders, func(address string) []string { return []string{bare, address, "requests"} })
		b.load("Go, net/http", senders, func(address string) []string { return []string{bare, address} })
	}
	fmt.Println()
}

// load starts a server, has each sender post its share of the requests one after another, and prints the server's row.
func (b *bench) load(name string, senders int, command func(address string) []string) {
	b.remove("state")
	address := freeAddress().String()
	args := command(address)
	server := exec.Command(args[0], args[1:]...)
	server.Dir, server.Env = b.dir, append(os.Environ(), "FLOWC_STATE="+b.path("state"))
	stop := startServer(server, func() error {
		connection, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
	defer stop()

	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: senders}}
	latencies, failures := make([]time.Duration, requestCount), make([]error, senders)
	var all sync.WaitGroup
	began := time.Now()
	for sender := range senders {
		all.Go(func() {
			for id := sender; id < requestCount && failures[sender] == nil; id += senders {
				latencies[id], failures[sender] = postSale(client, address, id)
			}
		})
	}
	all.Wait()
	elapsed := time.Since(began)
	check(errors.Join(failures...))
	stop()
	slices.Sort(latencies)
	cpu := (server.ProcessState.UserTime() + server.ProcessState.SystemTime()) / requestCount
	fmt.Printf("| %s | %d | %.0f | %d µs | %d µs | %d µs |\n", name, senders, requestCount/elapsed.Seconds(),
		latencies[requestCount/2].Microseconds(), latencies[requestCount*99/100].Microseconds(), cpu.Microseconds())
}

func postSale(client *http.Client, address string, id int) (time.Duration, error) {
	began := time.Now()
	reply, err := client.Post("http://"+address, "application/json", strings.NewReader(fmt.Sprintf(`{"id":%d,"qty":2}`, id)))
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && string(body) != fmt.Sprintf(`{"id":%d,"pieces":24}`, id) {
		err = fmt.Errorf("sale %d was answered with %s: %s", id, reply.Status, body)
	}
	return time.Since(began), err
}
