// Package modelcall recognises an HTTP request that calls a language model, for the front end of any format.
package modelcall

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/amount"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/runtime/shared/modelprice"
)

// Dynamic stands in a URL or a body for each part that is only known at run time.
const Dynamic = "{}"

// outputLimits are the fields in which the providers' APIs take a limit on the answer's tokens.
var outputLimits = []string{
	"max_completion_tokens", "max_tokens", "max_output_tokens", "max_tokens_to_sample", "max_gen_len",
	"generationconfig.maxoutputtokens", "generation_config.max_output_tokens",
	"inferenceconfig.maxtokens", "inferenceconfig.max_new_tokens", "textgenerationconfig.maxtokencount",
}

// answerCounts are the fields in which they take the number of answers to give.
var answerCounts = [2]string{"n", "generationconfig.candidatecount"}

// InRequest returns the model call that a POST of body to address makes, or nil if it makes none. step is the name of
// the step. A request is a model call if it names a model at a provider's host, or if its path is that of a chat API.
func InRequest(step, address string, body Body) []graph.ModelCall {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "?")
	address = strings.TrimSuffix(address, "/")
	model, inPath := modelInPath(address)
	named, inBody := body.fields["model"]
	isChat := strings.HasSuffix(address, "/chat/completions")
	if !inPath && !inBody && !isChat || isFree(address) {
		return nil
	}
	provider := modelprice.ProviderAt(address)
	if provider == "" && !isChat || provider == "google" && !isGemini(address) {
		return nil
	}
	if provider == "" {
		provider = Host(address)
	}
	call := Of(step, provider, cmp.Or(model, named), body)
	if strings.Contains(strings.ToLower(address[strings.LastIndexByte(address, '/')+1:]), "embed") {
		call = AsEmbedding(step, call)
	}
	return []graph.ModelCall{call}
}

// Of returns the call of a model with a body in the form of the provider's API.
func Of(step, provider, model string, body Body) graph.ModelCall {
	call := graph.ModelCall{Provider: provider, PromptBytes: body.textBytes}
	if !strings.Contains(model, Dynamic) {
		call.Model = strings.TrimSpace(model)
	}
	for _, field := range outputLimits {
		if limit, err := strconv.ParseInt(body.fields[field], 10, 64); err == nil {
			call.MaxOutputTokens = max(call.MaxOutputTokens, limit)
		}
	}
	call.Calls = Answers(step, cmp.Or(body.fields[answerCounts[0]], body.fields[answerCounts[1]]))
	return call
}

// Answers returns [graph.ModelCall.Calls] for a request that asks for count answers, where count is a field's text.
// The prompt is billed once for all of them, so counting each as a call errs on the high side.
func Answers(step, count string) amount.Amount {
	switch n, err := strconv.ParseInt(count, 10, 64); {
	case count == "":
		return amount.Zero
	case err == nil:
		return amount.Exactly(n)
	}
	return amount.Of(amount.Size{Name: "answers of " + step, Min: amount.N(1), Max: amount.Unbounded, Guess: 1})
}

// AsEmbedding returns call as a request for embeddings. The model's window limits each text, and not their number.
func AsEmbedding(step string, call graph.ModelCall) graph.ModelCall {
	call.Embedding = true
	call.Calls = amount.Of(amount.Size{Name: "texts of " + step, Min: amount.N(1), Max: amount.Unbounded, Guess: 1})
	return call
}

// Host returns the host of a server that the table of prices does not know, to stand as its provider.
func Host(address string) string {
	if parsed, err := url.Parse(address); err == nil && parsed.Host != "" {
		return parsed.Hostname()
	}
	return "an unknown server"
}

// WrittenHost returns what stands for the host in an address that need not be valid, since it may hold expressions.
// It returns "" for an address with no scheme.
func WrittenHost(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	host, _, _ := strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], ":")
	return host
}

// modelInPath returns the model that the URL names, as those of Gemini, Azure OpenAI and Bedrock do.
func modelInPath(address string) (string, bool) {
	if _, rest, ok := strings.Cut(address, "/models/"); ok {
		model, _, isCall := strings.Cut(rest, ":")
		if isCall {
			return model, true
		}
	}
	for _, before := range []string{"/openai/deployments/", ".amazonaws.com/model/"} {
		if _, rest, ok := strings.Cut(address, before); ok {
			model, _, _ := strings.Cut(rest, "/")
			decoded, _ := url.PathUnescape(model)
			return decoded, true
		}
	}
	return "", false
}

// isFree reports whether the request names a model without running it.
func isFree(address string) bool {
	parts := []string{"/assistants", "/fine_tuning/", "/count_tokens", ":countTokens", "/input_tokens", "/tokenize"}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(address, part) })
}

// isGemini tells Google's model APIs from its others, which are under the same domain.
func isGemini(address string) bool {
	return strings.Contains(address, "generativelanguage.googleapis.com") || strings.Contains(address, "aiplatform.googleapis.com")
}
