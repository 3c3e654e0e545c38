package resolve

import (
	"slices"
	"time"
	_ "time/tzdata" // A zone must be known whatever machine checks it.

	"github.com/flowc-dev/flowc/grammar"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
)

// setting resolves a platform, trigger or budget, and returns its name if it may be given only once. For any other
// statement it returns "".
func (s *scope) setting(stmt grammar.Stmt) string {
	w := s.flow.model
	switch stmt := stmt.(type) {
	case *grammar.Platform:
		w.Platform, w.PlatformSpan = stmt.Name.Text, stmt.Name.Span
		return "platform"
	case *grammar.Budget:
		return s.budget(stmt)
	case *grammar.Trigger:
		s.addTrigger(stmt)
	}
	return ""
}

func (s *scope) checkZone(name string, at source.Span) bool {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		s.errorf(ruleUnknownName, at, "there is no time zone called %q", name).advise(`use a name such as "Europe/Berlin"`)
		return false
	}
	return true
}

// atLeast returns the N of a modifier or setting, unless it is too small.
func (s *scope) atLeast(least int64, what string, n *grammar.Int) types.Limit {
	if n == nil {
		return types.Limit{}
	}
	if n.Value < least {
		s.errorf(ruleTypeMismatch, n.Span, "%s must be at least %d", what, least)
		return types.At(1)
	}
	return types.At(n.Value)
}

func (s *scope) rate(written *grammar.Rate) model.Rate {
	if written == nil {
		return model.Rate{}
	}
	if written.Count < 1 {
		s.errorf(ruleTypeMismatch, written.Span, "pace must be at least 1")
	}
	return model.Rate{Count: written.Count, Per: written.Per}
}

func newConnection(file *source.File, name grammar.Name, span source.Span) *binding {
	return &binding{
		Symbol:     Symbol{Kind: ConnectionSymbol, Name: name.Text, File: file, Span: span, NameSpan: name.Span},
		connection: &model.Connection{Name: name.Text, Span: span},
	}
}

func (f *workflowState) declareConnection(name grammar.Name, span source.Span) *model.Connection {
	b := newConnection(f.File, name, span)
	f.model.Connections = append(f.model.Connections, b.connection)
	declare(f.unit, f.names, b)
	return b.connection
}

func (s scope) connection(c *model.Connection, fields *grammar.Object) {
	s.above = len(s.file.Text)
	s.index.setScope(c.Span, &s)
	s.eachField(fields, func(field *grammar.Field) bool {
		switch field.Key.Text {
		case "base":
			c.Base = s.text(s.expr(field.Value), true)
		case "headers":
			c.Headers = s.wantObject(s.expr(field.Value), "headers")
		case "auth":
			s.auth(c, field.Value)
		case "errors":
			c.Errors = s.replyErrors(field.Value)
		case "pace":
			rate, ok := field.Value.(*grammar.Rate)
			if !ok {
				s.errorf(ruleTypeMismatch, field.Span, "pace must be a rate, such as 10/s")
			}
			c.Pace = s.rate(rate)
		case "service":
			value := s.expr(field.Value)
			c.Service, _ = text(value)
			if c.Service == "" && !isBad(value) {
				s.errorf(ruleTypeMismatch, value.Span(), `service must be a name that is written out, such as "CRM"`)
			}
		default:
			s.unknown(field.Key, slices.Values([]string{"base", "headers", "auth", "errors", "pace", "service"}), "a connection has no field %q", field.Key.Text)
			return false
		}
		return true
	})
}

// secretType returns the type of a secret: a string, or an optional one if the secret may be unset.
func (s *scope) secretType(secret *grammar.Secret) *types.Type {
	written := secret.Type
	result := types.String
	if optional, ok := written.(*grammar.OptionalType); ok {
		written, result = optional.Elem, result.OrNull()
	}
	if named, ok := written.(*grammar.NamedType); written != nil && (!ok || named.Name.Text != "string" || named.Sizes != grammar.Sizes{}) {
		s.errorf(ruleTypeMismatch, secret.Type.Extent(), "a secret is always a string").advise("leave the type out, or write string? if the secret may be unset")
	}
	return result
}
