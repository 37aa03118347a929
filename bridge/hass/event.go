package hass

import (
	"encoding/json"
	"log/slog"
)

// Event is something that happened on Core's event bus.
type Event struct {
	Type    string          `json:"event_type"`
	Data    json.RawMessage `json:"data"`
	Origin  string          `json:"origin"` // Local, or REMOTE for the REST API and a phone's webhook
	Context struct {
		UserID string `json:"user_id"` // set by Core; empty if no user caused the event
	} `json:"context"`
}

// Local is the origin of events from Core itself and from its WebSocket API.
const Local = "LOCAL"

// OnEvent subscribes to one type of event. The rules of Subscribe apply.
func (c *Core) OnEvent(eventType string, handle func(Event)) (cancel func()) {
	return c.Subscribe("subscribe_events", Args{"event_type": eventType}, func(raw json.RawMessage) {
		var event Event
		if err := json.Unmarshal(raw, &event); err != nil {
			slog.Warn("an event from Home Assistant cannot be read", "type", eventType, "cause", err)
			return
		}
		handle(event)
	})
}
