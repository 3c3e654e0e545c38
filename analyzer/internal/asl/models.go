package asl

import (
	"cmp"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/frontend"
	"github.com/flowc-dev/flowc/analyzer/graph"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/modelcall"
)

// modelCalls returns the model call that a Task makes, on Bedrock or over HTTP, or nil if it makes none.
func (m *Machine) modelCalls(s *State, r resource) []graph.ModelCall {
	given := arguments(s.value)
	var body modelcall.Body
	switch {
	case r.service == "http" && m.argument(given, "Method") == "POST":
		return modelcall.InRequest(s.Name, m.argument(given, "ApiEndpoint"), modelcall.BodyOf(given.Get("RequestBody"), m.bodyField))
	case !strings.HasPrefix(r.service, "bedrock"):
		return nil
	case strings.HasPrefix(r.action, "invokeModel"):
		body = modelcall.BodyOf(given.Get("Body"), m.bodyField)
	case strings.HasPrefix(r.action, "converse"):
		body = modelcall.BodyOf(given, m.bodyField)
	case r.action == "invokeAgent" || r.action == "invokeFlow" || r.action == "retrieveAndGenerate":
		return []graph.ModelCall{{Provider: "aws"}} // The service decides how many calls it makes, and with what.
	default:
		return nil
	}
	// The ID may be an ARN, whose region and account do not matter.
	model := m.argument(given, "ModelId")
	call := modelcall.Of(s.Name, "aws", model[strings.LastIndexByte(model, '/')+1:], body)
	if strings.Contains(call.Model, "embed") {
		call = modelcall.AsEmbedding(s.Name, call)
	}
	return []graph.ModelCall{call}
}

// argument returns the text of one of a Task's arguments, with modelcall.Dynamic for what the definition does not say.
func (m *Machine) argument(given document.Value, name string) string {
	_, text := m.bodyField(given.Get(name))
	return cmp.Or(text, modelcall.Dynamic)
}

// bodyField returns a field's name and text. Of an expression it keeps the quoted parts, where a prompt's words are.
func (m *Machine) bodyField(value document.Value) (key, text string) {
	key, isPath := strings.CutSuffix(value.Key(), ".$")
	text = value.Text()
	if value.Kind() != document.Number {
		text = m.deployment.expand(value)
	}
	if isPath || strings.HasPrefix(text, "{%") {
		parts := strings.Split(strings.ReplaceAll(text, `"`, "'"), "'")
		for i := 0; i < len(parts); i += 2 {
			parts[i] = modelcall.Dynamic
		}
		return key, strings.Join(parts, "")
	}
	return key, strings.ReplaceAll(text, "${", modelcall.Dynamic) // a placeholder that the deployment does not fill in
}

// addTokens counts the model calls whose replies are in a history. The event after a Task's success names its state.
func addTokens(r *frontend.Run, events document.Value) {
	outputs := map[string]string{} // by the event's ID
	for _, event := range events.Items() {
		if output := event.Get("taskSucceededEventDetails").Get("output"); output.Exists() {
			outputs[event.Get("id").Text()] = output.Text()
		}
	}
	for _, event := range events.Items() {
		name := event.Get("stateExitedEventDetails").Get("name")
		result, err := document.ParseJSON(outputs[event.Get("previousEventId").Text()])
		if !name.Exists() || err != nil {
			continue
		}
		for _, reply := range []document.Value{result, result.Get("Body"), result.Get("ResponseBody")} {
			if input, output, ok := modelcall.Usage(reply); ok {
				r.Step(name.Text()).Tokens.Add(input, output)
			}
		}
	}
}
