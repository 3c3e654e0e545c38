package codegen

import "fmt"

// A block is a list of Go statements under construction.
//
// Code is written in the workflow's order, but whether a value is needed shows only when something further down
// reads it. So a block can hold placeholders, which are filled later or never, and its variables are declared last, by
// placeVariables, in the smallest block that holds every mention of them.
type block struct {
	statements []*statement
	// results are what the enclosing function returns before its error, each followed by a comma.
	results string

	owner *statement // set by tidy
	depth int
}

// A statement is a line of Go, or a header with the blocks under it.
type statement struct {
	form   statementForm
	text   string
	target *variable // of an assignment or an anchor
	body   *block
	orElse *block
	closer string // what follows the body of a compound
	index  string // that a compound's range clause declares; emptied if its body has no use for it
	onErr  string // of an assignment whose text gives a value and an error
	fork   *fork  // that a branch tests

	in          *block      // set by tidy
	declares    []*variable // set by placeVariables: the variables to declare just above
	readsTarget bool
}

type statementForm int

const (
	plain       statementForm = iota // text
	directive                        // text is a line directive, which holds until the next or the end of the block
	assignment                       // target = text
	anchor                           // no code, but target lives at least this far out
	placeholder                      // body, spliced in
	branch                           // if text { body } else { orElse }; dropped when both are empty
	compound                         // text { body closer
)

// A variable is a local of the generated function. Its name is unique there.
type variable struct {
	name   string
	goType string

	first *statement // set by placeVariables: the statement before which it must exist
	reads int
}

func (b *block) add(s *statement) *statement {
	b.statements = append(b.statements, s)
	return s
}

func (b *block) last() *statement {
	if len(b.statements) == 0 {
		return nil
	}
	return b.statements[len(b.statements)-1]
}

func (b *block) line(format string, args ...any) {
	b.add(&statement{text: fmt.Sprintf(format, args...)})
}

func (b *block) assign(v *variable, expr string) {
	if expr != v.name {
		b.add(&statement{form: assignment, target: v, text: expr})
	}
}

// assignOr assigns the first result of call, and runs onErr if the second, err, is set.
func (b *block) assignOr(v *variable, call, onErr string) {
	b.add(&statement{form: assignment, target: v, text: call, onErr: onErr})
}

// fail returns the statement that leaves the enclosing function with an error.
func (b *block) fail(err string) string { return "return " + b.results + err }

// check passes on the error of call, which already says where it happened.
func (b *block) check(call string) {
	b.line("if err := %s; err != nil {\n%s\n}", call, b.fail("err"))
}

// anchor makes v outlive the passes of a loop that follows.
func (b *block) anchor(v *variable) { b.add(&statement{form: anchor, target: v}) }

func (b *block) inner() *block { return &block{results: b.results} }

// placeholder returns a place at the end of b where statements can be put later.
func (b *block) placeholder() *block {
	return b.add(&statement{form: placeholder, body: b.inner()}).body
}

// onlyIf turns a placeholder into an if statement, and returns its else.
func (s *statement) onlyIf(test string) *block {
	s.form, s.text, s.orElse = branch, test, s.body.inner()
	return s.orElse
}

func (b *block) branch(test string) *statement {
	return b.add(&statement{form: branch, text: test, body: b.inner(), orElse: b.inner()})
}

// when returns the body of a new if statement.
func (b *block) when(test string) *block { return b.branch(test).body }

// loop returns the body of a new loop over the positions of a slice.
func (b *block) loop(index, slice string) *block {
	return b.add(&statement{form: compound, text: "range " + slice, index: index, closer: "}", body: b.inner()}).body
}

// while returns the body of a new loop that goes on as long as test holds.
func (b *block) while(test string) *block {
	return b.add(&statement{form: compound, text: "for " + test, closer: "}", body: b.inner()}).body
}

// closure returns the body of a new function literal, which gives results before its error.
func (b *block) closure(header, results, closer string) *block {
	return b.add(&statement{form: compound, text: header, closer: closer, body: &block{results: results}}).body
}
