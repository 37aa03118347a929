package api

import (
	"context"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/terminal"
)

// TerminalMessage describes the text messages on a terminal's socket, each of which is one of these, unwrapped.
type TerminalMessage struct {
	Event   terminal.TerminalEvent   `json:"event" jsonschema:"from the server"`
	Control terminal.TerminalControl `json:"control" jsonschema:"from the client"`
}

func (s *Server) terminalRoutes() []route {
	return []route{
		get("GET /api/terminals", "List the open terminals", func(*echo.Context) ([]terminal.Terminal, error) {
			return s.Terminals.List(), nil
		}),
		call("POST /api/chats/:id/terminal", "Open the chat's terminal, or return the one that is open", func(c *echo.Context, in terminal.TerminalSize) (terminal.Terminal, error) {
			return s.Terminals.Open(c.Param("id"), in)
		}),
		act("DELETE /api/terminals/:id", "Close a terminal, ending all that it started", func(c *echo.Context) error {
			return s.Terminals.Close(c.Param("id"))
		}),
		get("GET /api/terminals/:id/socket", "A WebSocket: bytes in binary messages, all else in text ones", func(c *echo.Context) (TerminalMessage, error) {
			s.attachTerminal(c)
			return TerminalMessage{}, nil
		}),
	}
}

func (s *Server) attachTerminal(c *echo.Context) {
	conn, err := websocket.Accept(c.Response(), c.Request(), &websocket.AcceptOptions{InsecureSkipVerify: true}) // as for the stream
	if err != nil {
		return // Accept has answered
	}
	defer conn.CloseNow()
	conn.SetReadLimit(terminal.MaxPiece)
	ctx, end := context.WithCancel(c.Request().Context())
	defer end()
	// Neither a refused upgrade nor a close code gets through ingress, so the reason is a message.
	refuse := func(err error) {
		_, p := explain(err)
		wsjson.Write(ctx, conn, terminal.TerminalEvent{Ended: p})
	}
	client, err := s.Terminals.Attach(c.Param("id"))
	if err != nil {
		refuse(err)
		conn.Close(websocket.StatusNormalClosure, "")
		return
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	defer end()
	wg.Go(func() {
		defer end()
		if err := readTerminal(ctx, conn, client); err != nil {
			refuse(err)
		}
	})
	wg.Go(func() {
		defer client.Leave()
		for tick := time.Tick(heartbeat); ; client.Beat() {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	})
	for err == nil {
		output, event := client.Next()
		if ctx.Err() != nil {
			return
		} else if output != nil {
			err = conn.Write(ctx, websocket.MessageBinary, output)
		} else if err = wsjson.Write(ctx, conn, event); event.Ended != nil {
			conn.Close(websocket.StatusNormalClosure, "") // waits, so that what was sent is not lost to a reset
			return
		}
	}
}

// readTerminal returns what is wrong with a message, or nil when the client has gone or fallen silent.
func readTerminal(ctx context.Context, conn *websocket.Conn, client *terminal.Client) error {
	const patience = 3 * heartbeat
	silence := time.AfterFunc(patience, func() { conn.CloseNow() })
	defer silence.Stop()
	for {
		kind, message, err := conn.Read(ctx)
		if err != nil {
			return nil
		}
		silence.Reset(patience)
		var control terminal.TerminalControl
		if kind == websocket.MessageBinary {
			err = client.Type(message)
		} else if err = decodeObject(message, &control); err == nil {
			client.Control(control)
		}
		if err != nil {
			return err
		}
	}
}
