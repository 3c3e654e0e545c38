package codegen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// description returns the variable Workflow, which tells the runtime all that is known before a run.
func (g *generator) description() string {
	w := g.main.Flow
	steps := g.steps()
	var inputs, configs, secrets, neededSecrets []string
	for _, input := range w.Inputs {
		inputs = append(inputs, param(w, input))
	}
	positions := map[string]int{}
	for _, f := range g.functions {
		for _, config := range f.workflow.Configs {
			if i, seen := positions[config.Name]; !seen {
				positions[config.Name], configs = len(configs), append(configs, param(f.workflow, config))
			} else if config.Value == nil && !config.Type.Optional { // The variable must be set if any reader needs it.
				configs[i] = param(f.workflow, config)
			}
		}
		for _, secret := range f.workflow.Secrets {
			secrets = append(secrets, strconv.Quote(secret.Name))
			if !secret.Type.Optional {
				neededSecrets = append(neededSecrets, strconv.Quote(secret.Name))
			}
		}
	}
	s := structFields{
		"Name: " + strconv.Quote(w.Name), "File: " + strconv.Quote(g.fileName(w.File)),
		"Source: " + strconv.Quote(g.fingerprint(false)), "Fingerprint: " + strconv.Quote(g.fingerprint(true)),
		"Unit: " + strconv.Quote(g.main.Platform.Unit), "Cost: " + bounds(g.main.Counts.Total),
	}
	s.add(g.version != "", "FlowcVersion", strconv.Quote(g.version))
	s.limit("Budget", w.Budget)
	s = append(s, g.dollarFields()...)
	s.add(g.writesBeyond(kind.WritesFile), "Writes", true)
	s.add(g.updates(), "Updates", true)
	s = append(s, g.triggerFields()...)
	s.add(len(g.goActions) > 0, "GoCode", "map[string]string{"+mapEntries(g.goCode(), strconv.Quote)+"}")
	files := g.constantFiles()
	s.add(files != nil, "Files", "[]string{"+gotype.Items(files)+"}")
	literals := g.literals()
	s.add(literals != nil, "Literals", "[]string{"+gotype.Items(literals)+"}")
	s.add(inputs != nil, "Inputs", "[]runtime.Param{\n"+strings.Join(inputs, "\n")+"\n}")
	s.add(configs != nil, "Configs", "[]runtime.Param{\n"+strings.Join(configs, "\n")+"\n}")
	secrets = slices.Compact(slices.Sorted(slices.Values(secrets)))
	s.add(secrets != nil, "Secrets", "[]string{"+gotype.Items(secrets)+"}")
	optional := slices.DeleteFunc(secrets, func(name string) bool { return slices.Contains(neededSecrets, name) })
	s.add(len(optional) > 0, "OptionalSecrets", "[]string{"+gotype.Items(optional)+"}")
	s.add(steps != nil, "Steps", "[]runtime.Step{\n"+strings.Join(steps, "\n")+"\n}")
	s.add(g.performed != nil, "Actions", "[]runtime.Performer{"+gotype.Items(g.performed)+"}")
	s.add(true, "Bind", "bind")
	s.add(g.preflights != nil, "Preflight", "preflight")
	return fmt.Sprintf("// Workflow describes %s to the runtime.\nvar Workflow = runtime.Workflow{\n%s,\n}\n", w.Name, strings.Join(s, ",\n"))
}

// goCode returns the digest of each Go action's code, by the action's name.
func (g *generator) goCode() map[string]string {
	digests := map[string]string{}
	for action := range g.goActions { // two files may each have an action of one name
		digests[action.Name] = max(digests[action.Name], action.Go.Digest)
	}
	return digests
}

// constantFiles returns, quoted, the constant paths of the files that the workflow only reads.
func (g *generator) constantFiles() (paths []string) {
	written := map[string]bool{}
	for step := range g.eachStep {
		if path, ok := model.Constant[string](step.Field("path")); ok {
			written[path] = written[path] || step.Kind.Has(kind.WritesFile)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(written)) {
		if !written[path] {
			paths = append(paths, strconv.Quote(path))
		}
	}
	return paths
}

// constant returns the value of an expression that is made only of literals.
func constant(e model.Expr) (_ any, ok bool) {
	switch e := e.(type) {
	case *model.Convert:
		return constant(e.X)
	case *model.Const:
		if d, isDuration := e.Value.(time.Duration); isDuration {
			return d.String(), true
		}
		if e.Digits != "" {
			return json.Number(e.Digits), true
		}
		return e.Value, true
	case *model.List:
		list := make([]any, len(e.Entries))
		for i, entry := range e.Entries {
			list[i], ok = constant(entry)
			if !ok {
				return nil, false
			}
		}
		return list, true
	case *model.Object:
		object := map[string]any{}
		for _, entry := range e.Entries {
			object[entry.Key], ok = constant(entry.Value)
			if !ok || entry.Computed != nil {
				return nil, false
			}
		}
		return object, true
	}
	return nil, false
}

// paramOfType returns the fields of a runtime.Param by which text is converted to a type. inForm says that a form or
// a query may give the value, and so may give a list by repeating its name.
func paramOfType(name string, t *types.Type, inForm bool) structFields {
	s := structFields{"Name: " + strconv.Quote(name), "Type: " + strconv.Quote(t.String())}
	s.add(isText(t), "Text", true)
	if t.Kind == types.ListKind && inForm {
		s.add(true, "Entry", fmt.Sprintf("&runtime.Param{Type: %q, Text: %t}", t.Elem.String(), isText(t.Elem)))
	}
	return s
}

func param(w *model.Workflow, decl *model.Decl) string {
	s := paramOfType(decl.Key, decl.Type, w.HasTrigger("webhook"))
	s.add(decl.Key != decl.Name, "Alias", strconv.Quote(decl.Name))
	s.add(decl.Value != nil || decl.Type.Optional, "Optional", true)
	if decl.Value != nil {
		s.add(true, "Default", strconv.Quote(cmp.Or(decl.File, w.File).Slice(decl.Value.Span())))
		known, isConstant := constant(decl.Value)
		encoded, err := json.Marshal(known)
		s.add(isConstant && err == nil, "DefaultJSON", strconv.Quote(string(encoded)))
	}
	return "{" + strings.Join(s, ", ") + "},"
}

func isText(t *types.Type) bool {
	return t.Kind == types.StringKind || t.Kind == types.TimeKind || t.Kind == types.DurationKind
}

// ifConfigured returns code if some workflow has a config.
func (g *generator) ifConfigured(code string) string {
	if g.configured {
		return code
	}
	return ""
}

// bind returns the function that checks a run's inputs and configs.
func (g *generator) bind(main *function) string {
	var b, fields strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	printf("// bind checks a run's inputs and configs.\nfunc bind(inputs, configs []byte) (runtime.Body, error) {")
	printf("in, err := value.Decode(string(inputs), %s)\nif err != nil {\nreturn nil, err\n}", g.file.Decoder(main.inputs))
	b.WriteString(g.decodeConfigs("nil, err"))
	for _, f := range g.functions {
		if len(f.workflow.Configs) > 0 {
			fmt.Fprintf(&fields, "%s %s\n", f.settings, g.file.Type(f.configs, f.workflow.Name+" configs"))
		}
	}
	if g.readsRequest {
		printf("request, err := runtime.RequestIn(inputs)\nif err != nil {\nreturn nil, err\n}")
	}
	printf("return func(s *runtime.Scope) ([]byte, error) {")
	if g.readsRequest {
		printf("s.Run().Request = request")
	}
	printf("out, err := %s\nif err != nil {\nreturn nil, err\n}", main.invoke("s", "in"))
	b.WriteString(main.dryOutputs())
	printf("return %s, nil\n}, nil\n}", g.file.Append("nil", "out", main.workflow.Result))
	return b.String() + g.ifConfigured("\n// settings holds the configs of each workflow.\ntype settings struct {\n"+fields.String()+"}\n")
}

// decodeConfigs returns the code that makes config of configs, and returns the given results if it cannot.
func (g *generator) decodeConfigs(results string) string {
	code := g.ifConfigured("config := new(settings)\n")
	for _, f := range g.functions {
		if len(f.workflow.Configs) > 0 {
			code += fmt.Sprintf("if config.%s, err = value.Decode(string(configs), %s); err != nil {\nreturn %s\n}\n", f.settings, g.file.Decoder(f.configs), results)
		}
	}
	return code
}

// preflightEntry returns the function by which the runtime checks settings, or "" if no step needs any.
func (g *generator) preflightEntry(main *function) string {
	if g.mocked {
		return ""
	}
	check := g.preflightOf(main.workflow, map[*model.Workflow]string{})
	if check == "" {
		return ""
	}
	return fmt.Sprintf(`
// preflight checks the settings that a run needs.
func preflight(s *runtime.Preflight, inputs, configs []byte) (err error) {
var in %s
if s.KnowsInputs {
if in, err = value.Decode(string(inputs), %s); err != nil {
return err
}
}
%sreturn %s(s, in%s)
}
`, g.file.Type(main.inputs, ""), g.file.Decoder(main.inputs), g.decodeConfigs("err"), check, g.ifConfigured(", config"))
}

// dryOutputs returns the code that shows as null each output that a dry run could not work out.
func (f *function) dryOutputs() string {
	var nulls strings.Builder
	for i, steps := range f.outputsFrom {
		if len(steps) > 0 {
			fmt.Fprintf(&nulls, "if %s {\ngot[%d].Value = value.Null()\n}\n", withheld(steps), i)
		}
	}
	if nulls.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("if s.DryRun() {\ngot := %s.Members()\n%sreturn value.AppendValue(nil, value.Object(got...)), nil\n}\n",
		f.file.ToValue("out", f.workflow.Result), nulls.String())
}

// program returns the main function.
func (g *generator) program(options Options) string {
	args, declaration := "&Workflow", ""
	switch { // The first two extensions can send alerts too.
	case options.Temporal:
		args += ", temporal.Engine"
	case g.main.Flow.IsServed() || g.needsServer() != nil:
		args += ", serve.Command"
	case options.Alerts || options.Traces || g.reachesOutside():
		args += ", alert.Enable"
	}
	if options.Traces {
		args += ", tracing.Enable"
	}
	if g.logins != nil {
		var command string
		command, declaration = g.loginCommand()
		args += ", " + command
	}
	return "func main() { cli.Main(" + args + ") }\n" + declaration
}

// reachesOutside reports whether the workflow uses more than local files and the store. Only then is it worth linking
// net/http unasked.
func (g *generator) reachesOutside() bool {
	return g.main.Flow.HasStep(func(step *model.Step) bool { return sendsRequests(step) && !step.Kind.Has(kind.UsesStore) })
}

// library returns what other Go code calls.
func (g *generator) library(main *function) string {
	return fmt.Sprintf(`// Inputs are the inputs of the workflow %[1]s. One that has a default may be left at its zero value.
type Inputs = %[2]s

// Outputs are its outputs.
type Outputs = %[3]s

// Run runs the workflow %[1]s. It reads secrets and configs from the environment. See [local.Call] for its journal.
func Run(ctx context.Context, in Inputs, options ...local.Option) (Outputs, error) {
out, err := local.Call(ctx, &Workflow, %[4]s, options...)
if err != nil {
return Outputs{}, err
}
return value.Decode(string(out), %[5]s)
}
`, main.workflow.Name, g.file.Type(main.inputs, ""), g.file.Type(main.workflow.Result, ""),
		g.file.Append("nil", "in", main.inputs), g.file.Decoder(main.workflow.Result))
}
