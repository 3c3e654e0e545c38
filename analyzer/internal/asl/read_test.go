package asl_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/internal/asl"
	"github.com/flowc-dev/flowc/analyzer/rules"
	"github.com/flowc-dev/flowc/grammar/source"
)

// faulty has one finding, at the path.
const faulty = `{"Comment": "é \"😀\"", "StartAt": "Send",
 "States": {"Send": {"Type": "Task", "Resource": "${Worker}",
   "Parameters": {"id": "$.id"}, "End": true}}}`

func template(properties string) string {
	return "Resources:\n  Machine:\n    Type: AWS::StepFunctions::StateMachine\n    Properties:\n      " + properties
}

func indented(text string) string {
	return "\n          " + strings.ReplaceAll(text, "\n", "\n          ")
}

func forms() map[string]string {
	before, after, _ := strings.Cut(faulty, "${Worker}")
	return map[string]string{
		"plain.json":     faulty,
		"windows.json":   "\ufeff" + strings.ReplaceAll(faulty, "\n", "\r\n"),
		"bare.asl":       strings.Replace(faulty, `"End"`, `"TimeoutSeconds": ${t}, "HeartbeatSeconds": ${Beat}, "End"`, 1),
		"large.json":     strings.Replace(faulty, `{"id"`, `{"notes": [`+strings.Repeat(`{"a": "]"},`, 20_000)+`1], "id"`, 1),
		"described.json": `{"name": "a", "type": "STANDARD", "definition": ` + strconv.Quote(faulty) + `}`,
		"list.json":      `[{"name": "a", "definition": ` + strings.Replace(strconv.Quote(faulty), "é", `\u00e9\ud83d\ude00`, 1) + `}]`,
		"spaces.json":    `{"definition": ` + strings.Replace(strconv.Quote(faulty), "é", `\u00a0\u0020\u2028`, 1) + `}`,
		"spaces.yaml":    template("DefinitionString: " + strings.Replace(strconv.Quote(faulty), "é", "\\_\\x20\\\n          \\ ", 1)),
		"object.yaml":    template("Definition:" + indented(strings.Replace(faulty, `"${Worker}"`, "!GetAtt Worker.Arn", 1))),
		"block.yaml":     template("DefinitionString: !Sub |" + indented(faulty)),
		"folded.yaml":    template("DefinitionString:\n        Fn::Sub:\n        - >-" + indented(faulty) + "\n        - {Worker: !Ref Other}"),
		"quoted.yaml":    template("DefinitionString: '" + strings.ReplaceAll(strings.Replace(faulty, "é", "it''s", 1), "\n", "\n        ") + "'"),
		"built.template": template("Name: %NAME%\n      DefinitionString: |" + indented(faulty)),
		"each.yaml": "Resources:\n  Fn::ForEach::Stages:\n  - Stage\n  - [a, b]\n  - M${Stage}:\n      Type: AWS::StepFunctions::StateMachine\n" +
			"      Properties:\n        Definition:" + indented(faulty),
		"serverless.yml": "stepFunctions:\n  stateMachines:\n    a:\n      definition:" + indented(faulty),
		"cdk.template.json": `{"Resources": {"M": {"Type": "AWS::StepFunctions::StateMachine", "Properties": {"DefinitionString": {"Fn::Join": ["", [` +
			strconv.Quote(before) + `, {"Fn::GetAtt": ["Worker", "Arn"]}, ` + strconv.Quote(after) + `]]}}}}}`,
	}
}

func TestEveryFormPointsIntoItsOwnFile(t *testing.T) {
	for path, text := range forms() {
		result := folder{path: text}.Load(t, path)
		if got := findings(result); got != "literal-path at Send" {
			t.Errorf("%s: got %q", path, got)
			continue
		}
		written := func(span source.Span) string { return strings.ReplaceAll(result.File.Slice(span), `\`, "") }
		if at, state := written(result.Findings[0].Span), written(result.Workflows[0].Native.(*asl.Workflow).States[0].Span); at != `"$.id"` || state != `"Send"` {
			t.Errorf("%s: the finding is at %s, and the state at %s", path, at, state)
		}
	}
}

func starts(arn, fields string) string {
	return machine("Start: {Type: Task, Resource: 'arn:aws:states:::states:startExecution.sync:2', Parameters: {" + arn + "}, " + fields + end + "}")
}

func TestSAMProject(t *testing.T) {
	files := folder{
		"template.yaml": `
Resources:
  Parent:
    Type: AWS::Serverless::StateMachine
    Properties:
      DefinitionUri: machines/parent.asl.yaml
      DefinitionSubstitutions: {ChildArn: !Ref Child}
      Events: {Hourly: {Type: Schedule, Properties: {Schedule: rate(1 hour)}}}
  Child:
    Type: AWS::Serverless::StateMachine
    Properties: {Definition: ` + machine(task("A", "Next: Done"), done) + `}
  Quick:
    Type: AWS::Serverless::StateMachine
    Properties: {Type: EXPRESS, Definition: ` + poller() + `}
  Lost:
    Type: AWS::Serverless::StateMachine
    Properties: {DefinitionUri: lost.json}
  Built:
    Type: AWS::Serverless::StateMachine
    Properties: {DefinitionUri: build/machine.json}`,
		"Lost.json":                "{}",
		"machines/parent.asl.yaml": starts("StateMachineArn: '${ChildArn}'", "Retry: [{ErrorEquals: [Busy], MaxAttempts: 1}], "),
	}
	all := files.Load(t, "template.yaml")
	if got := findings(all); got != "unknown-name at " || len(all.Workflows) != 3 {
		t.Fatalf("got %q in %d workflows", got, len(all.Workflows))
	}
	for _, parent := range []*analyzer.Workflow{all.Workflows[0], files.Load(t, "machines/parent.asl.yaml").Workflows[0]} {
		got := fmt.Sprintf("%s %s %s %v", parent.Graph.Name, runs(parent, "Start.A"), runs(parent, "total"), parent.Graph.Triggers[0].RunsPerMonth)
		if want := "Parent 1..2 3..6 730.5"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if quick := all.Workflows[2]; runs(quick, "total") != "0" || runs(quick, "Check") != "1..10" {
		t.Errorf("an Express poller makes %s transitions and %s checks", runs(quick, "total"), runs(quick, "Check"))
	}
}

func TestNestedMachines(t *testing.T) {
	const arn = "StateMachineArn: 'arn:aws:states:us-east-1:123456789012:stateMachine:"
	for target, want := range map[string]string{
		arn + "child'":                          "2",
		arn + "child:live'":                     "2",
		arn + "missing'":                        "1..unbounded",
		arn + "main'":                           "1..unbounded",
		"StateMachineArn.$: $$.StateMachine.Id": "1..unbounded",
	} {
		result := folder{"main.yaml": starts(target, ""), "child.asl.yaml": machine(done)}.Load(t, "main.yaml")
		if got := runs(result.Workflows[0], "total"); got != want {
			t.Errorf("%s: got %s, want %s", target, got, want)
		}
	}
}

func TestSchedules(t *testing.T) {
	for expression, want := range map[string]float64{
		"rate(5 minutes)": 8766, "rate(1 day)": 30, "cron(0 9 * * ? *)": 30, "cron(0 9 ? * MON-FRI *)": 22, "cron(0 9 ? * 1-7 *)": 30,
		"cron(0/30 * ? * 7 *)": 209, "cron(0 9 L * ? *)": 1, "cron(0 9 ? * 3#2 *)": 1, "cron(0 9 1 1 ? 2030)": 0, "rate(often)": 0,
		"rate(1 day)', State: 'DISABLED": 0,
	} {
		text := template("Definition: "+machine(done)) +
			"\n  Rule: {Type: 'AWS::Events::Rule', Properties: {Targets: [{Arn: !GetAtt Machine.Arn}], ScheduleExpression: '" + expression + "'}}"
		got := 0.0
		for _, trigger := range analyze(t, text).Workflows[0].Graph.Triggers {
			got += math.Round(trigger.RunsPerMonth)
		}
		if got != want {
			t.Errorf("%s: got %v runs a month, want %v", expression, got, want)
		}
	}
}

func TestBrokenText(t *testing.T) {
	for path, text := range map[string]string{
		"cut.json":    faulty[:len(faulty)-30],
		"inside.yaml": template("DefinitionString: |" + indented(strings.Replace(faulty, `"$.id"}`, `"$.id"]`, 1))),
	} {
		result := folder{path: text}.Load(t, path)
		if got := findings(result); got != "syntax at " {
			t.Fatalf("%s: got %q", path, got)
		}
		if line := result.File.Slice(result.File.Line(result.File.LineOf(result.Findings[0].Span.Start))); !strings.Contains(line, "Parameters") {
			t.Errorf("%s: the fault is put in the line %q", path, line)
		}
	}
}

func TestOtherDocumentsAreNoMachines(t *testing.T) {
	for _, text := range []string{`{"States": {"Ohio": {}}}`, `{"StartAt": "9:00"}`, `{"definition": "a word"}`, template("DefinitionS3Location: {Bucket: a}")} {
		if _, err := (&analyzer.Workspace{Files: folder{"a.yaml": text}}).Load("a.yaml"); !errors.Is(err, analyzer.ErrNotWorkflow) {
			t.Errorf("%s: got %v, want ErrNotWorkflow", text, err)
		}
	}
}

// tangle returns a machine in which each state leads to the next, the one before and the first.
func tangle(size int) string {
	states := make([]string, size)
	for i := range states {
		states[i] = fmt.Sprintf(`"S%d": {"Type": "Choice", "Choices": [{"Variable": "$.n", "NumericLessThan": %d, "Next": "S%d"}, {"Next": "S0"}], "Default": "S%d"}`,
			i, i, max(i-1, 0), i+1)
	}
	return fmt.Sprintf(`{"StartAt": "S0", "States": {%s, "S%d": {"Type": "Succeed"}}}`, strings.Join(states, ",\n"), size)
}

func TestDefinitionIsReadAsItIsDeployed(t *testing.T) {
	const withComma = `{"StartAt": "Done", "States": {"Done": {"Type": "Succeed",},}}`
	files := folder{
		"template.yaml":       `Resources: {Main: {Type: "AWS::Serverless::StateMachine", Properties: {DefinitionUri: 'machines\named.json'}}}`,
		"machines/named.json": withComma,
		"machines/loose.json": withComma,
	}
	for path, want := range map[string]string{"template.yaml": "", "machines/named.json": "", "machines/loose.json": "syntax at "} {
		if result := files.Load(t, path); findings(result) != want || want == "" && len(result.Workflows) != 1 {
			t.Errorf("%s: got %q in %d workflows, want %q", path, findings(result), len(result.Workflows), want)
		}
	}
}

// crossing returns a machine whose Choices lead forward at random, so that branches cross and do not rejoin.
func crossing(size int) string {
	random := rand.New(rand.NewPCG(1, 2))
	states := make([]string, size)
	for i := range states {
		states[i] = fmt.Sprintf(`"S%d": {"Type": "Choice", "Choices": [{"Variable": "$.ok", "BooleanEquals": true, "Next": "S%d"}], "Default": "S%d"}`,
			i, i+1+random.IntN(size-i), i+1)
	}
	return fmt.Sprintf(`{"StartAt": "S0", "States": {%s, "S%d": {"Type": "Succeed"}}}`, strings.Join(states, ",\n"), size)
}

// Each term that the counter handles is allocated, so the bytes count its work, whatever else the machine is doing.
func TestWorkGrowsWithTheFile(t *testing.T) {
	for name, write := range map[string]func(int) string{"tangle": tangle, "crossing": crossing} {
		allocated := func(size int) uint64 {
			files := folder{"a.json": write(size)}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			files.Load(t, "a.json").Workflows[0].Notes()
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		const perState = 24 << 10
		if small, large := allocated(500), allocated(5000); large > 12*small || large > 5000*perState {
			t.Errorf("%s: 5,000 states take %d bytes, and 500 take %d", name, large, small)
		}
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, text := range forms() {
		if len(text) < 4096 {
			f.Add(text)
		}
	}
	f.Add(tangle(15))
	f.Add("---\n" + machine(zero, below10, inline("Work", "Next: Add", task("Send", "Retry: [{}], "+end)), addOne, done))
	f.Add("---\n" + machine(distributed("B", "STANDARD", "ItemBatcher: {MaxItemsPerBatch: 5}, "+end, inline("I", "ItemsPath: $.Items, "+end, task("Check", "Next: Ready"), ready, pause, done))))
	f.Add("---\n" + starts("StateMachineArn.$: $$.StateMachine.Id", ""))
	f.Fuzz(func(t *testing.T, text string) {
		result, err := (&analyzer.Workspace{Files: folder{}, Rules: rules.All()}).Analyze(source.NewFile("a.asl", text))
		if err != nil {
			return
		}
		for _, found := range result.Findings {
			if span := found.Span; span.Start < 0 || span.Start > span.End || span.End > len(text) {
				t.Errorf("%s is at %v, outside the text", found.Rule, span)
			}
		}
		for _, workflow := range result.Workflows {
			workflow.Notes()
		}
	})
}
