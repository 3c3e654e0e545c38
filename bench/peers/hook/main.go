// Command hook is a webhook on bare net/http: hook ADDRESS [FILE] answers each sale with its size. Given a file, it
// first appends the request to it and flushes that, which is the least that a server which loses none must do.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	record := func([]byte) error { return nil }
	if len(os.Args) > 2 {
		file, err := os.Create(os.Args[2])
		if err != nil {
			log.Fatal(err)
		}
		record = func(body []byte) error {
			_, err := file.Write(body)
			return errors.Join(err, file.Sync())
		}
	}
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var sale struct{ ID, Qty int }
		body, err := io.ReadAll(r.Body)
		if err = errors.Join(err, json.Unmarshal(body, &sale), record(body)); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":%d,"pieces":%d}`, sale.ID, 12*sale.Qty)
	})))
}
