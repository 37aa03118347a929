package api

import (
	"context"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/account"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// Home Assistant's proxies may mangle pings, so the heartbeat is a message.
const heartbeat = 15 * time.Second

// deltaPace suits a client that draws the text: a message costs a browser, and each proxy on the way, more than its deltas do.
const deltaPace = 50 * time.Millisecond

// Event is one update on the stream. Exactly one field is set.
type Event struct {
	About      *About               `json:"about,omitempty" jsonschema:"the greeting, always first"`
	Health     *codex.Health        `json:"health,omitempty"`
	Account    *account.Account     `json:"account,omitempty"`
	Requests   []ask.Request        `json:"requests,omitzero" jsonschema:"the whole list"`
	Chats      *transcript.ChatPage `json:"chats,omitempty" jsonschema:"the first page, once"`
	Chat       *transcript.Chat     `json:"chat,omitempty" jsonschema:"a chat that is new or has changed"`
	Removed    string               `json:"removed,omitempty" jsonschema:"the id of a chat that was deleted"`
	Transcript *transcript.Snapshot `json:"transcript,omitempty" jsonschema:"the watched chat; item, delta and queue apply to the latest of these"`
	Item       *transcript.Item     `json:"item,omitempty" jsonschema:"replaces the item with its seq, if there is one"`
	Delta      *transcript.Delta    `json:"delta,omitempty"`
	Queue      []transcript.Message `json:"queue,omitzero" jsonschema:"the whole queue"`
	Problem    *problem.Problem     `json:"problem,omitempty" jsonschema:"why the last Watch failed"`
	Changed    string               `json:"changed,omitempty" jsonschema:"a subject to read again, such as tasks; all, on connecting"`
	Heartbeat  bool                 `json:"heartbeat,omitempty" jsonschema:"every 15 seconds"`
}

// Watch is the one message that a client sends on the stream.
type Watch struct {
	Watch string `json:"watch" jsonschema:"the id of the chat to follow, or empty for none"`
	Paced bool   `json:"paced,omitempty" jsonschema:"let deltas gather for up to 50 ms, and get fewer messages"`
}

func (s *Server) stream(c *echo.Context) error {
	// The session's own origin has been checked; the library would compare it with Host instead.
	conn, err := websocket.Accept(c.Response(), c.Request(), &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil // Accept has answered
	}
	defer conn.CloseNow()
	ctx, end := context.WithCancelCause(c.Request().Context())
	defer end(nil)
	defer context.AfterFunc(ctx, func() { conn.CloseNow() })() // frees a write that a client does not read

	reader := feed.NewReader(ctx, end)
	reader.Send("about", s.getAbout())
	defer s.Codex.Watch(reader)()
	defer s.Account.Watch(reader)()
	defer s.Requests.Watch(reader)()
	defer s.Changes.Watch(reader)()
	leave, err := s.Transcripts.WatchList(reader)
	if err != nil {
		explain(err)
		return nil
	}
	defer leave()

	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { end(s.follow(conn, reader)) })
	wg.Go(func() { beat(ctx, reader) })
	for err == nil {
		var batch []byte
		if batch, err = reader.Next(); err == nil {
			err = conn.Write(context.Background(), websocket.MessageText, batch)
		}
	}
	end(err)
	return nil
}

func beat(ctx context.Context, reader *feed.Reader) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			reader.Send("heartbeat", true)
		}
	}
}

// follow moves the reader from chat to chat as the client asks, until the socket closes.
func (s *Server) follow(conn *websocket.Conn, reader *feed.Reader) error {
	leave := func() {}
	defer func() { leave() }()
	for {
		_, message, err := conn.Read(context.Background())
		if err != nil {
			return err
		}
		leave()
		leave = func() {}
		var in Watch
		if err = decodeObject(message, &in); err == nil && in.Watch != "" {
			if reader.Pace(0); in.Paced {
				reader.Pace(deltaPace)
			}
			var joined func()
			if joined, err = s.Transcripts.Watch(in.Watch, reader); err == nil {
				leave = joined
			}
		}
		if err != nil {
			_, p := explain(err)
			reader.Send("problem", p)
		}
	}
}
