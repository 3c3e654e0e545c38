package wdl

import (
	"cmp"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/modelcall"
)

// azureOpenAI is the provider whose prices apply to agents and to the Azure OpenAI connectors.
const azureOpenAI = "azure"

// modelCalls returns the model call that an action makes, over HTTP or through an OpenAI connector, or nil.
func (w *workflow) modelCalls(a *action) []graph.ModelCall {
	if a.kind == "Http" && strings.EqualFold(w.text(get(a.inputs, "method")), "post") {
		return modelcall.InRequest(a.name, w.text(get(a.inputs, "uri")), w.requestBody(get(a.inputs, "body")))
	}
	if !strings.Contains(w.connector(a), "openai") {
		return nil
	}
	arguments := cmp.Or(get(a.inputs, "parameters"), get(a.inputs, "body"))
	path := w.text(get(a.inputs, "path"))
	_, deployed, _ := strings.Cut(path, "/deployments/")
	deployed, _, _ = strings.Cut(deployed, "/")
	model := cmp.Or(get(arguments, "deploymentId"), get(arguments, "deployment-id"), get(arguments, "model"), get(arguments, "body/model"))
	call := modelcall.Of(a.name, azureOpenAI, cmp.Or(w.text(model), deployed), w.requestBody(arguments))
	if strings.Contains(strings.ToLower(a.operation()+path), "embed") {
		call = modelcall.AsEmbedding(a.name, call)
	}
	return []graph.ModelCall{call}
}

// agent makes a loop of an Agent action, which asks its model once in each turn.
func (w *workflow) agent(a *action) {
	arguments, turns := get(a.inputs, "parameters"), w.passes(a, 0)
	settings := get(arguments, "agentModelSettings")
	model := w.text(cmp.Or(get(settings, "deploymentModelProperties", "name"), get(arguments, "modelId"), get(arguments, "deploymentId")))
	call := modelcall.Of(a.name, azureOpenAI, model, w.requestBody(arguments))
	if limit := w.number(get(settings, "agentChatCompletionSettings", "maxTokens")); !limit.assumed {
		call.MaxOutputTokens = limit.value
	}
	node := a.node
	node.Repeat, node.Incidental = &graph.Repeat{Kind: graph.Conditional, Span: node.Span, Passes: turns}, true
	node.Requests, node.Models, node.Service, node.Unit = turns, []graph.ModelCall{call}, "Azure OpenAI", "model call"
}

// requestBody reads a body that is an object, or a string of JSON.
func (w *workflow) requestBody(value document.Value) modelcall.Body {
	return modelcall.BodyOf(value, func(field document.Value) (key, text string) {
		// Power Automate flattens a body into parameters such as "body/max_tokens".
		return field.Key()[strings.LastIndexByte(field.Key(), '/')+1:], w.text(field)
	})
}
