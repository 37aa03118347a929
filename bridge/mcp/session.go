package mcp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/tools"
)

const (
	connectPatience = 45 * time.Second
	// workerStartTimeout also covers hashing the package and proving its sandbox, on a slow and busy board.
	workerStartTimeout = 3 * time.Minute
	callPatience       = 2 * time.Minute
	// farewell is the time for a cancellation to reach a server before its session ends.
	farewell = 500 * time.Millisecond
)

var errLost = failure("lost", "The server stopped, or broke off without a proper answer. What it had done by then is unknown.")

// A session is one conversation with a server. It is never used again after a
// step that went wrong, so a late request cannot reach the next call's chat.
type session struct {
	*sdk.ClientSession
	life  context.Context
	end   context.CancelCauseFunc
	meter meter
	idle  *time.Timer // of the kept session; guarded by the link's seat

	step    atomic.Pointer[step]
	listed  atomic.Bool // the stored listing is this session's latest
	retired atomic.Bool
}

func (s *session) usable() bool { return s != nil && s.life.Err() == nil && !s.retired.Load() }

func (s *session) retire() {
	if !s.retired.Swap(true) {
		time.AfterFunc(farewell, func() { s.end(nil) })
	}
}

func (l *link) connect(ctx context.Context) (*session, error) {
	s := &session{}
	s.life, s.end = context.WithCancelCause(l.life)
	s.meter.trip = s.end
	client := sdk.NewClient(&sdk.Implementation{Name: "codex-bridge", Title: "Codex Bridge", Version: l.service.options.Version}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{
			Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{},
		}},
		// Since protocol 2026-07-28, only a client that subscribes hears of a change, and the SDK subscribes only for a handler.
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { s.listed.Store(false) },
		MultiRoundTrip:         &sdk.MultiRoundTripOptions{Disabled: true}, // it would refuse a form before the person learns of it
	})
	client.AddReceivingMiddleware(s.receive)
	connectStart := time.Now()
	timeout := connectPatience
	if l.to.Package != "" {
		timeout = workerStartTimeout
	}
	err := s.do(ctx, nil, timeout, func(ctx context.Context) error {
		transport, err := l.transport(ctx, s)
		if err == nil {
			s.ClientSession, err = client.Connect(ctx, transport, nil)
		}
		return err
	})
	if err != nil {
		s.end(nil)
		return nil, notMCP(err)
	}
	if l.to.Package != "" {
		slog.Debug("worker connected", "package", l.to.Package, "total", time.Since(connectStart))
	}
	l.service.spawn(func() {
		s.Wait()
		s.end(nil)
	})
	l.service.spawn(func() {
		<-s.life.Done()
		s.Close()
		l.client.CloseIdleConnections()
		l.kept.CompareAndSwap(s, nil)
		l.service.changed()
	})
	return s, nil
}

// notMCP explains an error of the steps that every server should manage.
func notMCP(err error) error {
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return failure("refused", "The server refused to talk: %s", refusal.Message)
	} else if errors.Is(err, errLost) {
		return failure("not_mcp", "The server stopped, or did not answer as an MCP server does.")
	}
	return err
}

func (l *link) transport(ctx context.Context, s *session) (sdk.Transport, error) {
	if l.to.Package == "" {
		return l.remote(s), nil
	}
	stream, err := l.service.options.Workers.Start(ctx, l.to.Package, l.to.Revision, l.to.Digest)
	if err != nil {
		if ctx.Err() == nil && !errors.As(err, new(*problem.Problem)) {
			err = failure("not_started", "The server could not be started: %v.", err)
		}
		return nil, err
	}
	l.service.spawn(func() {
		<-s.life.Done()
		stream.Close()
	})
	return &sdk.IOTransport{Reader: io.NopCloser(s.meter.reader(stream)), Writer: stream, MaxLineLength: -1}, nil
}

// do runs one step, within the meter's limits and the patience. It returns ctx's
// error, the server's own *jsonrpc.Error, or a problem.
func (s *session) do(outer context.Context, call *tools.Call, patience time.Duration, run func(context.Context) error) (err error) {
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	defer context.AfterFunc(s.life, func() { cancel(nil) })()
	defer context.AfterFunc(ctx, s.retire)() // which also frees a write to a worker that does not read
	current := begin(ctx, call, patience, cancel)
	defer current.clock.Stop()
	s.meter.reset()
	s.step.Store(current)
	defer s.step.Store(nil)

	if err = contained(ctx, run); err == nil {
		return nil
	}
	for _, cause := range []error{context.Cause(ctx), context.Cause(s.life), err} {
		if known, ok := errors.AsType[*problem.Problem](cause); ok {
			s.retire()
			return known
		}
	}
	const rejectedByTransport = -32005 // the SDK's own, for a reply that is not JSON-RPC
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != rejectedByTransport && outer.Err() == nil {
		return refusal
	}
	if s.retire(); outer.Err() != nil {
		return outer.Err()
	}
	return errLost
}

// contained keeps a hostile answer that makes the SDK panic from ending the program.
func contained(ctx context.Context, run func(context.Context) error) (err error) {
	defer func() {
		if recover() != nil {
			err = errLost
		}
	}()
	return run(ctx)
}

// receive handles what a server sends of its own accord.
func (s *session) receive(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		switch method {
		case "elicitation/create":
			asked, _ := request.GetParams().(*sdk.ElicitParams)
			return s.elicit(ctx, asked), nil
		case "notifications/progress":
			s.step.Load().progress()
		case "roots/list":
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "roots are not shared"}
		}
		return next(ctx, method, request)
	}
}
