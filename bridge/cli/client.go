package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"codexbridge/bridge/api"
	"codexbridge/bridge/problem"
)

const base = "http://bridge/api/"

type client struct{ http *http.Client }

func newClient(data *string) *client {
	return &client{&http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, err := dial(ctx, *data)
		switch {
		case errors.Is(err, fs.ErrPermission):
			err = problem.New(problem.Forbidden, "forbidden", "the data folder %s belongs to another user", *data)
		case err != nil:
			err = problem.New(problem.Unavailable, "no_server", "no server is running on %s: start `codex-bridge serve`, or name its folder with --data", *data)
		}
		return conn, err
	}}}}
}

// plain drops the URL that net/http puts before an error of ours.
func plain(err error) error {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return p
	}
	return err
}

// segment spells an id or a name, as it was pasted, for a path. An empty one
// goes as a space, so that it reaches the route and is refused there.
func segment(typed string) string { return url.PathEscape(cmp.Or(strings.TrimSpace(typed), " ")) }

func chatPath(id string, rest ...string) string {
	path := "chats/" + segment(id)
	for _, part := range rest {
		path += "/" + segment(part)
	}
	return path
}

// do calls the API. A reader is sent as it is and a writer gets the reply as it is; all else is JSON.
func (c *client) do(ctx context.Context, method, path string, in, out any) error {
	body, raw := in.(io.Reader)
	if !raw && in != nil {
		encoded, err := json.Marshal(in)
		if err != nil {
			return err
		}
		body = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, base+path, body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := c.http.Do(request)
	if err != nil {
		return plain(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusBadRequest {
		p := &problem.Problem{Message: "the server answered " + reply.Status}
		json.NewDecoder(reply.Body).Decode(p)
		return p
	}
	switch out := out.(type) {
	case nil:
		return nil
	case io.Writer:
		_, err := io.Copy(out, reply.Body)
		return err
	}
	return json.NewDecoder(reply.Body).Decode(out)
}

func fetch[T any](ctx context.Context, c *client, method, path string, in any) (out T, err error) {
	err = c.do(ctx, method, path, in, &out)
	return out, err
}

// errDone, from a visitor, ends a stream without an error.
var errDone = errors.New("done")

// follow gives visit each event, with the chat watched if it is not empty. It
// starts over, with new snapshots, for as long as the server is there.
func (c *client) follow(ctx context.Context, chat string, visit func(api.Event) error) error {
	for first := true; ; first = false {
		conn, _, err := websocket.Dial(ctx, base+"stream", &websocket.DialOptions{HTTPClient: c.http})
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && first:
			return plain(err)
		case err != nil:
			return errors.New("the server has stopped")
		}
		if err := read(ctx, conn, chat, visit); errors.Is(err, errDone) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// read returns visit's error, or nil when the socket closes.
func read(ctx context.Context, conn *websocket.Conn, chat string, visit func(api.Event) error) error {
	defer conn.CloseNow()
	conn.SetReadLimit(-1)
	wsjson.Write(ctx, conn, api.Watch{Watch: chat}) // on failure, so does the read
	for {
		_, message, err := conn.Read(ctx)
		if err != nil {
			return nil
		}
		var events []api.Event
		if err := json.Unmarshal(message, &events); err != nil {
			return err
		}
		for _, e := range events {
			if e.Problem != nil {
				return e.Problem
			}
			if err := visit(e); err != nil {
				return err
			}
		}
	}
}
