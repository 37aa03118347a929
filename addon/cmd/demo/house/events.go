package house

import (
	"context"
	"maps"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"
)

// Fire sends an event to those who subscribe to its type, as an automation would.
func (h *House) Fire(eventType string, data any) {
	h.mu.Lock()
	hearers := maps.Clone(h.hearers)
	h.mu.Unlock()
	event := object{"event_type": eventType, "data": data, "origin": "LOCAL"}
	for s, wanted := range hearers {
		if wanted == eventType { // a failure is the reading side's to notice
			wsjson.Write(context.Background(), s.conn, object{"id": s.id, "type": "event", "event": event})
		}
	}
}

// noteSubscription needs the lock.
func (h *House) noteSubscription(conn *websocket.Conn, in gjson.Result) {
	switch in.Get("type").Str {
	case "subscribe_events":
		h.hearers[subscription{conn, in.Get("id").Int()}] = in.Get("event_type").Str
	case "unsubscribe_events":
		delete(h.hearers, subscription{conn, in.Get("subscription").Int()})
	}
}

func (h *House) forget(conn *websocket.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	maps.DeleteFunc(h.hearers, func(s subscription, _ string) bool { return s.conn == conn })
}
