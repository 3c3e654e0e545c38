package format

import "github.com/flowc-dev/flowc/grammar"

// statements prints the top level, with a blank line around each workflow and test.
func (p *printer) statements(stmts []grammar.Stmt) {
	for i, stmt := range stmts {
		if i > 0 && (standsApart(stmt) || standsApart(stmts[i-1])) {
			p.blank = blankAlways
		}
		p.lineFor(stmt.Extent().Start)
		p.stmt(stmt)
		p.indent, p.continued = 0, false
	}
}

func standsApart(stmt grammar.Stmt) bool {
	switch stmt.(type) {
	case *grammar.Workflow, *grammar.Test:
		return true
	}
	return false
}

// block prints a body. Its closer lines up with the first line of its header.
func (p *printer) block(block *grammar.Block) {
	if p.continued {
		p.indent, p.continued = p.indent-1, false
	}
	p.write(" {")
	if len(block.Stmts) > 0 || p.hasCommentBefore(last(block)) {
		lines(p, block.Stmts, last(block), p.stmt)
	}
	p.write("}")
}

func (p *printer) signature(name grammar.Name, params []*grammar.TypedName) {
	p.write("action ", name.Text)
	end := name.Span.End
	if len(params) > 0 {
		end = params[len(params)-1].Span.End
	}
	entries(p, "(", params, p.codeAfter(end), p.typedName)
}

func (p *printer) stmt(stmt grammar.Stmt) {
	switch s := stmt.(type) {
	case *grammar.Import:
		p.write("import ")
		p.copy(s.Path)
		if s.Prefix.Text != "" {
			p.write(" as ", s.Prefix.Text)
		}
	case *grammar.TypeDecl:
		p.write("type ", s.Name.Text)
		p.after(" =", s.Type)
		p.typ(s.Type)
	case *grammar.Action:
		p.signature(s.Name, s.Params)
		p.kind(&s.Operation)
		p.details(&s.Operation)
	case *grammar.GoAction:
		if s.Pure {
			p.write("pure ")
		}
		p.signature(s.Name, s.Params)
		p.after(":", s.Result)
		p.typ(s.Result)
		p.write(" = go ")
		p.copy(s.Package)
		p.write(".", s.Func.Text)
	case *grammar.Workflow:
		p.write("workflow ", s.Name.Text)
		p.block(s.Body)
	case *grammar.Test:
		p.write("test ")
		p.copy(s.Name)
		p.block(s.Body)
	case *grammar.Platform:
		p.write("platform ", s.Name.Text)
	case *grammar.Trigger:
		p.trigger(s)
	case *grammar.Budget:
		p.budget(s)
	case *grammar.Input:
		p.input(s)
	case *grammar.Config:
		p.variable("config ", &s.Name, s.Type, s.Default)
	case *grammar.Var:
		p.variable("var ", &s.Name, s.Type, s.Value)
	case *grammar.Secret:
		if s.Type == nil {
			p.write("secret ", s.Name.Text)
		} else {
			p.variable("secret ", &s.Name, s.Type, nil)
		}
	case *grammar.Connection:
		p.write("connection ", s.Name.Text)
		p.operand("", s.Fields)
	case *grammar.Output:
		p.write("output ", s.Name.Text)
		p.operand(" =", s.Value)
	case *grammar.TestInput:
		p.write(s.Keyword.Text, " ", s.Name.Text)
		p.operand(" =", s.Value)
	case *grammar.Step:
		p.step(s)
	case *grammar.Loop:
		p.loop(s)
	case *grammar.Jump:
		p.write(s.Keyword.Text, " ", s.Loop.Text)
		p.wires(s.From)
	case *grammar.If:
		p.branches(s)
	case *grammar.Switch:
		p.operand("switch", s.Value)
		p.block(s.Body)
	case *grammar.Case:
		if s.Values == nil {
			p.write("else")
		} else {
			p.write("case ")
			commas(p, s.Values, p.expr)
		}
		p.block(s.Body)
	case *grammar.Parallel:
		p.write("parallel")
		p.block(s.Body)
	case *grammar.ParallelBranch:
		p.write("branch")
		p.block(s.Body)
	case *grammar.Try:
		p.write("try")
		p.block(s.Body)
		p.clause("catch", s.Body)
		if s.Error.Text != "" {
			p.write(" ", s.Error.Text)
		}
		p.block(s.Catch)
	case *grammar.Mock:
		p.mock(s)
		optional(p, " usage", s.Usage)
	case *grammar.Expect:
		p.operand("expect", s.Cond)
	}
}

func (p *printer) variable(keyword string, name *grammar.Name, typ grammar.Type, value grammar.Expr) {
	p.write(keyword)
	p.copy(name)
	p.after(":", typ)
	p.typ(typ)
	optional(p, " =", value)
}

func (p *printer) input(s *grammar.Input) {
	keyword := "input "
	if s.Key != nil {
		p.operand("input", s.Key)
		keyword = " as "
	}
	p.variable(keyword, &s.Name, s.Type, s.Default)
}

func (p *printer) trigger(s *grammar.Trigger) {
	p.write("trigger ", s.Kind.Text)
	if s.Method.Text != "" {
		p.write(" ", s.Method.Text)
	}
	optional(p, "", s.Path)
	joiner := " cors"
	for _, origin := range s.Origins {
		p.operand(joiner, origin)
		joiner = ","
	}
	optional(p, "", s.Cron)
	optional(p, " zone", s.Zone)
	if s.OnFailureNext {
		p.write(" on_failure next")
	}
}

func (p *printer) budget(s *grammar.Budget) {
	if s.Dollars == nil {
		p.count("budget ", s.Amount)
	} else {
		p.operand("budget", s.Dollars)
	}
	if s.Per != "" {
		p.write(" per ", s.Per)
	}
}

func (p *printer) mock(s *grammar.Mock) {
	p.write("mock ", s.Step.Text)
	switch {
	case !s.Fails:
		p.operand(" =", s.Value)
	case s.Value != nil:
		p.operand(" fails", s.Value)
	default:
		p.write(" fails")
	}
	optional(p, " body", s.Body)
	optional(p, " headers", s.Headers)
}

func (p *printer) step(s *grammar.Step) {
	p.write("step ", s.Name.Text)
	p.kind(&s.Operation)
	p.wires(s.From)
	optional(p, " each", s.Each)
	p.details(&s.Operation)
}

func (p *printer) kind(o *grammar.Operation) {
	p.after(" =", &o.Kind)
	p.write(o.Kind.Text)
	if o.Callee.Text != "" {
		p.write(" ", o.Callee.Text)
	}
}

func (p *printer) details(o *grammar.Operation) {
	p.modifiers(o.Modifiers)
	optional(p, "", o.Fields)
	if o.Returns != nil {
		p.write(" returns ")
		p.typ(o.Returns)
	}
}

func (p *printer) wires(wires *grammar.Wires) {
	if wires == nil {
		return
	}
	joiner := " from"
	for _, wire := range wires.List {
		p.after(joiner, wire)
		p.write(wire.Name.Text)
		if wire.Port.Text != "" {
			p.write(".", wire.Port.Text)
		}
		joiner = ","
		if wires.Or {
			joiner = " or"
		}
	}
}

func (p *printer) modifiers(modifiers grammar.Modifiers) {
	for _, m := range modifiers {
		p.write(" ", m.Keyword.Text, " ", m.Policy.Text)
		p.count("", m.Count)
		optional(p, " on", m.Statuses)
		if m.Rate != nil {
			p.expr(m.Rate)
		}
		if m.Duration != nil {
			p.copy(m.Duration)
		}
	}
}

func (p *printer) loop(s *grammar.Loop) {
	p.write("loop ", s.Name.Text)
	p.wires(s.From)
	p.operand(" "+s.Form.Text, s.Expr)
	p.count(" batch ", s.Batch)
	optional(p, " to", s.To)
	p.count(" by ", s.By)
	p.modifiers(s.Modifiers)
	if s.Body != nil {
		p.block(s.Body)
	}
}

func (p *printer) branches(s *grammar.If) {
	var above *grammar.Block
	for _, branch := range s.Branches {
		if above != nil {
			p.clause("else ", above)
		}
		p.operand("if", branch.Cond)
		p.block(branch.Body)
		above = branch.Body
	}
	if s.Else != nil {
		p.clause("else", above)
		p.block(s.Else)
	}
}

// clause prints an else or a catch: beside the } of the block above, unless a comment parts them.
func (p *printer) clause(keyword string, above *grammar.Block) {
	if start := p.codeAfter(above.Span.End); p.hasCommentBefore(start) {
		p.lineFor(start)
	} else {
		p.write(" ")
	}
	p.write(keyword)
}
