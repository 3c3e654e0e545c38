package llm

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/runtime"
	"github.com/flowc-dev/flowc/runtime/internal/rest"
	"github.com/flowc-dev/flowc/runtime/value"
)

// An Agent is one run of an agent step. It keeps no state of its own in the journal: each turn and each tool call is
// an ordinary effect, so a resumed run gets the same replies and builds the same conversation again.
type Agent struct {
	Step                          runtime.StepID
	Turns, ToolCalls, ResultBytes int64
	// Request is that of the first turn.
	Request Request
	// Ask makes a turn, and gives what [Turn] does.
	Ask func(Request) (runtime.Reply, error)
	// Calls holds the function of each of the request's tools, by name.
	Calls map[string]ToolFunc
}

// A Tool is what a model is told of something that it may call.
type Tool struct {
	Name, Description string
	// Parameters is the JSON Schema of the object of arguments.
	Parameters string
}

// A ToolFunc runs a tool, given the JSON object of its arguments.
type ToolFunc func(arguments string) (value.Value, error)

// A notRun says why a tool was not run. It is for the model to read, and is no failure of the workflow.
type notRun string

func (n notRun) Error() string { return string(n) }

// What a ToolFunc returns if it has not run its tool.
const (
	ErrRejected = notRun("Error: a person did not approve this call, so it was not made.")
	ErrWithheld = notRun("This is a dry run, so the call was not made. Go on as if it had succeeded.")
)

// BadArguments is what a ToolFunc returns for arguments that do not fit their types.
func BadArguments(err error) error {
	return notRun("Error: the call was not made, because its arguments are wrong: " + err.Error())
}

// An Outcome is what an agent gives.
type Outcome struct {
	// Reply holds the answer, and the usage of all the turns.
	Reply runtime.Reply
	// Messages is the whole conversation, without the system message.
	Messages []value.Value
}

// Run holds the conversation until the model answers. The step has begun, which has paid for the first turn.
func (a Agent) Run(s *runtime.Scope) (Outcome, error) {
	outcome, err := a.converse(s)
	return outcome, s.Fail(a.Step, err)
}

func (a Agent) converse(s *runtime.Scope) (Outcome, error) {
	request := a.Request
	if err := checkHistory(request.History); err != nil {
		return Outcome{}, err
	}
	request.History = withoutOrphans(request.History)
	var usage runtime.Usage
	for turn, made := int64(1), int64(0); ; turn++ {
		reply, err := a.Ask(request)
		if err != nil {
			return Outcome{}, err
		}
		if reply.Usage != nil {
			usage.Add(*reply.Usage)
		}
		message, err := value.Parse(string(reply.Body))
		if err != nil {
			return Outcome{}, err
		}
		request.Exchange = append(request.Exchange, message)
		calls := message.Field("tool_calls").Entries()
		if len(calls) == 0 {
			if usage.Calls < turn { // A sum that leaves out some of the turns would mislead.
				usage.Calls = 0
			}
			answer, err := request.answerIn(message)
			return Outcome{runtime.Reply{Body: value.AppendValue(nil, answer), Usage: &usage}, request.conversation()}, err
		}
		if turn == a.Turns { // No turn is left to read the results, so these calls are not made.
			return Outcome{}, overrun("the model has not answered within turns: %d", a.Turns)
		}
		for _, call := range calls {
			if made == a.ToolCalls {
				return Outcome{}, overrun("the model asks for more than tool_calls: %d", a.ToolCalls)
			}
			made++
			result, err := a.use(s, call.Field("function"))
			if err != nil {
				return Outcome{}, err
			}
			content := cut(s.Run().Secrets.Mask(result), a.ResultBytes)
			request.Exchange = append(request.Exchange,
				value.Object(rest.Text("role", "tool"), rest.Field("tool_call_id", call.Field("id")), rest.Text("content", content)))
		}
		if err := s.ChargeAgain(a.Step); err != nil {
			return Outcome{}, err
		}
	}
}

func overrun(format string, limit int64) error {
	return runtime.WithRemedy(fmt.Errorf(format, limit), runtime.Edit)
}

// use makes one of the model's calls, and returns what to tell the model. An error stops the agent.
func (a Agent) use(s *runtime.Scope, function value.Value) (string, error) {
	name, arguments := function.Field("name").Text(), function.Field("arguments").Text()
	i := slices.IndexFunc(a.Request.Tools, func(tool Tool) bool { return tool.Name == name })
	if i < 0 {
		return fmt.Sprintf("Error: there is no tool called %q. The tools are: %s.", name, strings.Join(slices.Sorted(maps.Keys(a.Calls)), ", ")), nil
	}
	arguments, err := a.Request.Tools[i].checked(arguments)
	if err != nil {
		return BadArguments(err).Error(), nil
	}
	var result string
	failure, err := s.CallTool(a.Step, func() error {
		given, err := a.Calls[name](arguments)
		if reason, ok := errors.AsType[notRun](err); ok {
			result = string(reason)
			return nil
		}
		result = given.Text()
		if given.IsNull() || result == "" { // Some servers refuse an empty message.
			result = given.String()
		}
		return err
	})
	if failure != nil {
		result = "Error: " + failure.Message
	}
	return result, err
}

// checked returns the arguments, with only the last of any repeated name. It fails unless they are an object of the
// tool's parameters: a misspelt name must not pass for an optional parameter that has been left out.
func (t Tool) checked(arguments string) (string, error) {
	given, err := value.Parse(arguments)
	if err != nil || given.Kind() != value.KindObject {
		return "", errors.New("they are not a JSON object")
	}
	parameters := t.schema().Field("properties")
	for _, argument := range given.Members() {
		schema, declared := parameters.Lookup(argument.Key)
		if !declared {
			return "", fmt.Errorf("%s has no parameter %q", t.Name, argument.Key)
		}
		if err := checkFields(argument.Value, schema); err != nil {
			return "", value.InField(argument.Key, err)
		}
	}
	return given.String(), nil
}

// checkFields fails if an object has a field that its schema does not declare. A declared object keeps such fields, so
// the model could otherwise add whatever it likes to a request's body. An object with no declared fields takes any.
func checkFields(v, schema value.Value) error {
	for i, entry := range v.Entries() {
		if err := checkFields(entry, schema.Field("items")); err != nil {
			return value.InEntry(i, err)
		}
	}
	fields := schema.Field("properties")
	if len(fields.Members()) == 0 {
		return nil
	}
	for _, member := range v.Members() {
		field, declared := fields.Lookup(member.Key)
		if !declared {
			return value.Errorf("it has no field %q", member.Key)
		}
		if err := checkFields(member.Value, field); err != nil {
			return value.InField(member.Key, err)
		}
	}
	return nil
}

func (t Tool) schema() value.Value {
	schema, _ := value.Parse(t.Parameters) // flowc wrote it
	return schema
}

// cut returns text in at most limit bytes. The model is told of a cut, so that it does not take a part for the whole.
func cut(text string, limit int64) string {
	if int64(len(text)) <= limit {
		return text
	}
	note := fmt.Sprintf("\n[cut here: the whole result has %d bytes]", len(text))
	return strings.ToValidUTF8(text[:max(int(limit)-len(note), 0)], "") + note
}

// checkHistory fails unless the history is messages of a conversation. It may come from anywhere, so it may not hold a
// system message, which would override the step's instructions, nor an image, whose tokens its size does not bound.
func checkHistory(history value.Value) error {
	for i, message := range history.Entries() {
		var err error
		switch content := message.Field("content"); {
		case !slices.Contains([]string{"user", "assistant", "tool"}, message.Field("role").Text()):
			err = value.Errorf(`a message needs the role "user", "assistant" or "tool"`)
		case content.Kind() != value.KindString && (!content.IsNull() || message.Field("tool_calls").IsNull()):
			err = value.Errorf("a message's content must be text")
		}
		if err != nil {
			return value.InField("history", value.InEntry(i, err))
		}
	}
	return nil
}

// withoutOrphans drops the results of tools at the start of a history. Keeping only the last messages can cut a result
// off from its call, and a server refuses such a conversation.
func withoutOrphans(history value.Value) value.Value {
	messages := history.Entries()
	for len(messages) > 0 && messages[0].Field("role").Text() == "tool" {
		messages = messages[1:]
		history = value.List(messages)
	}
	return history
}
