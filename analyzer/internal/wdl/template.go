package wdl

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/flowc-dev/flowc/analyzer/internal/wdl/expression"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/modelcall"
)

// unknownText stands for the part of a string that only a deployment or a run decides.
const unknownText = modelcall.Dynamic

// maxExpansion is the longest text that an expression may give, since variables can double each other.
const maxExpansion = 64 << 10

// A template holds the names that the expressions of an ARM template can use. A nil one leaves every string as it is.
type template struct {
	parameters, variables map[string]document.Value
	// arguments are the parameters that the outer template passes to a nested one.
	arguments map[string]document.Value
	outer     *template
	expanded  map[document.Value]string
	followed  map[document.Value]scoped
}

// A scoped is a value and the template whose names its expressions use.
type scoped struct {
	value document.Value
	scope *template
}

func newTemplate(root document.Value, outer *template, arguments document.Value) *template {
	return &template{
		parameters: index(root.Get("parameters")), variables: index(root.Get("variables")),
		arguments: index(arguments), outer: outer, expanded: map[document.Value]string{}, followed: map[document.Value]scoped{},
	}
}

// nested returns the names of a template inside a deployment. By default they are those of the outer template.
func (t *template) nested(root, deployment document.Value) *template {
	if strings.EqualFold(get(deployment, "expressionEvaluationOptions", "scope").Text(), "inner") {
		return newTemplate(root, t, get(deployment, "parameters"))
	}
	return t
}

// expression returns the ARM expression that a string is, or nil.
func (t *template) expression(text string) *expression.Expr {
	if t == nil || !strings.HasPrefix(text, "[") || !strings.HasSuffix(text, "]") || strings.HasPrefix(text, "[[") {
		return nil
	}
	return expression.Parse(text[1 : len(text)-1])
}

// expand returns a string as a deployment with the default parameters leaves it.
func (t *template) expand(text string) string {
	if e := t.expression(text); e != nil && e.Kind != expression.Invalid {
		return t.evaluate(e)
	}
	return text
}

// name returns a resource's name, or "" if only the deployment knows it.
func (t *template) name(text string) string {
	if name := t.expand(text); !strings.Contains(name, unknownText) {
		return name
	}
	return ""
}

func (t *template) evaluate(e *expression.Expr) string {
	if e.Kind != expression.Call && e.Kind != expression.Index {
		return e.Text
	}
	if value, scope := t.lookUp(e); value.Text() != "" {
		return scope.expandOnce(value)
	}
	var args []string
	size := 0
	for _, arg := range e.Args {
		args = append(args, t.evaluate(arg))
		size += len(args[len(args)-1])
		if size > maxExpansion {
			return unknownText
		}
	}
	switch {
	case e.Calls("concat") || e.Calls("int") || e.Calls("string") || e.Calls("tolower"):
		return strings.Join(args, "")
	case e.Calls("resourceid"):
		return "/" + strings.Join(args, "/")
	case e.Calls("format") && len(args) > 0 && strings.Count(args[0], "{")*size < 64*maxExpansion:
		pairs := []string{"{{", "{", "}}", "}"}
		for i, arg := range args[1:] {
			pairs = append(pairs, "{"+strconv.Itoa(i)+"}", arg)
		}
		return strings.NewReplacer(pairs...).Replace(args[0])
	}
	// The arguments stay, so that two unknown texts can be told apart and the references in them are still seen.
	return unknownText + strings.Join(args, " ")
}

// expandOnce remembers its results, which also ends a circle of variables.
func (t *template) expandOnce(value document.Value) string {
	if _, ok := t.expanded[value]; !ok {
		t.expanded[value] = unknownText
		t.expanded[value] = t.expand(value.Text())
	}
	return t.expanded[value]
}

// lookUp returns the value of a parameter, a variable or a member of one, and the template that it is written in.
func (t *template) lookUp(e *expression.Expr) (value document.Value, scope *template) {
	root, path := e.Path()
	name, _ := root.Name()
	name, scope = strings.ToLower(name), t
	switch {
	case root.Calls("variables"):
		value = t.variables[name]
	case root.Calls("parameters") && t.arguments[name].Exists():
		value, scope = get(t.arguments[name], "value"), cmp.Or(t.outer, t)
	case root.Calls("parameters"):
		value = get(t.parameters[name], "defaultValue")
	}
	if path != "" {
		for key := range strings.SplitSeq(path, "/") {
			value, scope = scope.follow(value)
			value = get(value, key)
		}
	}
	return value, scope
}

// follow returns the parameter or variable that a string refers to, or else v itself. Bicep keeps a file that it loads
// in a variable, so a whole definition may be written in this way. The results are remembered, which also ends a circle.
func (t *template) follow(v document.Value) (document.Value, *template) {
	e := t.expression(v.Text())
	if e == nil {
		return v, t
	}
	if _, ok := t.followed[v]; !ok {
		t.followed[v] = scoped{v, t}
		if value, scope := t.lookUp(e); value.Exists() {
			value, scope = scope.follow(value)
			t.followed[v] = scoped{value, scope}
		}
	}
	return t.followed[v].value, t.followed[v].scope
}

// member returns an object's member, following a reference to a parameter or a variable.
func (t *template) member(holder document.Value, key string) document.Value {
	value, _ := t.follow(get(holder, key))
	return value
}
