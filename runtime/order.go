package runtime

// An order lines up what the passes of one parallel repetition do, as if they had run one at a time.
type order struct {
	outer *Scope
	turns []*turn // from the earliest pass that has not ended
}

// A turn is one pass's place in an order.
type turn struct {
	order   *order
	waiting []func() error
	ended   bool
}

// Parallel reports whether s is inside a parallel repetition. Outside one, InOrder only calls its function.
func (s *Scope) Parallel() bool { return s.turn != nil }

// Strand returns the scope of the innermost parallel pass around s, or else the run's own.
func (s *Scope) Strand() *Scope {
	for s.parent != nil && s.parent.turn == s.turn {
		s = s.parent
	}
	return s
}

// InOrder calls f once every earlier pass of the parallel repetitions around s has ended. It does not wait for that:
// if f is put off and then fails, the run ends.
func (s *Scope) InOrder(f func() error) error {
	for turn := s.turn; turn != nil; turn = turn.order.outer.turn {
		if turn != turn.order.turns[0] {
			turn.waiting = append(turn.waiting, f)
			return nil
		}
	}
	return f()
}

func (o *order) join() *turn {
	o.turns = append(o.turns, &turn{order: o})
	return o.turns[len(o.turns)-1]
}

// end gives up a pass's place, and releases what was waiting for it.
func (t *turn) end() error {
	t.ended = true
	for o := t.order; len(o.turns) > 0; o.turns = o.turns[1:] {
		head := o.turns[0]
		waiting := head.waiting
		head.waiting = nil
		for _, f := range waiting {
			if err := o.outer.InOrder(f); err != nil {
				return Fatal(err)
			}
		}
		if !head.ended {
			break
		}
	}
	return nil
}
