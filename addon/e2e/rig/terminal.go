package rig

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/terminal"
)

// Terminal is a client that is attached to a terminal.
type Terminal struct {
	ID     string
	Output Output
	// Stalled keeps it from saying that it has shown the output.
	Stalled atomic.Bool
	// Wait is how it waits for a condition.
	Wait func(t T, what string, done func() bool)

	t      T
	conn   *websocket.Conn
	replay atomic.Int64
	taken  atomic.Int64
	typed  int64
	ended  atomic.Pointer[problem.Problem]
}

// OpenTerminal opens the chat's terminal and attaches to it.
func (c *Chat) OpenTerminal() *Terminal {
	c.t.Helper()
	return c.client.Attach(Decode[terminal.Terminal](c.t, c.client.Post(c.Path+"/terminal", Body{"cols": 200, "rows": 50}).Text).ID)
}

// Attach attaches to a terminal that is open.
func (c *Client) Attach(id string) *Terminal {
	c.t.Helper()
	return DialTerminal(c.t, c.URL, id, &websocket.DialOptions{HTTPHeader: c.Header, Host: c.Header.Get("Host")})
}

// DialTerminal is Attach for a server that is reached in some other way.
func DialTerminal(t T, url, id string, options *websocket.DialOptions) *Terminal {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, url+"/api/terminals/"+id+"/socket", options)
	Check(t, err)
	conn.SetReadLimit(-1)
	term := &Terminal{ID: id, Wait: Eventually, t: t, conn: conn}
	var reader sync.WaitGroup
	reader.Go(term.read)
	t.Cleanup(func() {
		conn.CloseNow()
		reader.Wait()
	})
	return term
}

func (c *Terminal) read() {
	for {
		kind, message, err := c.conn.Read(context.Background())
		if err != nil {
			return
		}
		var event terminal.TerminalEvent
		if kind == websocket.MessageBinary {
			if c.Output.Write(message); !c.Stalled.Load() {
				c.Control(Body{"seen": len(message)})
			}
		} else if json.Unmarshal(message, &event); event.Replay != nil {
			c.replay.Store(int64(*event.Replay))
		} else if event.Ended != nil {
			c.ended.Store(event.Ended)
		} else if c.taken.Add(int64(event.Taken)); event.Heartbeat {
			c.Control(Body{})
		}
	}
}

// Control sends a text message. A failure shows as an end.
func (c *Terminal) Control(message Body) { wsjson.Write(context.Background(), c.conn, message) }

// Send sends one piece of input, without waiting for earlier ones to be taken.
func (c *Terminal) Send(piece string) {
	c.typed += int64(len(piece))
	c.conn.Write(context.Background(), websocket.MessageBinary, []byte(piece))
}

// Type sends input of any length, as the panel does.
func (c *Terminal) Type(input string) {
	c.t.Helper()
	for ; input != ""; input = input[min(len(input), terminal.MaxPiece):] {
		c.Wait(c.t, "input to be taken", func() bool { return c.typed-c.taken.Load() <= terminal.MaxPiece })
		c.Send(input[:min(len(input), terminal.MaxPiece)])
	}
}

// Await waits until the output holds text.
func (c *Terminal) Await(text string) {
	c.t.Helper()
	defer func() {
		if output := c.Output.String(); !strings.Contains(output, text) {
			c.t.Logf("the terminal shows %q", output[max(len(output)-2000, 0):])
		}
	}()
	c.Wait(c.t, text+" in the terminal", func() bool {
		ended := c.ended.Load()
		found := strings.Contains(c.Output.String(), text)
		if !found && ended != nil {
			c.t.Fatalf("the terminal ended before showing %q: %s", text, ended.Message)
		}
		return found
	})
}

// Run enters a command line, waits for its end, and returns what was shown meanwhile, without the line itself.
func (c *Terminal) Run(line string) string {
	c.t.Helper()
	from := len(c.Output.String())
	mark := strconv.Itoa(from)
	c.Type(`echo "begin:$((` + mark + `))"; ` + line + `; echo "end:$((` + mark + `))"` + "\r")
	c.Await("end:" + mark + "\r")
	_, shown, _ := strings.Cut(c.Output.String()[from:], "begin:"+mark+"\r\n")
	shown, _, _ = strings.Cut(shown, "end:"+mark+"\r")
	return strings.ReplaceAll(shown, "\r\n", "\n")
}

// Replayed is how much of the output was old when this client attached.
func (c *Terminal) Replayed() int { return int(c.replay.Load()) }

// AwaitEnd returns why the server has let go of this client.
func (c *Terminal) AwaitEnd() problem.Problem {
	c.t.Helper()
	c.Wait(c.t, "the terminal to end", func() bool { return c.ended.Load() != nil })
	return *c.ended.Load()
}

// Drop loses the connection.
func (c *Terminal) Drop() { c.conn.CloseNow() }
