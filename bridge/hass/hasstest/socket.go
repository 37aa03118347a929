package hasstest

import (
	"context"
	"encoding/json"
	"net/http"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"codexbridge/bridge/hass"
)

// A Command answers one type of WebSocket command, given the whole message. It may block.
type Command func(message json.RawMessage) (result any, refusal *hass.Error)

type socket struct {
	conn          *websocket.Conn
	subscriptions map[int]string // the event type of each; guarded by Home.mu
}

// Handle teaches Core a command.
func (h *Home) Handle(kind string, command Command) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.commands[kind] = command
}

// Fire fires an event as user would over the WebSocket API. An empty user stands for an automation.
func (h *Home) Fire(user, eventType string, data any) { h.fire(hass.Local, user, eventType, data) }

// FireFromPhone fires an event through the webhook of user's phone.
func (h *Home) FireFromPhone(user, eventType string, data any) {
	h.fire("REMOTE", user, eventType, data)
}

func (h *Home) fire(origin, user, eventType string, data any) {
	cause := hass.Args{"user_id": nil}
	if user != "" {
		cause["user_id"] = user
	}
	event := hass.Args{"event_type": eventType, "data": data, "origin": origin, "context": cause}
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.sockets {
		for id, wanted := range s.subscriptions {
			if wanted == eventType {
				s.write(hass.Args{"id": id, "type": "event", "event": event})
			}
		}
	}
}

// Subscriptions counts the subscriptions in force.
func (h *Home) Subscriptions() (n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for s := range h.sockets {
		n += len(s.subscriptions)
	}
	return n
}

func (h *Home) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer conn.CloseNow()
	s := &socket{conn, map[int]string{}}
	var auth struct {
		Token string `json:"access_token"`
	}
	s.write(hass.Args{"type": "auth_required"})
	if wsjson.Read(context.Background(), conn, &auth) != nil || auth.Token != Token {
		s.write(hass.Args{"type": "auth_invalid", "message": "Invalid access"})
		return
	}
	h.mu.Lock()
	h.sockets[s] = true
	h.mu.Unlock()
	s.write(hass.Args{"type": "auth_ok"})
	h.answer(s)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sockets, s)
}

func (h *Home) answer(s *socket) {
	for lastID := 0; ; {
		var in struct {
			ID, Subscription int
			Type             string
			EventType        string `json:"event_type"`
		}
		_, message, err := s.conn.Read(context.Background())
		if err != nil || json.Unmarshal(message, &in) != nil || !h.count() {
			return
		}
		h.mu.Lock()
		command := h.commands[in.Type]
		switch {
		case in.ID <= lastID:
			command = fixed(&hass.Error{Code: "id_reuse", Message: "Identifier values have to increase."})
		case in.Type == "subscribe_events":
			s.subscriptions[in.ID], command = in.EventType, fixed(nil)
		case in.Type == "unsubscribe_events":
			delete(s.subscriptions, in.Subscription)
			command = fixed(nil)
		case command == nil:
			command = fixed(&hass.Error{Code: "unknown_command", Message: "Unknown command."})
		}
		h.mu.Unlock()
		lastID = max(lastID, in.ID)
		go func() {
			result, refusal := command(message)
			s.write(hass.Args{"id": in.ID, "type": "result", "success": refusal == nil, "result": result, "error": refusal})
		}()
	}
}

func fixed(refusal *hass.Error) Command {
	return func(json.RawMessage) (any, *hass.Error) { return nil, refusal }
}

// write ignores failure, which the reading side notices.
func (s *socket) write(message hass.Args) { wsjson.Write(context.Background(), s.conn, message) }

// Hang returns a command that is not answered until the test ends.
func Hang(t testing.TB) Command {
	return func(json.RawMessage) (any, *hass.Error) {
		<-t.Context().Done()
		return nil, nil
	}
}
