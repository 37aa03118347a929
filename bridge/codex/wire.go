package codex

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"
)

// wire is the session as the JSON-RPC library sees it.
type wire struct{ *Session }

func (w wire) WriteObject(message any) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if _, err := w.stdin.Write(append(line, '\n')); err != nil {
		return ErrGone
	}
	return nil
}

// ReadObject returns the next request or response. It delivers notifications
// itself, in one pass over their bytes, where the library would take four.
func (w wire) ReadObject(message any) error {
	for {
		line, err := w.lines.ReadSlice('\n')
		if err == bufio.ErrBufferFull {
			var rest []byte
			line = bytes.Clone(line)
			rest, err = w.lines.ReadBytes('\n')
			line = append(line, rest...)
		}
		if err != nil {
			return err
		}
		if readDelta(line, &w.delta) {
			w.notify(&w.delta)
			continue
		}
		var head struct {
			ID     json.RawMessage
			Method string
			Params Event
		}
		switch {
		case decode(line, &head) != nil:
			slog.Debug("skipped a line from Codex that is not JSON")
		case head.ID == nil:
			head.Params.Method = head.Method
			w.notify(&head.Params)
		case json.Unmarshal(line, message) == nil:
			return nil
		}
	}
}

// readDelta is the short way for nearly every line of a busy turn. Reflection
// would be a fifth of what a delta costs, and most of what a flood of output does.
func readDelta(line []byte, e *Event) bool {
	rest, _ := bytes.CutPrefix(line, []byte(`{"method":"`))
	method, _, _ := bytes.Cut(rest, []byte(`"`))
	switch string(method) {
	case AnswerDelta:
		e.Method = AnswerDelta
	case OutputDelta:
		e.Method = OutputDelta
	default:
		return false
	}
	_, params, _ := bytes.Cut(rest, []byte(`"params":`))
	e.ThreadID, e.TurnID, e.ItemID, e.Delta = "", "", "", ""
	for key, value := range gjson.Parse(string(params)).ForEach {
		switch key.Str {
		case "threadId":
			e.ThreadID = value.Str
		case "turnId":
			e.TurnID = value.Str
		case "itemId":
			e.ItemID = value.Str
		case "delta":
			e.Delta = value.Str
		}
	}
	return true
}

// decode leaves empty a field whose type is not the one we know by that name.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch {
		return nil
	}
	return err
}

func (w wire) notify(e *Event) {
	if e.Turn != nil {
		e.TurnID = e.Turn.ID
		w.noteTurn(e)
	}
	if e.ThreadID == "" {
		w.observer.Notified(w.Session, e)
	} else if l := w.listener(e.ThreadID); l != nil {
		l.Notified(e)
	}
}

// Handle answers Codex's requests. What no listener approves is declined.
func (w wire) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	e := &Event{Method: request.Method}
	known := e.Method == CommandApproval || e.Method == PatchApproval || e.Method == UserInput
	if !known || request.Params == nil || json.Unmarshal(*request.Params, e) != nil {
		go conn.ReplyWithError(ctx, request.ID, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "this client does not support " + e.Method})
		return
	}
	l := w.listener(e.ThreadID)
	go func() { conn.Reply(ctx, request.ID, replyTo(e, l)) }()
}

func replyTo(e *Event, l Listener) table {
	if e.Method == UserInput {
		if l == nil {
			return answersOf(nil)
		}
		return answersOf(l.Inquire(e))
	}
	if l != nil && l.Approve(e) {
		return table{"decision": "accept"}
	}
	return table{"decision": "decline"}
}

func answersOf(texts map[string]string) table {
	answers := table{}
	for id, text := range texts {
		answers[id] = table{"answers": []string{text}}
	}
	return table{"answers": answers}
}

func (w wire) Close() error { return w.stdout.Close() }
