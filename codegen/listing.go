package codegen

import (
	"fmt"
	"math"
	"strconv"

	"github.com/flowc-dev/flowc/codegen/internal/goexpr"
	"github.com/flowc-dev/flowc/codegen/internal/gotype"
	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/model"
	"github.com/flowc-dev/flowc/internal/flow/types"
	"github.com/flowc-dev/flowc/runtime/shared/fileformat"
)

// list compiles a step that lists. Its entries go straight to their only reader if they can. Otherwise they are all
// fetched now, and kept if something needs them.
func (r *run) list(step *model.Step) func() *value {
	projected := r.f.project(step)
	t := types.ListOf(projected.held)
	entry := r.Types.Type(t.Elem, step.Name+" entry")
	list := r.f.variable(step.Name+" list", "runtime.List["+entry+"]")
	r.b.assignOr(list, r.openList(step, t, projected.narrowing), r.b.fail("err"))
	s, streamed := r.later(), r.f.canStream(step, step.Result.Elem)
	kept := lazy(func() *value {
		entries := s.keepOr(step.Name, list.name+".Collect(s)", t, s.b.fail("err"))
		if streamed {
			s.b.assign(list, "runtime.Slice("+entries.code+")")
		}
		return s.enforced(step, entries)
	})
	switch bounds := step.Result.Bounds; {
	case streamed:
		r.f.streams[step.OnlyReader] = &value{code: list.name, t: t}
		if step.Kind.Has(kind.ReadsRecords) && !r.f.mocked {
			r.f.fileReads[step.OnlyReader] = projected
		}
	case bounds.Min.Set || bounds.Max.Set:
		kept()
	default:
		r.f.finishers = append(r.f.finishers, func() {
			if s.b.last() == nil {
				s.b.check(fmt.Sprintf("%s.Each(s, func(%s) bool { return true })", list.name, entry))
			}
		})
	}
	return kept
}

// openList returns the call that gives a step's runtime.List.
func (r *run) openList(step *model.Step, t *types.Type, narrowing string) string {
	if step.Kind.Has(kind.ReadsRecords) && !r.f.mocked {
		codec := r.Types.Codec
		if narrowing != "" {
			codec = r.Types.PartReader
		}
		return fmt.Sprintf("file.Read(s, %s, %s, %s)", r.id, r.fileAt(step), codec(t.Elem, step.Name)+narrowing+r.readOptions(step))
	}
	open := "runtime.Pages"
	// Without a cursor, pages go by position, and the workflow's own writes may move entries from one page to another.
	mayShift := step.Kind.Field("cursor") != nil && step.Field("cursor") == nil && r.f.writesBeyond(kind.WritesFile|kind.UsesStore|kind.Notifies)
	if (step.Listing == kind.Streamed || mayShift) && !r.f.mocked {
		open = packageName(step.Kind) + ".Rows"
	}
	action, request := r.request(step)
	return fmt.Sprintf("%s(s, %s, %s, %s, func(page []byte) (%s, error) {\nreturn value.Decode(string(page), %s)\n})",
		open, r.id, action, request, r.Types.Type(t, ""), r.Types.Decoder(t))
}

// entriesNeeded returns a step's first, or what the first of the only reader of its list needs if that is less. The
// pages after those are never requested, even where the list is fetched before its reader begins.
func (g *generator) entriesNeeded(step *model.Step) types.Limit {
	// A file is read only as far as its reader asks anyway, and a test may look at the whole list.
	if step.OnlyReader == nil || !isListed(step) || !isJournaled(step) || g.mocked {
		return step.First
	}
	var first types.Limit
	batch := int64(1)
	if repetition := model.RepetitionOf(step.OnlyReader); repetition != nil {
		first, batch = repetition.First, max(repetition.Batch, 1)
	} else {
		first = step.OnlyReader.(*model.Step).First
	}
	if !first.Set || first.N > math.MaxInt64/batch {
		return step.First
	}
	needed := max(first.N*batch, step.Result.Bounds.Min.N) // a declared min is still checked
	if step.First.Set && step.First.N < needed {
		return step.First
	}
	return types.Limit{N: needed, Set: true}
}

// canStream reports whether nobody can tell if a step's entries are fetched only as its reader asks for them.
func (f *function) canStream(step *model.Step, entry *types.Type) bool {
	reader := step.OnlyReader
	if reader == nil || step.Each != nil || step.ContinueOnError || step.In.Many ||
		step.Result.Bounds.Min.N > 0 || f.tryOf[step] != f.tryOf[reader] {
		return false
	}
	list := model.ListRunThrough(reader)
	switch model.Unconverted(list).(type) {
	case *model.StepRef, *model.InputRef:
		return types.Identical(list.Type().Elem, entry)
	}
	return false
}

// fileAt returns the path and the format of a file step, as two arguments.
func (r *run) fileAt(step *model.Step) string {
	if step.FileFormat() != fileformat.XLSX {
		return r.text(step, "path") + ", " + literal(step, "format", "")
	}
	r.f.linked["file/xlsx"] = true
	if step.Writes && step.Field("sheet") != nil { // file.WriteSheet takes the sheet in place of the format.
		return r.text(step, "path") + ", " + r.text(step, "sheet")
	}
	return r.text(step, "path") + ", file.XLSX"
}

// readOptions returns the arguments that follow the codec in a call that reads a file, with a comma before them.
func (r *run) readOptions(step *model.Step) string {
	if step.Field("sheet") != nil {
		return ", file.InSheet(" + r.text(step, "sheet") + ")"
	}
	if name, ok := constantText(step, "encoding"); ok {
		return fmt.Sprintf(", file.Encoding(charset.Must(%q))", name)
	}
	return ""
}

// readFile compiles a file.read, which gives a list or, for a JSON or text file, one value.
func (r *run) readFile(step *model.Step) parts {
	if isListed(step) || r.f.mocked {
		return r.send(step)
	}
	call := fmt.Sprintf("file.ReadValue(s, %s, %s, %s)", r.id, r.fileAt(step), r.Types.Codec(step.Result, step.Name)+r.readOptions(step))
	return parts{model.Whole: known(r.keepOr(step.Name, call, step.Result, r.b.fail("err")))}
}

func (r *run) writeFile(step *model.Step) *value {
	e := model.Unconverted(step.Field("value"))
	if r.f.mocked {
		action, request := r.request(step)
		r.result(step.Name+" reply", "runtime.Reply", fmt.Sprintf("%s.Do(s, %s, %s)", action, r.id, request))
		return r.evaluate(step.Name, e, e.Type())
	}
	at := r.fileAt(step)
	v := r.evaluate(step.Name, e, e.Type())
	written := v
	if r.MayBeReshaped(e) {
		defer r.Show(goexpr.InData)()
		written = r.evaluate(step.Name+" written", e, e.Type())
	}
	write := "file.Write"
	if step.Appends() {
		write = "file.Append"
		r.f.perform("file.Appending")
	} else if step.Field("sheet") != nil {
		write = "file.WriteSheet"
	}
	r.b.check(fmt.Sprintf("%s(s, %s, %s, %s, %s)", write, r.id, at, r.Types.Writer(v.t, step.Name), written.code))
	return v
}

// declareFiles announces the files that the run is sure to replace or may append to, those of called workflows included.
func (f *function) declareFiles(b *block) {
	for id, entry := range f.table {
		step, ok := entry.stmt.(*model.Step)
		if !ok || !step.Kind.Has(kind.WritesRecords) {
			continue
		}
		path, constant := constantText(step, "path")
		sheet, constantSheet := constantText(step, "sheet")
		if !constant || step.Field("sheet") != nil && !constantSheet {
			continue
		}
		name := strconv.Itoa(id)
		if entry.workflow == f.workflow {
			name = f.id(step)
			f.directive(b, step.Span)
		}
		declare, last := "file.Declare", literal(step, "format", "")
		if step.Appends() {
			declare = "file.DeclareAppend"
		} else if constantSheet {
			declare, last = "file.DeclareSheet", strconv.Quote(sheet)
		}
		if step.FileFormat() == fileformat.XLSX {
			f.linked["file/xlsx"] = true
		}
		b.check(fmt.Sprintf("%s(s, %s, %q, %s)", declare, name, path, last))
	}
}

// sent returns what a step was given, as one object, for a test to look at.
func (r *run) sent(step *model.Step) string {
	var members []string
	if step.Kind == kind.Go {
		for _, arg := range step.Args {
			members = append(members, gotype.Member(strconv.Quote(arg.To.Name), r.argument(arg.To)))
		}
	}
	for _, field := range step.Fields {
		switch name := strconv.Quote(field.Name); {
		case ownField(step, field.Name):
		case field.Def != nil && field.Def.Type.Kind == types.StringKind:
			members = append(members, gotype.Member(name, "value.String("+r.Text(field.Value, field.Def.Place)+")"))
		default:
			members = append(members, gotype.Member(name, r.fieldValue(step, field)))
		}
	}
	return "value.Object(" + gotype.Items(members) + ")"
}
