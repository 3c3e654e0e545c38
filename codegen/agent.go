package codegen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// agent compiles an agent step. The runtime holds the conversation, and calls a function for each use of a tool.
func (r *run) agent(step *model.Step) parts {
	var tools []string
	for _, tool := range step.Agent.Tools {
		tools = append(tools, fmt.Sprintf("{Name: %q, Description: %q, Parameters: %q}", tool.Name, tool.Description, tool.Schema))
	}
	request := append(r.requestFields(step), "Tools: []llm.Tool{"+gotype.Items(tools)+"}")
	agent := r.Temp(step.Name + " agent")
	r.b.line("%s := llm.Agent{%s}", agent, gotype.Items([]string{
		"Step: " + r.id,
		fmt.Sprintf("Turns: %d, ToolCalls: %d, ResultBytes: %d", step.Agent.Turns, step.Agent.ToolCalls, step.Agent.ResultBytes),
		"Request: llm.Request{" + gotype.Items(request) + "}",
		"Ask: func(request llm.Request) (runtime.Reply, error) {\nreturn " + r.askModel() + "\n}",
		"Calls: map[string]llm.ToolFunc{}",
	}))
	for _, tool := range step.Agent.Tools {
		arguments := r.Temp("arguments")
		header := fmt.Sprintf("%s.Calls[%s] = func(%s string) (value.Value, error)", agent, strconv.Quote(tool.Name), arguments)
		r.callTool(tool, arguments, r.b.closure(header, "value.Null(), ", "}"))
	}
	r.f.directive(r.b, step.Span)
	outcome := r.result(step.Name+" outcome", "llm.Outcome", agent+".Run(s)")
	given := r.reply(step, outcome+".Reply")
	given[model.Messages] = known(&value{code: outcome + ".Messages", t: types.AnyList, level: r.item.level()})
	return given
}

// askModel returns the call that makes one turn, for the variable "request".
func (r *run) askModel() string {
	if r.f.mocked {
		const request = "mock.Request{Fields: request.Shown(), Quote: mock.QuoterOf(llm.Turn, request)}"
		return fmt.Sprintf("request.Scripted(%s.Do(s, %s, %s))", r.f.perform("mock.Model"), r.id, request)
	}
	return fmt.Sprintf("%s.Do(s, %s, request)", r.f.perform("llm.Turn"), r.id)
}

// callTool compiles the body of an llm.ToolFunc. The tool's steps are compiled as any others are.
func (r *run) callTool(tool *model.Tool, arguments string, body *block) {
	f, t := r.f, tool.Arguments.Type
	item := r.item.under(newScope(body, r.item.level(), nil).root)
	item.decidedBy = nil // If a dry run leaves out what led here, it leaves out the whole agent.

	decoding := f.stepSite(tool.Step, item, item.placeholder)
	r.Types.Type(t, tool.Name+" arguments")
	decode := fmt.Sprintf("value.Decode(%s, %s)", arguments, r.Types.Decoder(t))
	f.currentRows[tool.Arguments] = currentRow{item: decoding.keepOr(tool.Name+" arguments", decode, t, body.fail("llm.BadArguments(err)"))}

	if tool.Approval != nil {
		asking := f.begin(tool.Approval, item)
		approved, _ := asking.approve(tool.Approval)
		asking.b.when(negate(approved)).line("%s", body.fail("llm.ErrRejected"))
		asking.end()
	}

	done := f.oneForOne(tool.Step, item)
	end := done.guard.enter()
	ifWithheld := end.placeholder()
	s := f.stepSite(tool.Step, done, end)
	defer s.Show(goexpr.InData)()
	result := s.Value(outputOf(tool.Step))
	if len(*s.reads) > 0 {
		ifWithheld.when(withheld(*s.reads)).line("%s", body.fail("llm.ErrWithheld"))
	}
	end.line("return %s, nil", result)
}

// isAgentLimit reports whether a field is one of an agent's limits. They are no part of a request, so a run that has
// passed one can be resumed under a higher one, and keeps its conversation.
func isAgentLimit(step *model.Step, name string) bool {
	return step.Agent != nil && slices.Contains([]string{"turns", "tool_calls", "result_bytes"}, name)
}
