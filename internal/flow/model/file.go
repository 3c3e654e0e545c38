package model

import (
	"slices"
	"strings"

	"github.com/flowc-dev/flowc/internal/flow/kind"
	"github.com/flowc-dev/flowc/internal/flow/types"
	"github.com/flowc-dev/flowc/runtime/shared/fileformat"
)

// FileFormat returns the format of a file.read or a file.write, or "" if it is known only in the run.
func (s *Step) FileFormat() string {
	if format, _ := Constant[string](s.Field("format")); format != "" {
		return format
	}
	name, known := Constant[string](s.Field("path"))
	if template, ok := s.Field("path").(*Template); ok {
		name = template.Pieces[len(template.Pieces)-1].Text
		known = strings.Contains(name, ".")
	}
	switch {
	case known:
		return fileformat.Of(name)
	case s.Field("sheet") != nil:
		return fileformat.XLSX
	}
	return ""
}

// ReadsFile reports whether the step may read a local file: the one in its path, or one that it attaches.
func (s *Step) ReadsFile() bool {
	return s.Kind.Has(kind.ReadsFile) || slices.ContainsFunc(s.Fields, func(field StepField) bool {
		return field.Def != nil && field.Def.Place == kind.InAttachments && field.Value != nil && mayHavePath(field.Value)
	})
}

// mayHavePath reports whether a list of attachments may have one with a path.
func mayHavePath(attachments Expr) bool {
	paths, written := AttachedPaths(attachments)
	if written {
		return len(paths) > 0
	}
	t := Unconverted(attachments).Type()
	return t.Kind != types.ListKind || t.Elem.Kind != types.ObjectKind || t.Elem.Field("path") != nil
}

// AttachedPaths returns the paths that are written in a list of attachments, and whether it can have no others.
func AttachedPaths(attachments Expr) (paths []Expr, all bool) {
	objects, all := AttachedObjects(attachments)
	for _, object := range objects {
		for _, entry := range object.Entries {
			if entry.Key == "path" {
				paths = append(paths, entry.Value)
			}
			all = all && entry.Key != "" // A key that is not written out could be "path".
		}
	}
	return paths, all
}

// AttachedObjects returns the entries that are written out in a list of attachments, and whether it can have no others.
func AttachedObjects(e Expr) (objects []*Object, all bool) {
	var parts []Expr
	switch e := Unconverted(e).(type) {
	case *Object:
		return []*Object{e}, true
	case *Merge:
		merged := &Object{Typed: e.Typed, Entries: []Entry{{}}} // The entry with no key stands for the spread fields.
		for _, part := range e.Parts {
			if written, ok := part.(*Object); ok {
				merged.Entries = append(merged.Entries, written.Entries...)
			}
		}
		return []*Object{merged}, true
	case *Const:
	case *List:
		parts = e.Entries
	case *Each:
		parts = []Expr{e.Body}
	case *Choice:
		parts = []Expr{e.Then, e.Else}
	case *Binary:
		parts = []Expr{e.X, e.Y}
	default:
		return nil, false
	}
	all = true
	for _, part := range parts {
		more, written := AttachedObjects(part)
		objects, all = append(objects, more...), all && written
	}
	return objects, all
}
