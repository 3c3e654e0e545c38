package edit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/flowc-dev/flowc/analyzer/finding"
	"github.com/flowc-dev/flowc/grammar/source"
	"github.com/flowc-dev/flowc/internal/document"
	"github.com/flowc-dev/flowc/internal/document/edit"
)

type change func(e *edit.Editor, root document.Value)

const refused = "(refused)"

// check makes a change in each text, with both kinds of line ending. A text that opens with a brace is JSON.
func check(t *testing.T, change change, wants map[string]string) {
	t.Helper()
	for before, want := range wants {
		for _, newline := range []string{"\n", "\r\n"} {
			file := source.NewFile("", strings.ReplaceAll(before, "\n", newline))
			root, err := document.Parse(file)
			if err != nil {
				t.Fatalf("%q: %v", before, err)
			}
			editor := edit.In(file)
			change(editor, root)
			got, fixed := finding.Apply(file, []finding.Finding{{File: file, Fix: editor.Fix("change it")}})
			if fixed == 0 {
				got = refused
			} else if _, err := document.Parse(source.NewFile("", got)); err != nil {
				t.Errorf("%q became %q: %v", file.Text, got, err)
			}
			if want := strings.ReplaceAll(want, "\n", file.Newline()); got != want {
				t.Errorf("%q became %q, want %q", file.Text, got, want)
			}
		}
	}
}

func TestReplace(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) { e.Replace(root.Get("a"), "it's é/") }, map[string]string{
		`{"a": 1, "b": 2}`:         `{"a": "it's é/", "b": 2}`,
		`{"a": "\u00e8\/"}`:        `{"a": "it's \u00e9\/"}`,
		"a: x # why\n":             "a: it's é/ # why\n",
		"a: 'x'\n":                 "a: 'it''s é/'\n",
		"a: \"x\"\n":               "a: \"it's é/\"\n",
		"a:\nb: 1\n":               "a: it's é/\nb: 1\n",
		"a:\n  - 1\nb: 1\n":        "a: it's é/\nb: 1\n",
		"a: |\n  x\n  y\nb: 1\n":   "a: it's é/\nb: 1\n",
		"b: &shared x\na: *shared": refused,
		"a: &shared x\nb: *shared": refused,
		"b: 1":                     refused,
	})
	for _, text := range []string{"true", "no", "12", "a: b", "x #y", "", "{a}", " a", "*a"} {
		check(t, func(e *edit.Editor, root document.Value) { e.Replace(root.Get("a"), text) }, map[string]string{"a: x": `a: "` + text + `"`})
	}
}

func TestReplaceText(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) {
		at := strings.Index(root.Get("a").Text(), "old")
		e.ReplaceText(root.Get("a"), at, at+len("old"), `n'e"w`)
	}, map[string]string{
		`{"a": "\u00e9\ud83d\ude00\n\/ o\u006cd\t"}`: `{"a": "\u00e9\ud83d\ude00\n\/ n'e\"w\t"}`,
		"a: x ${{ old }} # why\n":                    "a: x ${{ n'e\"w }} # why\n",
		"a: 'it''s\n  old'\n":                        "a: 'it''s\n  n''e\"w'\n",
		"a: \"\\x41 \\\n  old\"\n":                   "a: \"\\x41 \\\n  n'e\\\"w\"\n",
		"a: | # why\n  x\n\n    y\n  old z\nb: 1\n":  "a: | # why\n  x\n\n    y\n  n'e\"w z\nb: 1\n",
		"a: >-\n  x\n  old\n":                        "a: >-\n  x\n  n'e\"w\n",
		"a: \"x\\\n  \\ old\"\n":                     "a: \"x\\\n  \\ n'e\\\"w\"\n",
		"a: !Sub old\n":                              "a: !Sub n'e\"w\n",
		"a: [old]":                                   refused,
	})
	check(t, func(e *edit.Editor, root document.Value) { e.ReplaceText(root.Get("a"), 0, 0, "x: ") }, map[string]string{
		`{"a": ""}`: `{"a": "x: "}`,
		"a: b":      `a: "x: b"`,
	})
}

func TestAWordIsFoundBehindAnyLayoutAndEscapes(t *testing.T) {
	common := []string{"é", " ", "\t", "\u00a0", "\n  ", "\r\n  ", "\n    "}
	for form, more := range map[string][]string{
		`a: "<%s>"`:    {"\\\n  ", "\\\r\n  ", `\ `, `\n`, `\t`, `\\`, `\_`, `\x20`, `\u00a0`, `\U0001F600`},
		"a: '<%s>'":    {"''", `\`},
		"a: <%s>":      nil,
		"a: |\n  <%s>": nil,
		"a: >\n  <%s>": nil,
	} {
		texts := []string{""}
		for range 3 {
			var longer []string
			for _, text := range texts {
				for _, piece := range slices.Concat(common, more) {
					longer = append(longer, text+piece)
				}
			}
			texts = longer
		}
		for _, text := range texts {
			text = fmt.Sprintf(form, text+"word")
			root, err := document.ParseYAML(text)
			if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			at, want := strings.Index(root.Get("a").Text(), "word"), strings.Index(text, "word")
			if got, found := edit.SpanOfText(root.Get("a"), at, at+len("word")); !found || got != (source.Span{Start: want, End: want + len("word")}) {
				t.Errorf("%q: the word is at %d, not at %v", text, want, got)
				break
			}
		}
	}
}

func TestRename(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) { e.Rename(root.Get("a"), "a.$") }, map[string]string{
		`{"a" : 1}`: `{"a.$" : 1}`, "a: 'x'": "a.$: 'x'", "'a': x": "'a.$': x",
	})
}

func TestSet(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) { e.Set(root, edit.Path{"a", "b"}, true) }, map[string]string{
		`{"x":1}`:                      `{"x":1,"a":{"b":true}}`,
		`{ "a": { "b": false } }`:      `{ "a": { "b": true } }`,
		"{\n\t\"x\": 1\n}":             "{\n\t\"x\": 1,\n\t\"a\": {\n\t\t\"b\": true\n\t}\n}",
		"{\n    \"a\": {}\n}":          "{\n    \"a\": {\n        \"b\": true\n    }\n}",
		"x: 1 # why\n# end\n":          "x: 1 # why\na:\n  b: true\n# end\n",
		"a:\n    x: |\n      y\nz: 1":  "a:\n    x: |\n      y\n    b: true\nz: 1",
		"a:\n  x:\n\nz: 1":             "a:\n  x:\n  b: true\n\nz: 1",
		"a:\nz: 1":                     "a:\n  b: true\nz: 1",
		"a: {}\n":                      "a:\n  b: true\n",
		"a: {x: 1}\n":                  "a: {x: 1, b: true}\n",
		"x: &x {c: 1}\na:\n  <<: *x\n": "x: &x {c: 1}\na:\n  <<: *x\n  b: true\n",
		`{"a": 1}`:                     refused,
	})
	check(t, func(e *edit.Editor, root document.Value) { e.SetBefore(root.Get("a").At(0).Get("x"), "b", 1) }, map[string]string{
		`{"a": [{"x": 1}]}`: `{"a": [{"b": 1, "x": 1}]}`, "a:\n- x: 1\n": "a:\n- b: 1\n  x: 1\n",
	})
}

func TestAppendAndInsert(t *testing.T) {
	item := edit.List{edit.Object{{Key: "p", Content: 1}, {Key: "q", Content: nil}}}
	check(t, func(e *edit.Editor, root document.Value) { e.Append(root, edit.Path{"a"}, item) }, map[string]string{
		`{"a": [1]}`:       `{"a": [1, [{"p": 1, "q": null}]]}`,
		`{"a": null}`:      `{"a": [[{"p": 1, "q": null}]]}`,
		`{"x":1}`:          `{"x":1,"a":[[{"p":1,"q":null}]]}`,
		"a:\n- 1\nb: 2\n":  "a:\n- 1\n- - p: 1\n    q: null\nb: 2\n",
		"a: []\n":          "a:\n  - - p: 1\n      q: null\n",
		`{"a": {"x": []}}`: refused,
	})
	check(t, func(e *edit.Editor, root document.Value) { e.InsertBefore(root.Get("a").At(0), edit.List{}) }, map[string]string{
		"{\"a\": [\n  [1]\n]}": "{\"a\": [\n  [],\n  [1]\n]}", "a:\n  - - 1\n": "a:\n  - []\n  - - 1\n",
	})
}

func TestSwap(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) { e.Swap(root.Get("a").At(0), root.Get("a").At(1)) }, map[string]string{
		`{"a": [[1], []]}`:                 `{"a": [[], [1]]}`,
		"a:\n- - p: 1\n    q: 2\n- []\n":   "a:\n- []\n- - p: 1\n    q: 2\n",
		"a:\n-   - p: 1\n      q: 2\n- []": refused,
	})
}

func TestRemove(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) { e.Remove(root.Get("a").At(0), root.Get("a").At(0).Get("x")) }, map[string]string{
		`{"a": [{"x": 1, "y": 2}]}`:    `{"a": [{"y": 2}]}`,
		`{"a": [{"y": 2, "x": 1}]}`:    `{"a": [{"y": 2}]}`,
		`{"a": [{"x": 1}]}`:            `{"a": [{}]}`,
		"a:\n- x: 1\n  y: 2\n":         "a:\n- y: 2\n",
		"a:\n- y: 2\n  x:\n  - 1\n- 3": "a:\n- y: 2\n- 3",
	})
}

func TestAValueFromAnotherTextIsNotEdited(t *testing.T) {
	check(t, func(e *edit.Editor, root document.Value) {
		inner, _ := document.ParseJSON(root.Get("a").Text())
		e.Rename(root.Get("a"), "b").Replace(inner.At(0), 2)
	}, map[string]string{`{"a": "[1]"}`: refused})
}
