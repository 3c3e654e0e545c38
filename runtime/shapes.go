package runtime

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A shape is a way in which a credential shows itself for what it is, wherever it stands.
type shape struct {
	// signs are texts, of which it holds one. Looking for them is many times faster than matching.
	signs []string
	// pattern's first group is what comes before the credential.
	pattern string
}

var shapes = [...]shape{
	{[]string{"@"}, `(://[^\s/:@"]*:)[^\s/@"]+(@)`},
	{[]string{"@"}, `(://)[^\s/:@"]{16,}(@)`},
	{[]string{"ken=", "KEN=", "ey=", "EY=", "sig=", "ode=", "ret=", "ord=", "ure=", "ial=", "jwt="}, `(?i)([?&](?:[\w.-]*(?:secret|password|signature|credential|jwt|(?:api|access|subscription)[_-]?key)|` +
		`(?:[\w.-]*(?:access|auth|api|id|private|refresh|security|session)[_-]?)?token|key|sig|code)=)[^\s&"\\#]{8,}[^\s&"\\#:,.]`},
	{[]string{"Bearer "}, `(Bearer )[\w.~+/=-]{16,}`},
	{[]string{"eyJ"}, `()\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+`},
	{[]string{"PRIVATE KEY"}, `(-----BEGIN [A-Z ]*PRIVATE KEY-----)[^-]+`},
	{[]string{"k_live_", "k_test_", "whsec_"}, `()\b(?:[sr]k_(?:live|test)|whsec)_\w{16,}`},
	{[]string{"ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "xox", "sk-", "shpat_", "AIza", "ya29."},
		`()\b(?:gh[posur]_|github_pat_|glpat-|xox[a-z]-|sk-|shpat_|AIza|ya29\.)[\w.-]{20,}`},
	{[]string{"hooks.slack.com/", "/api/webhooks/"}, `(hooks\.slack\.com/\w+/|discord\.com/api/webhooks/)[\w/-]{16,}`},
}

var shapePatterns = sync.OnceValue(func() (patterns [len(shapes)]func() *regexp.Regexp) {
	for i, shape := range shapes {
		patterns[i] = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(shape.pattern) })
	}
	return patterns
})

// maskShapes masks what looks like a credential: in an address, after Bearer, or in the format of a well-known issuer.
func maskShapes(text string) string {
	for i, shape := range shapes {
		if slices.ContainsFunc(shape.signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			text = shapePatterns()[i]().ReplaceAllString(text, "${1}"+masked+"${2}")
		}
	}
	return text
}
