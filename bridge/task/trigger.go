package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
)

const (
	defaultCooldown = 300
	secondsPerDay   = 24 * 60 * 60
	maxFilters      = 8
)

// TaskTrigger starts a task when an entity's state changes, or else on an event.
type TaskTrigger struct {
	Entity     string   `json:"entity,omitempty"`
	From       string   `json:"from,omitempty"`
	To         string   `json:"to,omitempty"`
	Above      *float64 `json:"above,omitempty" jsonschema:"in place of from and to: a number that the state crosses"`
	Below      *float64 `json:"below,omitempty"`
	ForSeconds int      `json:"forSeconds,omitempty" jsonschema:"how long the new state must last"`

	Event string            `json:"event,omitempty"`
	Data  map[string]string `json:"data,omitempty" jsonschema:"values that the event's data must have"`

	CooldownSeconds *int `json:"cooldownSeconds,omitempty" jsonschema:"the least time between two starts, 0 for none; 300 unless given"`
}

// echoes are the events that a run's own sensors and notices set off.
var echoes = []string{"state_changed", "state_reported", "call_service"}

func (t *TaskTrigger) tidy() error {
	if t == nil {
		return nil
	}
	t.Entity, t.Event = tidyEntity(t.Entity), prose.OneLine(t.Event)
	t.From = tidyState(t.From)
	t.To = tidyState(t.To)
	t.CooldownSeconds = cmp.Or(t.CooldownSeconds, new(defaultCooldown))
	numeric, named := t.Above != nil || t.Below != nil, t.From != "" || t.To != ""
	filters, _ := json.Marshal(t.Data)
	switch {
	case (t.Entity == "") == (t.Event == ""):
		return invalid("trigger", "A trigger names either an entity or an event.")
	case t.Entity != "" && !isEntity(t.Entity):
		return invalid("trigger", "The trigger's entity is named by its id, such as binary_sensor.front_door.")
	case len(t.Event) > 64 || t.Event == "*":
		return invalid("trigger", "The trigger's event is named by its type, of up to 64 characters, such as zha_event.")
	case isOwn(t.Entity), strings.HasPrefix(t.Event, ownPrefix), slices.Contains(echoes, t.Event):
		return invalid("trigger", "A task's own runs would set that trigger off, without end. Choose another entity or event.")
	case t.Event != "" && (numeric || named || t.ForSeconds != 0), t.Entity != "" && len(t.Data) > 0:
		return invalid("trigger", "States and a duration belong to an entity's trigger, and data to an event's.")
	case numeric && named:
		return invalid("trigger", "A trigger has either states to change from and to, or numbers to cross.")
	case t.Above != nil && t.Below != nil && *t.Above >= *t.Below:
		return invalid("trigger", "No value is above %g and also below %g.", *t.Above, *t.Below)
	case len(t.From) > 255 || len(t.To) > 255 || named && t.From == t.To:
		return invalid("trigger", "The trigger's from and to are different states, of up to 255 characters.")
	case len(t.Data) > maxFilters || len(filters) > 2<<10:
		return invalid("trigger", "An event's trigger tests up to %d values, of 2 KiB in all.", maxFilters)
	case t.ForSeconds < 0 || t.ForSeconds > secondsPerDay:
		return invalid("trigger", "The time that the state must last is 0 to 24 hours.")
	case *t.CooldownSeconds < 0 || *t.CooldownSeconds > 7*secondsPerDay:
		return invalid("cooldown", "The cool-down is 0 to 7 days.")
	}
	return nil
}

// tidyState lowers the states that Home Assistant shows with a capital but holds without. Others, such as a zone's name, keep theirs.
func tidyState(typed string) string {
	state := prose.OneLine(typed)
	if lower := strings.ToLower(state); slices.Contains(strings.Fields("on off open closed home locked unlocked idle playing paused unavailable unknown"), lower) {
		return lower
	}
	return state
}

// String puts the trigger into words.
func (t *TaskTrigger) String() string {
	switch {
	case t == nil:
		return ""
	case t.Event != "":
		return "On the event " + t.Event
	}
	words := "When " + t.Entity + " changes"
	if t.From != "" {
		words += " from " + t.From
	}
	if t.To != "" {
		words += " to " + t.To
	}
	switch {
	case t.Above != nil && t.Below != nil:
		words += fmt.Sprintf(" to between %g and %g", *t.Above, *t.Below)
	case t.Above != nil:
		words += fmt.Sprintf(" to above %g", *t.Above)
	case t.Below != nil:
		words += fmt.Sprintf(" to below %g", *t.Below)
	}
	return words
}

// config is the entity's trigger as Core takes it, so that only a match is ever sent to us.
func (t *TaskTrigger) config() hass.Args {
	config := hass.Args{"trigger": "state", "entity_id": t.Entity}
	if t.ForSeconds > 0 {
		config["for"] = hass.Args{"seconds": t.ForSeconds}
	}
	if t.Above != nil || t.Below != nil {
		config["trigger"], config["above"], config["below"] = "numeric_state", t.Above, t.Below
		maps.DeleteFunc(config, func(_ string, value any) bool { return value == (*float64)(nil) })
		return config
	}
	// A device that drops out and comes back has not changed, unless that is asked for.
	if t.To != "" {
		config["to"] = t.To
	} else {
		config["not_to"] = []string{"unavailable", "unknown"}
	}
	if t.From != "" {
		config["from"] = t.From
	} else if t.To == "" {
		config["not_from"] = []string{"unavailable"}
	}
	return config
}

// subscribe calls fire with what happened. An entity's attributes, which can hold a token, are left behind.
func (t *TaskTrigger) subscribe(core *hass.Core, fire func(data map[string]any)) (cancel func()) {
	if t.Event != "" {
		return core.OnEvent(t.Event, func(e hass.Event) {
			for key, want := range t.Data {
				if gjson.GetBytes(e.Data, gjson.Escape(key)).String() != want {
					return
				}
			}
			fire(map[string]any{"event": e.Type, "data": e.Data})
		})
	}
	return core.Subscribe("subscribe_trigger", hass.Args{"trigger": t.config()}, func(event json.RawMessage) {
		change := gjson.GetBytes(event, "variables.trigger")
		if !change.Get("from_state").IsObject() || !change.Get("to_state").IsObject() {
			return // the entity has only been loaded or removed
		}
		data := map[string]any{"entity_id": t.Entity}
		for name, path := range map[string]string{
			"from": "from_state.state", "to": "to_state.state",
			"name": "to_state.attributes.friendly_name", "unit": "to_state.attributes.unit_of_measurement",
		} {
			if value := change.Get(path); value.Exists() {
				data[name] = value.String()
			}
		}
		fire(data)
	})
}
