package serve

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	tokenVariable = "FLOWC_WEBHOOK_TOKEN"
	keyVariable   = "FLOWC_WEBHOOK_SECRET"

	githubHeader    = "X-Hub-Signature-256"
	stripeHeader    = "Stripe-Signature"
	stripeTolerance = 5 * time.Minute
)

// A guard decides who may start a run: whoever has the token or signs with the key, if either is set.
type guard struct {
	token, key  string
	trustsProxy bool
}

func (g guard) open() bool { return g.token == "" && g.key == "" }

// permits reports why the server may not listen at an address.
func (g guard) permits(address *net.TCPAddr) error {
	if g.open() && !address.IP.IsLoopback() {
		return fmt.Errorf("other machines can reach this address, so set %s or %s", tokenVariable, keyVariable)
	}
	return nil
}

// checkHead refuses what can be refused before the body is read.
func (g guard) checkHead(r *http.Request) *refusal {
	signed := g.key != "" && r.Header.Get(githubHeader)+r.Header.Get(stripeHeader) != ""
	switch {
	case g.open() && r.Header.Get("Origin") != "":
		// Any page that the user has open could otherwise post to loopback.
		return &refusal{http.StatusForbidden, "a request from a web page needs " + tokenVariable + " to be set"}
	case g.open() && !g.trustsProxy && isRelayed(r.Header):
		// A tunnel or a proxy opens loopback to the world.
		return &refusal{http.StatusForbidden, "a request through a proxy needs " + tokenVariable + " or " + keyVariable + " to be set"}
	case g.open() || signed || g.hasToken(r):
		return nil
	}
	return &refusal{http.StatusUnauthorized, "the token or signature is missing or wrong"}
}

func isRelayed(header http.Header) bool {
	return slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip", "Via"},
		func(name string) bool { return header[name] != nil })
}

// checkBody refuses a request that passed checkHead by a signature which does not fit its body.
func (g guard) checkBody(r *http.Request, body []byte, now time.Time) *refusal {
	github, _ := strings.CutPrefix(r.Header.Get(githubHeader), "sha256=")
	if g.open() || g.hasToken(r) || g.signs(github, "", body) || g.signsAsStripe(r.Header.Get(stripeHeader), body, now) {
		return nil
	}
	return &refusal{http.StatusUnauthorized, "the signature is wrong or too old"}
}

func (g guard) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(g.token))
	return g.token != "" && strings.EqualFold(scheme, "Bearer") && hmac.Equal(given[:], wanted[:])
}

// signs reports whether signature is the hexadecimal HMAC-SHA256 of prefix and body.
func (g guard) signs(signature, prefix string, body []byte) bool {
	given, err := hex.DecodeString(signature)
	if g.key == "" || err != nil || len(given) != sha256.Size {
		return false
	}
	mac := hmac.New(sha256.New, []byte(g.key))
	mac.Write([]byte(prefix))
	mac.Write(body)
	return hmac.Equal(given, mac.Sum(nil))
}

// signsAsStripe checks "t=SECONDS,v1=SIGNATURE", which has several signatures while a key is being replaced.
func (g guard) signsAsStripe(header string, body []byte, now time.Time) bool {
	var stamp string
	var signatures []string
	for _, field := range strings.SplitN(header, ",", 8) {
		switch name, value, _ := strings.Cut(field, "="); name {
		case "t":
			stamp = value
		case "v1":
			signatures = append(signatures, value)
		}
	}
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > stripeTolerance {
		return false
	}
	return slices.ContainsFunc(signatures, func(signature string) bool { return g.signs(signature, stamp+".", body) })
}
