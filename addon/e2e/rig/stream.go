package rig

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"codexbridge/bridge/api"
)

// Dial opens the WebSocket for a caller that reads it, or pointedly does not.
func (c *Client) Dial() (*websocket.Conn, *http.Response, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	conn, response, err := websocket.Dial(ctx, c.URL+"/api/stream", &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: c.Transport}, HTTPHeader: c.Header, Host: c.Header.Get("Host"),
	})
	if err == nil {
		conn.SetReadLimit(-1)
	}
	return conn, response, err
}

// Stream is one tab: a WebSocket whose events are folded into a View as they come.
type Stream struct {
	t    T
	conn *websocket.Conn

	mu      sync.Mutex
	view    View
	err     error         // why the socket closed
	changed chan struct{} // closed and replaced after each message
}

// Stream opens a tab and waits for its first snapshots.
func (c *Client) Stream() *Stream {
	c.t.Helper()
	conn, _, err := c.Dial()
	Check(c.t, err)
	s := &Stream{t: c.t, conn: conn, changed: make(chan struct{})}
	var reader sync.WaitGroup
	reader.Go(s.read)
	c.t.Cleanup(func() {
		conn.CloseNow()
		reader.Wait()
	})
	s.Await("the first snapshots", func(v View) bool {
		return v.Health.Codex != "" && v.Account.State != "" && v.Requests != nil && v.Chats != nil
	})
	return s
}

func (s *Stream) read() {
	for open := true; open; {
		var events []api.Event
		err := wsjson.Read(context.Background(), s.conn, &events)
		s.mu.Lock()
		for _, event := range events {
			if err == nil {
				err = s.view.Fold(event)
			}
		}
		s.err, open = err, err == nil
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

// Write sends the server one message as it is. A failure shows as a closed socket.
func (s *Stream) Write(message string) {
	s.conn.Write(context.Background(), websocket.MessageText, []byte(message))
}

// Watch follows a chat, and waits for its snapshot.
func (s *Stream) Watch(chatID string) View {
	s.t.Helper()
	Check(s.t, wsjson.Write(context.Background(), s.conn, Body{"watch": chatID}))
	return s.Await("the chat's snapshot", func(v View) bool { return v.Chat.ID == chatID })
}

// Close ends the socket with a normal code.
func (s *Stream) Close() { s.conn.Close(websocket.StatusNormalClosure, "") }

// View returns what the tab shows now.
func (s *Stream) View() View {
	view, _, _ := s.state()
	return view
}

func (s *Stream) state() (View, <-chan struct{}, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view.clone(), s.changed, s.err
}

// Await returns the view once done holds for it. A state that passes quickly may go unseen.
func (s *Stream) Await(what string, done func(View) bool) View {
	s.t.Helper()
	timeout := time.After(Patience)
	for {
		view, changed, err := s.state()
		if done(view) {
			return view
		}
		if err == nil {
			select {
			case <-changed:
				continue
			case <-timeout:
				err = context.DeadlineExceeded
			}
		}
		state, _ := json.Marshal([]any{view.Health, view.Account.State, view.Chat, view.Requests, view.Queue})
		s.t.Fatalf("waiting for %s: %v\n%.2000s\n%s", what, err, state, view.Items)
	}
}

// AwaitClose waits until the server has closed the socket.
func (s *Stream) AwaitClose() {
	s.t.Helper()
	Eventually(s.t, "the socket to close", func() bool {
		_, _, err := s.state()
		return err != nil
	})
}
