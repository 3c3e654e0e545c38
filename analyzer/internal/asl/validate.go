package asl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/analyzer/internal/asl/query"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
)

const longestStateName = 80

// A validator holds a machine to the schema. On its way it parses each path and expression, for the analyses to use.
type validator struct {
	*Machine
	schema *schema
	// state is the one that is being checked, or nil for the fields of the machine itself.
	state    *State
	language language
	// holder and field are the kind of object, and its field, in which the value that is being checked stands.
	holder part
	field  string
}

// validate fills in the machine's refusals and expressions.
func (m *Machine) validate(root document.Value) {
	v := &validator{Machine: m, schema: loadSchema(), language: jsonPathLanguage}
	v.object(root, machinePart)
	v.checkEnding(m.top)
	for _, s := range m.States {
		v.checkState(s)
	}
}

func (v *validator) checkState(s *State) {
	v.state, v.language = s, s.language()
	if length := utf8.RuneCountInString(s.Name); length > longestStateName && !holdsPlaceholder(s.Name) {
		v.refuse(s.value.KeySpan(), finding.Advise("shorten it"), "its name has %d characters, and the limit is %d", length, longestStateName)
	}
	switch written := s.get("Type"); {
	case stateParts[s.Type] != 0:
		v.object(s.value, stateParts[s.Type])
		v.checkExpress(s)
	case !written.Exists() && !s.isIncomplete():
		v.refuse(s.value.KeySpan(), finding.Advise(`make it an object with a "Type"`), "it has no Type")
	case written.Exists() && !mayBeFilledIn(written):
		isOneOf(slices.Sorted(maps.Keys(stateParts))...)(v, written)
	}
	for _, b := range s.blocks {
		v.checkEnding(b)
	}
}

// checkEnding requires a state that ends the block.
func (v *validator) checkEnding(b *block) {
	if b.broken || slices.ContainsFunc(b.states, func(s *State) bool { return s.ends() || s.get("End").Exists() }) {
		return
	}
	v.refuse(b.start.value.KeySpan(), finding.Advise(`lead to a Succeed, a Fail or a state with "End": true`),
		"none of the states that start at %q is an end", b.start.Name)
}

// object checks the fields of an object of some kind.
func (v *validator) object(object document.Value, kind part) {
	given := make([]*field, 0, 16)
	complete := true
	for name, value := range object.Members() {
		f := v.schema.lookup(name, kind)
		switch {
		case isPlaceholderKey(name):
			complete = false
		case f == nil && kind == readerConfigPart: // AWS adds a field with each format that it can read.
		case f == nil:
			complete = v.unknownField(object, value, kind) && complete
		case !f.isIn(v.language):
			complete = false
			v.refuse(value.KeySpan(), otherLanguageAdvice(f), "%s is a field of %s, and the state is in %s", name, f.only, v.language)
		case !slices.Contains(given, f):
			if i := slices.IndexFunc(given, func(other *field) bool { return f.group != "" && other.group == f.group }); i >= 0 {
				v.refuse(value.KeySpan(), finding.Advise("remove one of them"), "%s and %s exclude each other", given[i].name, name)
			}
			given = append(given, f)
			v.holder, v.field = kind, name
			if !f.dynamic || !v.jsonata(value) {
				v.value(value, f.check)
			}
		}
	}
	if complete {
		v.checkRequired(object, kind, given)
	}
}

// value applies a check, unless the value is the call of a CloudFormation function.
func (v *validator) value(value document.Value, check valueCheck) {
	if function, _ := intrinsic(value); check != nil && function == "" {
		check(v, value)
	}
}

// unknownField reports a field that the object cannot have. It returns false if that seems to be a slip for another,
// which then is not reported as missing too.
func (v *validator) unknownField(object, value document.Value, kind part) bool {
	name := value.Key()
	var absent []string
	for _, f := range v.schema.all {
		if len(v.refusals) < maxSuggestions && f.in&kind != 0 && f.isIn(v.language) && !object.Get(f.name).Exists() {
			absent = append(absent, f.name)
		}
	}
	fix := correction(name, slices.Values(absent), func(meant string) []finding.Edit { return v.renameKey(value, meant) })
	if fix == nil && slices.Contains(absent, name+"Seconds") {
		fix = finding.Advise("write %q, if that was meant", name+"Seconds")
	}
	v.refuse(value.KeySpan(), cmp.Or(fix, finding.Advise("remove it, or move it to where it belongs")), "%s has no field %q", v.describe(object, kind), name)
	return fix == nil
}

func otherLanguageAdvice(f *field) *finding.Fix {
	switch {
	case f.only == jsonataLanguage:
		return finding.Advise(`give the state "QueryLanguage": "JSONata"`)
	case f.name == "Parameters" && f.in != mapPart:
		return finding.Advise("use Arguments, or in a Pass use Output")
	case f.in&anyRule != 0:
		return finding.Advise("write the test as a Condition")
	}
	return finding.Advise("write a {%% … %%} expression, in Output, Assign or the field that takes the value")
}

func (v *validator) checkRequired(object document.Value, kind part, given []*field) {
	for _, f := range v.schema.required {
		if f.requiredIn&kind == 0 || !f.isIn(v.language) ||
			slices.ContainsFunc(given, func(other *field) bool { return other == f || f.group != "" && other.group == f.group }) {
			continue
		}
		v.refuse(headOf(object), finding.Advise("add %s", v.example(f)), "%s has no %s", v.describe(object, kind), cmp.Or(f.group, f.name))
		return
	}
}

// example names what would supply a missing field.
func (v *validator) example(f *field) string {
	switch f.group {
	case "time":
		return "Seconds or Timestamp"
	case "test":
		return "a comparison such as StringEquals, or And, Or or Not"
	}
	return f.name
}

// describe names an object for a message.
func (v *validator) describe(object document.Value, kind part) string {
	switch {
	case kind == machinePart:
		return "a state machine"
	case kind&anyState != 0:
		return "this " + v.state.Type
	case kind&anyRule != 0:
		return "this rule"
	case kind == retrierPart:
		return "this retrier"
	case kind == catcherPart:
		return "this catcher"
	case kind == branchPart:
		return "this branch"
	}
	return object.Key()
}

// headOf returns the key of a value, or the value itself where it is an entry of a list.
func headOf(value document.Value) source.Span { return cmp.Or(value.KeySpan(), value.Span()) }

// refuse reports what AWS does not create.
func (v *validator) refuse(span source.Span, fix *finding.Fix, format string, args ...any) {
	v.report(finding.Error, "refuses", span, fix, fmt.Sprintf(format, args...))
}

// doubt reports what the specification forbids, where AWS is not known to notice it before the machine runs.
func (v *validator) doubt(span source.Span, fix *finding.Fix, format string, args ...any) {
	v.report(finding.Warning, "may refuse", span, fix, fmt.Sprintf(format, args...))
}

func (v *validator) report(severity finding.Severity, verb string, span source.Span, fix *finding.Fix, cause string) {
	f := finding.Finding{Severity: severity, File: v.file, Span: v.place(span), Fix: fix}
	subject := "the machine"
	if v.state != nil {
		f.Step, subject = v.state.Name, fmt.Sprintf("%q", v.state.Name)
	}
	f.Message = fmt.Sprintf("AWS %s %s: %s", verb, subject, cause)
	v.refusals = append(v.refusals, f)
}

// keep records what a path or an expression was parsed to, or reports why it could not be.
func (v *validator) keep(value document.Value, what string, e query.Expr, err error) {
	if err != nil && !mayBeFilledIn(value) {
		v.refuse(value.Span(), finding.Advise("correct the %s", what), "the %s in %s is not valid: %v", what, cmp.Or(value.Key(), v.field), err)
	}
	if slices.ContainsFunc(e.Fields, holdsPlaceholder) {
		e = query.Expr{}
	}
	v.expressions[value.Span().Start] = e
}
