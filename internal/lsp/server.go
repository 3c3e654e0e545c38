// Package lsp is flowc's language server. It offers the analyzer of the command line over the Language Server Protocol.
// Each feature has a file of its own.
//
// Messages are handled one at a time, in order, and analysis is lazy and incremental. Suppose that main.flow imports
// lib.flow, both are open, and the user quickly types "abc" in lib.flow:
//
//  1. Each keystroke replaces lib.flow's document in the store with one that is not yet analysed. It also
//     replaces main.flow's, because the last analysis of main.flow read lib.flow. Nothing is parsed yet.
//  2. The goroutine that publishes diagnostics takes the newest document of lib.flow, and then of main.flow.
//     Versions that were replaced in the meantime are never analysed.
//  3. The analysis of lib.flow parses only the statements around the edit, and reuses the rest of the last
//     syntax tree. It checks the whole file again, but not its unchanged imports.
//  4. A request, such as a hover, waits for the same analysis, or starts it. So it sees the current text.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/flowc-dev/flowc/analyzer"
)

// Options say what a server checks, and how it names itself.
type Options struct {
	Rules []*analyzer.Analyzer
	// Platform, if set, stands in for the platform of each workflow.
	Platform string
	Version  string
}

// ErrNoShutdown says that the client left without asking the server to shut down.
var ErrNoShutdown = errors.New("the editor left without a shutdown request")

// Serve answers one client until it says exit, its input ends or ctx is done. It writes nothing after it has returned.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	output := &outlet{to: out}
	defer output.shut()
	s := &server{options: options, ctx: ctx, conn: newConn(ctx, in, output), store: newStore(options), exited: make(chan struct{}, 1)}
	s.methods = s.newMethods()
	s.conn.Go(ctx, s.handle)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-s.exited:
	case <-s.conn.Done():
		if err := s.conn.Err(); err != nil {
			return err
		}
	}
	if !s.shutDown.Load() {
		return ErrNoShutdown
	}
	return nil
}

// A method answers one kind of request or notification.
type method func(params []byte) (any, error)

func (s *server) newMethods() map[string]method {
	return map[string]method{
		protocol.MethodInitialize:  request(s.initialize),
		protocol.MethodInitialized: notification(s.initialized),
		protocol.MethodShutdown:    s.shutdown,
		protocol.MethodExit:        s.exit,

		protocol.MethodTextDocumentDidOpen:                notification(s.didOpen),
		protocol.MethodTextDocumentDidChange:              notification(s.didChange),
		protocol.MethodTextDocumentDidClose:               notification(s.didClose),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     notification(s.didChangeWatchedFiles),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification(s.didChangeWorkspaceFolders),

		protocol.MethodTextDocumentCodeAction: onWorkflows(s, (*view).codeActions),
		protocol.MethodTextDocumentCodeLens:   onWorkflows(s, (*view).codeLenses),
		protocol.MethodTextDocumentHover:      onWorkflows(s, (*view).hover),
		protocol.MethodTextDocumentInlayHint:  onWorkflows(s, (*view).inlayHints),

		protocol.MethodTextDocumentCompletion:         onFlow(s, (*view).completion),
		protocol.MethodTextDocumentDefinition:         onFlow(s, (*view).definition),
		protocol.MethodTextDocumentDocumentHighlight:  onFlow(s, (*view).highlights),
		protocol.MethodTextDocumentDocumentSymbol:     onFlow(s, (*view).documentSymbols),
		protocol.MethodTextDocumentFoldingRange:       onFlow(s, (*view).foldingRanges),
		protocol.MethodTextDocumentFormatting:         onFlow(s, (*view).formatting),
		protocol.MethodTextDocumentPrepareRename:      onFlow(s, (*view).prepareRename),
		protocol.MethodTextDocumentReferences:         onFlow(s, (*view).references),
		protocol.MethodTextDocumentRename:             onFlow(s, (*view).rename),
		protocol.MethodTextDocumentSemanticTokensFull: onFlow(s, (*view).semanticTokens),
		protocol.MethodWorkspaceSymbol:                request(s.workspaceSymbols),
	}
}

// handle never fails for a notification, since that would end the connection.
func (s *server) handle(_ context.Context, req *jsonrpc2.Request) (any, error) {
	result, err := s.dispatch(req.Method(), req.Params())
	if req.IsCall() {
		return result, err
	}
	if err != nil && !errors.Is(err, jsonrpc2.ErrMethodNotFound) {
		s.log(fmt.Sprintf("%s: %v", req.Method(), err))
	}
	return nil, nil
}

func (s *server) dispatch(name string, params []byte) (result any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log(crashReport(cause))
			result, err = nil, jsonrpc2.Errorf(jsonrpc2.InternalError, "a bug in flowc: %v", cause)
		}
	}()
	if err := s.admit(name); err != nil {
		return nil, err
	}
	if answer := s.methods[name]; answer != nil {
		return answer(params)
	}
	return nil, jsonrpc2.ErrMethodNotFound
}

// crashReport formats a recovered panic. Call it in the deferred function, so that the stack is that of the panic.
func crashReport(cause any) string { return fmt.Sprintf("panic: %v\n%s", cause, debug.Stack()) }

func request[P, R any](answer func(*P) (R, error)) method {
	return func(data []byte) (any, error) {
		params := new(P)
		if err := protocol.Unmarshal(data, params); err != nil {
			return nil, jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
		}
		return answer(params)
	}
}

func notification[P any](act func(*P) error) method {
	return request(func(params *P) (any, error) { return nil, act(params) })
}

// refusal is the error for a well-formed request that cannot be met. Editors show its message.
func refusal(format string, args ...any) error {
	return jsonrpc2.Errorf(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), format, args...)
}

// notify drops the error, which only says that the client has gone.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

// ask sends a request whose answer does not matter, and does not wait for it.
func (s *server) ask(method string, params any) {
	go func() { _, _ = s.conn.Call(s.ctx, method, params, nil) }()
}

func (s *server) log(message string) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: message})
}
