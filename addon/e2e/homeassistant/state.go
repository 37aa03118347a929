package homeassistant

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/hass"
)

// State is an entity's. Both fields are empty if there is no such entity.
type State struct {
	State      string
	Attributes rig.Body
}

// Web returns a client of Core's REST API, with paths such as api/states.
func (u *User) Web(t rig.T) *rig.Client {
	return rig.NewClient(t, CoreURL).With("Authorization", "Bearer "+u.Token)
}

// Do performs an action, such as light.turn_on, and waits for its end.
func (u *User) Do(t rig.T, action string, data rig.Body) {
	t.Helper()
	domain, service, _ := strings.Cut(action, ".")
	args := rig.Body{"domain": domain, "service": service}
	if data != nil {
		args["service_data"] = data
	}
	u.Call(t, "call_service", args, nil)
}

// State reads an entity.
func (u *User) State(t rig.T, entity string) State {
	t.Helper()
	return rig.Decode[State](t, u.Web(t).Do(http.MethodGet, "api/states/"+entity, nil).Text)
}

// AwaitState waits until an entity has the state, and returns its attributes.
func (u *User) AwaitState(t rig.T, entity, want string) rig.Body {
	t.Helper()
	var now State
	rig.Eventually(t, entity+" to be "+want, func() bool {
		now = u.State(t, entity)
		return now.State == want
	})
	return now.Attributes
}

// An Inbox keeps the first JSON objects that arrive somewhere, until they are taken.
type Inbox struct {
	t       rig.T
	of      string
	arrived chan json.RawMessage
}

func newInbox(t rig.T, of string) *Inbox { return &Inbox{t, of, make(chan json.RawMessage, 256)} }

func (i *Inbox) put(object json.RawMessage) {
	select {
	case i.arrived <- object:
	default:
	}
}

// Next waits for the oldest that has not been taken.
func (i *Inbox) Next() rig.Body {
	i.t.Helper()
	select {
	case object := <-i.arrived:
		return rig.Decode[rig.Body](i.t, string(object))
	case <-time.After(rig.Patience):
		i.t.Fatalf("gave up waiting for %s", i.of)
		return nil
	}
}

// Listen collects the data of events of one type, from now to the end of the test.
func (u *User) Listen(t rig.T, eventType string) *Inbox {
	t.Helper()
	inbox := newInbox(t, "the event "+eventType)
	t.Cleanup(u.core.OnEvent(eventType, func(e hass.Event) { inbox.put(e.Data) }))
	u.Call(t, "get_config", nil, nil) // by its answer the subscription is in force
	return inbox
}
