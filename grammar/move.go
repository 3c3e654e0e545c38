package grammar

// move adds by to every place in a statement that has no error.
func move(stmt Stmt, by int) {
	Inspect(stmt, func(n Node) bool {
		n.(interface{ move(int) }).move(by)
		var names [3]*Name
		switch n := n.(type) {
		case *Field:
			names[0] = &n.Key
		case *Member:
			names[0] = &n.Name
		case *Filter:
			names[0] = &n.Name
		case *Unary:
			names[0] = &n.Op
		case *Binary:
			names[0] = &n.Op
		case *NamedType:
			names[0] = &n.Name
		case *TypedName:
			names[0] = &n.Name
		case *Wire:
			names = [3]*Name{&n.Name, &n.Port}
		case *Modifier:
			names = [3]*Name{&n.Keyword, &n.Policy}
		case Stmt:
			names = namesOf(n)
		}
		for i := 0; i < len(names) && names[i] != nil; i++ {
			names[i].move(by)
		}
		return true
	})
}

// move leaves the place of an absent name as it is.
func (p *Place) move(by int) {
	if p.Span.End > 0 {
		p.Span.Start, p.Span.End = p.Span.Start+by, p.Span.End+by
	}
}

// namesOf returns the names that are parts of a statement itself.
func namesOf(stmt Stmt) (names [3]*Name) {
	switch n := stmt.(type) {
	case *Step:
		names = [3]*Name{&n.Name, &n.Kind, &n.Callee}
	case *Action:
		names = [3]*Name{&n.Name, &n.Kind, &n.Callee}
	case *GoAction:
		names = [3]*Name{&n.Name, &n.Func}
	case *Loop:
		names = [3]*Name{&n.Name, &n.Form}
	case *Jump:
		names = [3]*Name{&n.Keyword, &n.Loop}
	case *TestInput:
		names = [3]*Name{&n.Keyword, &n.Name}
	case *Try:
		names[0] = &n.Error
	case *Mock:
		names[0] = &n.Step
	case *Trigger:
		names[0] = &n.Kind
	case *TypeDecl:
		names[0] = &n.Name
	case *Workflow:
		names[0] = &n.Name
	case *Platform:
		names[0] = &n.Name
	case *Input:
		names[0] = &n.Name
	case *Config:
		names[0] = &n.Name
	case *Secret:
		names[0] = &n.Name
	case *Connection:
		names[0] = &n.Name
	case *Var:
		names[0] = &n.Name
	case *Output:
		names[0] = &n.Name
	}
	return names
}
