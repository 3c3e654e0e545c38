package runtime_test

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/sample"
)

const secret = `p&ss "w/rd"<é>+42`

func TestEverySpellingIsMaskedAndComesBack(t *testing.T) {
	secrets := runtime.NewSecrets(sample.Env("KEY", secret), "KEY")
	quoted, _ := json.Marshal(secret)
	texts := []string{secret, url.QueryEscape(secret), url.PathEscape(secret), string(quoted), `p&ss \"w\/rd\"<é>+42`, `p&ss \"w/rd\"<\u00e9>+42`}
	for _, user := range []string{"", "a:", "bo:", "ann:"} {
		texts = append(texts, base64.StdEncoding.EncodeToString([]byte(user+secret)), base64.URLEncoding.EncodeToString([]byte(user+secret+"!")))
	}
	for _, text := range texts {
		masked, sealed := secrets.Mask(text), secrets.Seal(text)
		if !strings.Contains(masked, "***") || len(masked) > 14 {
			t.Errorf("%s is masked as %s", text, masked)
		}
		back, err := secrets.Unseal(sealed)
		same(t, []any{nil, text, masked}, []any{err, back, runtime.MaskSealed(sealed)})
	}
}

func TestSealingIsReversible(t *testing.T) {
	secrets := runtime.NewSecrets(sample.Env("A", "abcabc", "B", "abcabcabc", "C", "ab"), "A", "B", "C")
	parts := []string{"abc", "ab", " ", "\uFDD0", "A.0", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var text string
		for range random.IntN(9) {
			text += parts[random.IntN(len(parts))]
		}
		sealed := secrets.Seal(text)
		if back, err := secrets.Unseal(sealed); back != text || err != nil || strings.Contains(sealed, "abcabc") {
			t.Fatalf("%q is sealed as %q and comes back as %q, %v", text, sealed, back, err)
		}
	}
}

func TestMaskedJSONStaysJSON(t *testing.T) {
	secrets := runtime.NewSecrets(sample.Env("PIN", "123456", "SHORT", "k", "WORD", "true"), "PIN", "SHORT", "WORD")
	secrets.Learn("token-1")
	same(t, `{"ok":true,"pin":"***","text":"a *** b\n***"}`, string(secrets.MaskJSON([]byte(`{"ok":true,"pin":123456,"text":"a k b\ntoken-1"}`))))
}

func TestUnsealingUsesTodaysValue(t *testing.T) {
	sealed := runtime.NewSecrets(sample.Env("KEY", "old-value"), "KEY").Seal("is old-value")
	text, err := runtime.NewSecrets(sample.Env("KEY", "new-value")).Unseal(sealed)
	same(t, []any{nil, "is new-value"}, []any{err, text})
	if _, err := runtime.NewSecrets(sample.Env()).Unseal(sealed); err == nil {
		t.Error("a secret that is not set came back")
	}
}

func TestAPasswordFromAURLComesBack(t *testing.T) {
	env := sample.Env("DB", "postgres://app:orders@db/shop")
	secrets := runtime.NewSecrets(env, "DB")
	secrets.Learn("orders")
	sealed := secrets.Seal("12 orders")
	later := runtime.NewSecrets(env)
	text, err := later.Unseal(sealed)
	same(t, []any{nil, false, "12 orders", "12 ***"}, []any{err, strings.Contains(sealed, "orders"), text, later.Mask(text)})
}

func TestTokensAreLockedAndComeBack(t *testing.T) {
	state := t.TempDir()
	open := func(env ...string) *runtime.Secrets {
		secrets := runtime.NewSecrets(sample.Env(env...), "WORD")
		secrets.UseState(state)
		return secrets
	}
	for _, reply := range []string{
		`{"data":{"accessToken" :1,"refresh_token": "tok-1234\/5"}}`,
		`{"set-cookie":"sid=tok-1234/5; Path=/"}`,
		`"access_token=tok-1234/5&scope=a"`,
	} {
		first, later := open(), open()
		locked, err := first.Lock(reply)
		back, unsealErr := later.Unseal(locked)
		same(t, []any{nil, nil, false, reply}, []any{err, unsealErr, strings.Contains(locked, "tok-"), back})
		same(t, []string{"?t=***", "?t=***"}, []string{first.Mask("?t=tok-1234%2F5"), later.Mask("?t=tok-1234%2F5")})
		same(t, reply, string(first.MaskJSON([]byte(reply))))
	}
	const page = `{"next_page_token":"page-12345","keyword":"word-12345"}`
	same(t, page, open().Mask(page))

	locked, _ := open("WORD", "admin").Lock(`{"role":"admin"}`)
	back, err := open("WORD", "changed").Unseal(locked)
	same(t, []any{nil, false, `{"role":"admin"}`}, []any{err, strings.Contains(locked, "admin"), back})
}

func TestWhatLooksLikeACredentialIsMasked(t *testing.T) {
	long := strings.Repeat("a1", 12)
	secrets := runtime.NewSecrets(sample.Env())
	secrets.Sent("X-Api-Key", "sent-1234")
	secrets.Sent("Authorization", "Token sent-5678")
	secrets.Sent("X-Request-Id", "request-1234")
	for text, want := range map[string]string{
		"GET https://a.test/b?id=12345678901&access_token=" + long + ": 404": "GET https://a.test/b?id=12345678901&access_token=***: 404",
		"https://a.test/f?X-Amz-Signature=" + long + "&pageToken=" + long:    "https://a.test/f?X-Amz-Signature=***&pageToken=" + long,
		"postgres://app:pw@db/shop https://" + long + "@a.test":              "postgres://app:***@db/shop https://***@a.test",
		`{"value":"ghp_` + long + `","note":"task-` + long + `"}`:            `{"value":"***","note":"task-` + long + `"}`,
		"got eyJ" + long + "." + long + "." + long + " and sk_live_" + long:  "got *** and ***",
		"POST https://hooks.slack.com/services/T1/B1/" + long:                "POST https://hooks.slack.com/services/***",
		"sent-1234, sent-5678 and request-1234":                              "***, *** and request-1234",
		"ann@a.test asks https://a.test/?zip_code=123456789&code=DE":         "ann@a.test asks https://a.test/?zip_code=123456789&code=DE",
	} {
		same(t, want, secrets.Mask(text))
	}
}

func TestWhatWasKeptOpensAfterTheKeyIsSet(t *testing.T) {
	state := t.TempDir()
	before, after := runtime.NewSecrets(sample.Env()), runtime.NewSecrets(sample.Env("FLOWC_STATE_KEY", "new"))
	before.UseState(state)
	after.UseState(state)
	kept, _ := before.Keep(`{"ticket":"gooseberry"}`)
	back, err := after.Unseal(kept)
	same(t, []any{nil, false, `{"ticket":"gooseberry"}`}, []any{err, strings.Contains(kept, "gooseberry"), back})
	kept, _ = after.Keep("later")
	if _, err := before.Unseal(kept); err == nil || !strings.Contains(err.Error(), "another key") {
		t.Errorf("without the key: %v", err)
	}
}
