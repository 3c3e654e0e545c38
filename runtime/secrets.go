package runtime

import (
	"crypto/cipher"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf16"
	"unicode/utf8"
)

// Secrets reads the environment, and keeps the secrets in it out of everything that is shown or stored. It is safe for
// concurrent use.
//
// Each secret is expanded into patterns: its text, and its URL, JSON and base64 encodings. A text is searched for
// those, for tokens (credentials found in replies, such as an access_token), and for echoes (parts of a secret, or a
// secret in some other escaping; see echo.go). The methods differ in what replaces a match. With the secret
// API_KEY=s3cr3t/k3y, and § for sealMark:
//
//	text      ?key=s3cr3t%2Fk3y {"access_token":"a1b2c3d4e5"}
//	Mask      ?key=*** {"access_token":"***"}                   for people; cannot be undone
//	Seal      ?key=§API_KEY.1§ {"access_token":"a1b2c3d4e5"}    names the variable and the encoding
//	Lock      ?key=§API_KEY.1§ {"access_token":"§!CIPHER§"}     also encrypts what has no name
//	Conceal   §*CIPHER                                          encrypts the whole text
//
// Keep is Lock followed by Conceal. Unseal undoes all but Mask, using the secrets' current values, so that a run can be
// resumed after a secret has been rotated.
type Secrets struct {
	// Warn, if not nil, is told once for each secret that is masked in a run's data, and of a key that is lost.
	Warn func(message string)
	// Unlocked, if not nil, is given each token or part of a secret that Unseal decrypts.
	Unlocked func(piece string)

	lookup   func(name string) (string, bool)
	stateDir string
	// cipher is nil if there is no state folder. fallbackCipher, if set, is tried on text that cipher cannot decrypt.
	cipher, fallbackCipher func() (cipher.AEAD, error)

	mutex       sync.Mutex
	named       sync.Map // name to value
	learned     sync.Map // value to nothing
	warned      sync.Map // name to nothing
	recent      []string // see keptTokens
	patterns    atomic.Pointer[[]pattern]
	echoTargets atomic.Pointer[[]echoTarget]
	// derived has the hash of each text that was made of a secret, and the length of that secret.
	derived map[uint64]int
}

// A pattern is one text to search for: a secret in one of its encodings.
type pattern struct {
	text string
	name string // of the variable, or a place in one; empty for any other secret
	form int    // the encoding; see encodeSecret
	// isCommon says that the secret is a short word or number, which ordinary data may contain by chance.
	isCommon bool
	// isEcho says that the text is only a part of the secret, or is escaped in a way that encodeSecret does not
	// produce.
	isEcho bool
	// isToken says that the text came from the workflow's own data. It is hidden in the log and the journal, but not in
	// outputs and files.
	isToken bool
	recent  string // the entry of Secrets.recent that it encodes, if any
}

func (s pattern) seal() string { return sealMark + s.name + "." + strconv.Itoa(s.form) + sealMark }

// NewSecrets returns the secrets of an environment, such as os.LookupEnv, with the given names already known.
func NewSecrets(lookup func(name string) (string, bool), names ...string) *Secrets {
	secrets := &Secrets{lookup: lookup, derived: map[uint64]int{}}
	secrets.patterns.Store(new([]pattern))
	secrets.echoTargets.Store(new([]echoTarget))
	for _, name := range names {
		secrets.Get(name)
	}
	return secrets
}

// Fork returns secrets for one run, which start with the key and the environment's secrets that s has prepared. s must
// not have learned any others.
func (s *Secrets) Fork() *Secrets {
	fork := &Secrets{Warn: s.Warn, lookup: s.lookup, stateDir: s.stateDir, cipher: s.cipher, fallbackCipher: s.fallbackCipher, derived: map[uint64]int{}}
	fork.patterns.Store(s.patterns.Load())
	fork.echoTargets.Store(s.echoTargets.Load())
	for name, value := range s.named.Range {
		fork.named.Store(name, value)
	}
	return fork
}

// None reports whether no secret or token is known, so that there is nothing to mask.
func (s *Secrets) None() bool { return len(*s.patterns.Load()) == 0 }

// Setting returns an environment variable that is not secret, or "".
func (s *Secrets) Setting(name string) string {
	value, _ := s.lookup(name)
	return value
}

// Get returns an environment variable, or "", and masks it from now on.
func (s *Secrets) Get(name string) string {
	if value, ok := s.named.Load(name); ok {
		return value.(string)
	}
	value := s.Setting(name)
	s.add(name, value)
	s.named.Store(name, value)
	return value
}

// Learn masks from now on a secret that is not in the environment, such as an access token or the password in a URL.
func (s *Secrets) Learn(value string) {
	if _, ok := s.learned.Load(value); !ok {
		s.add(s.locate(value), value)
		s.learned.Store(value, nil)
	}
}

// locate returns "NAME[from:to]" if value is part of a secret from the environment, or else "".
func (s *Secrets) locate(value string) (place string) {
	s.named.Range(func(name, whole any) bool {
		if at := strings.Index(whole.(string), value); at >= 0 {
			place = fmt.Sprintf("%s[%d:%d]", name, at, at+len(value))
		}
		return place == ""
	})
	return place
}

// lookUp returns the secret that a name or a place from locate stands for, or "". It is masked from now on.
func (s *Secrets) lookUp(place string) string {
	name, part, isPart := strings.Cut(place, "[")
	value := s.Get(name)
	if !isPart {
		return value
	}
	var from, to int
	if _, err := fmt.Sscanf(part, "%d:%d]", &from, &to); err != nil || from < 0 || from > to || to > len(value) {
		return ""
	}
	s.Learn(value[from:to])
	return value[from:to]
}

func (s *Secrets) add(name, value string) {
	s.watchEchoes(value, name, false)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.patterns.Store(withPatterns(slices.Clone(*s.patterns.Load()), value, forms, pattern{name: name}))
}

// withPatterns adds a pattern for each of the first count encodings of a secret, with its other fields copied from
// like. It sorts the result longest first.
func withPatterns(all []pattern, value string, count int, like pattern) *[]pattern {
	like.isCommon = isCommon(value)
	for like.form = range count {
		like.text = encodeSecret(value, like.form)
		// A word in another case is more likely to be data.
		if like.text == "" || like.form >= firstBase64Form && len(like.text) < shortSecret || like.form >= upperForm && like.isCommon {
			continue
		}
		switch at := slices.IndexFunc(all, func(known pattern) bool { return known.text == like.text }); {
		case at < 0:
			all = append(all, like)
		case all[at].name == "" && like.recent == "":
			all[at] = like
		}
	}
	slices.SortStableFunc(all, func(a, b pattern) int { return len(b.text) - len(a.text) })
	return &all
}

// The journal refers to forms by number, so new ones go at the end.
const (
	firstBase64Form = 9
	asciiForm       = firstBase64Form + 6
	upperForm       = asciiForm + 1
	lowerForm       = upperForm + 1
	nestedURLForm   = lowerForm + 1
	forms           = nestedURLForm + 1
)

// encodeSecret returns a secret in one of the forms in which a request or a reply may hold it.
func encodeSecret(value string, form int) string {
	switch form {
	case 0:
		return value
	case 1:
		return url.QueryEscape(value)
	case 2:
		return url.PathEscape(value)
	case 3:
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	case 4:
		return escapeJSON(value, false)
	case 5:
		return escapeJSON(value, true)
	case 6:
		return strings.ReplaceAll(escapeJSON(value, false), "/", `\/`)
	case 7:
		return escapeJSON(escapeJSON(value, false), false)
	case 8:
		return strings.TrimSpace(value)
	case upperForm:
		return strings.ToUpper(value)
	case lowerForm:
		return strings.ToLower(value)
	case nestedURLForm:
		return url.QueryEscape(encodeSecret(value, 3))
	case asciiForm:
		return escapeNonASCII(escapeJSON(value, false))
	}
	encoding := base64.RawStdEncoding
	form -= firstBase64Form
	if form >= 3 {
		encoding = base64.RawURLEncoding
	}
	// Base64 encodes three bytes at a time, so inside a longer text a secret has one of three alignments. Only the
	// digits that do not depend on the neighbouring bytes are returned.
	offset := form % 3
	digits := encoding.EncodeToString(append(make([]byte, offset), value...))
	start, end := (offset*8+5)/6, (offset+len(value))*8/6
	return digits[min(start, end):end]
}

func escapeJSON(text string, html bool) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(html)
	_ = encoder.Encode(text) // a string always encodes
	return quoted.String()[1 : quoted.Len()-2]
}

func escapeNonASCII(text string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

func unescapeJSON(quoted []byte) string {
	var text string
	if json.Unmarshal(quoted, &text) != nil {
		return string(quoted)
	}
	return text
}
