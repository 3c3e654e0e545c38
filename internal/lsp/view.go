package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/flowc-dev/flowc/analyzer"
	"github.com/flowc-dev/flowc/analyzer/count"
	"github.com/flowc-dev/flowc/grammar/source"
)

// A view is an analysed document, as one request sees it.
type view struct {
	*analysis
	*mapper
	server *server
	doc    *document
}

func (s *server) view(doc *document) *view {
	return &view{analysis: doc.analysis(), mapper: s.client.encoding.mapper(doc.file), server: s, doc: doc}
}

// onWorkflows wraps a feature as a method for documents that hold workflows of any format. For any other document, the
// method answers null.
func onWorkflows[P, R any](s *server, feature func(*view, *P) (R, error)) method {
	return onDocument(s, feature, func(result *analyzer.Result) bool { return result != nil })
}

// onFlow is onWorkflows for a feature of .flow files alone.
func onFlow[P, R any](s *server, feature func(*view, *P) (R, error)) method {
	return onDocument(s, feature, func(result *analyzer.Result) bool { return result != nil && result.Program != nil })
}

func onDocument[P, R any](s *server, feature func(*view, *P) (R, error), applies func(*analyzer.Result) bool) method {
	type subject struct {
		TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	}
	return func(params []byte) (any, error) {
		return request(func(about *subject) (any, error) {
			doc := s.store.document(pathOf(about.TextDocument.URI))
			if doc == nil {
				return nil, refusal("the document %q is not open", about.TextDocument.URI)
			}
			v := s.view(doc)
			if !applies(v.result) {
				return nil, nil
			}
			return request(func(p *P) (R, error) { return feature(v, p) })(params)
		})(params)
	}
}

func (s *server) location(file *source.File, span source.Span) protocol.Location {
	path := file.Name
	if file.Builtin {
		path = s.copyOnDisk(file)
	}
	return protocol.Location{URI: s.store.uriOf(path), Range: s.client.encoding.mapper(file).rangeOf(span)}
}

// workflows yields those that are written in the document. A template's may be in files that it names.
func (v *view) workflows(yield func(*analyzer.Workflow) bool) {
	for _, workflow := range v.result.Workflows {
		if workflow.Graph.File == v.file && !yield(workflow) {
			return
		}
	}
}

// steps yields the counts of the steps that are written in the document, each with its workflow.
func (v *view) steps(yield func(*analyzer.Workflow, *count.Step) bool) {
	for workflow := range v.workflows {
		for _, step := range workflow.Counts.Steps {
			if step.Call == nil && !step.Node.Hidden && !yield(workflow, step) {
				return
			}
		}
	}
}
