package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
)

// A forge stands in for the comment APIs of GitHub and GitLab, for request 7.
type forge struct {
	*httptest.Server
	sync.Mutex
	comments []forgeComment
	writes   int
	readOnly bool
	// failAfterWrite makes the next write answer 502, although it was made.
	failAfterWrite bool
}

type forgeComment struct {
	ID     int          `json:"id"`
	Body   string       `json:"body"`
	User   forgeAccount `json:"user"`
	Author forgeAccount `json:"author"`
}

type forgeAccount struct {
	ID   int    `json:"id"`
	Type string `json:"type,omitempty"`
}

const forgeToken = "stand-in-token"

func newForge(t *testing.T) *forge {
	f, mux := &forge{}, http.NewServeMux()
	const issues, notes = "/github/repos/acme/flows/issues", "/gitlab/projects/12/merge_requests/7/notes"
	forbid := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
	}
	write := func(writer forgeComment) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if f.readOnly {
				forbid(w, r)
			} else {
				f.write(w, r, writer)
			}
		}
	}
	bot, member := forgeComment{User: forgeAccount{1, "Bot"}}, forgeComment{Author: forgeAccount{ID: 2}}
	mux.HandleFunc("GET /github/user", forbid)
	mux.HandleFunc("GET "+issues+"/7/comments", f.list)
	mux.HandleFunc("POST "+issues+"/7/comments", write(bot))
	mux.HandleFunc("PATCH "+issues+"/comments/{id}", write(bot))
	mux.HandleFunc("GET /gitlab/user", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id": 2}`) })
	mux.HandleFunc("GET "+notes, f.list)
	mux.HandleFunc("POST "+notes, write(member))
	mux.HandleFunc("PUT "+notes+"/{id}", write(member))
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Lock()
		defer f.Unlock()
		if r.Header.Get("Authorization") != "Bearer "+forgeToken {
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

// arrange changes the forge while it serves.
func (f *forge) arrange(change func()) {
	f.Lock()
	defer f.Unlock()
	change()
}

func (f *forge) list(w http.ResponseWriter, r *http.Request) {
	page, _ := strconv.Atoi(r.FormValue("page"))
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	size = min(size, 100)
	if page*size < len(f.comments) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	_ = json.NewEncoder(w).Encode(append([]forgeComment{}, f.comments[min((page-1)*size, len(f.comments)):min(page*size, len(f.comments))]...))
}

func (f *forge) write(w http.ResponseWriter, r *http.Request, c forgeComment) {
	if err := json.NewDecoder(r.Body).Decode(&c); err != nil || len([]rune(c.Body)) > 65_536 {
		http.Error(w, `{"message": "Validation Failed"}`, http.StatusUnprocessableEntity)
		return
	}
	f.writes++
	if id, err := strconv.Atoi(r.PathValue("id")); err == nil {
		f.comments[id-1].Body = c.Body
	} else {
		f.add(c)
	}
	if f.failAfterWrite {
		f.failAfterWrite = false
		w.WriteHeader(http.StatusBadGateway)
	}
}

func (f *forge) add(c forgeComment) {
	c.ID = len(f.comments) + 1
	f.comments = append(f.comments, c)
}
