package home

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	onOff   = "turn_on turn_off toggle"
	selects = "select_option select_first select_last select_next select_previous"
)

// allowed lists, by domain, every action that Codex may call. Each acts on the entities that it is given,
// and on no others. So reload, scene.apply, camera.record and homeassistant.turn_on are not here.
var allowed = map[string]string{
	"alarm_control_panel": "alarm_disarm alarm_arm_home alarm_arm_away alarm_arm_night alarm_arm_vacation alarm_arm_custom_bypass alarm_trigger",
	"automation":          onOff + " trigger",
	"button":              "press",
	"calendar":            "create_event",
	"climate":             onOff + " set_temperature set_humidity set_hvac_mode set_preset_mode set_fan_mode set_swing_mode set_swing_horizontal_mode",
	"counter":             "increment decrement reset set_value",
	"cover":               "open_cover close_cover stop_cover toggle set_cover_position open_cover_tilt close_cover_tilt stop_cover_tilt toggle_cover_tilt set_cover_tilt_position",
	"date":                "set_value",
	"datetime":            "set_value",
	"fan":                 onOff + " set_percentage set_preset_mode set_direction oscillate increase_speed decrease_speed",
	"humidifier":          onOff + " set_mode set_humidity",
	"input_boolean":       onOff,
	"input_button":        "press",
	"input_datetime":      "set_datetime",
	"input_number":        "set_value increment decrement",
	"input_select":        selects,
	"input_text":          "set_value",
	"lawn_mower":          "start_mowing pause stop dock",
	"light":               onOff,
	"lock":                "lock unlock open",
	"media_player": onOff + " volume_up volume_down volume_mute volume_set media_play media_pause media_play_pause media_stop media_next_track " +
		"media_previous_track media_seek play_media select_source select_sound_mode clear_playlist shuffle_set repeat_set join unjoin",
	"number":       "set_value",
	"remote":       onOff + " send_command",
	"scene":        "turn_on",
	"script":       onOff,
	"select":       selects,
	"siren":        onOff,
	"switch":       onOff,
	"text":         "set_value",
	"time":         "set_value",
	"timer":        "start pause cancel finish change",
	"todo":         "add_item update_item remove_item remove_completed_items",
	"vacuum":       "start pause stop return_to_base locate clean_spot clean_area set_fan_speed",
	"valve":        "open_valve close_valve stop_valve toggle set_valve_position",
	"water_heater": "turn_on turn_off set_temperature set_operation_mode set_away_mode",
}

// queries are the actions that only read.
var queries = []string{"weather.get_forecasts", "calendar.get_events", "todo.get_items", "schedule.get_schedule"}

// guardedDomains always ask, and say what their entities are.
var guardedDomains = map[string]string{
	"lock": "a lock", "alarm_control_panel": "an alarm panel", "valve": "a valve",
	"scene": "a scene", "script": "a script", "automation": "an automation",
}

// shades are the classes of cover through which nobody comes in. One with no class may be a door.
var shades = []string{"awning", "blind", "curtain", "damper", "shade", "shutter", "window"}

// scripted are the integrations whose entities run steps or commands that the user wrote.
var scripted = []string{"template", "command_line", "universal", "wake_on_lan", "panasonic_viera"}

func isAllowed(action string) bool {
	domain, name, _ := strings.Cut(action, ".")
	return slices.Contains(strings.Fields(allowed[domain]), name)
}

func checkAllowed(action string) error {
	switch domain := domainOf(action); {
	case isAllowed(action):
		return nil
	case slices.Contains(queries, action):
		return fmt.Errorf("%s only reads; use the tool query", action)
	case allowed[domain] != "":
		return fmt.Errorf("%.100s is not an action that Codex may call; in this domain, those are: %s", action, allowed[domain])
	}
	return fmt.Errorf("%.100s is not an action that Codex may call. Only controls of devices and helpers, scenes, scripts and automations are, "+
		"each in the entity's own domain, such as light.turn_on; list_actions has them", action)
}

// administers reports whether an entity runs the system, as the switch of an add-on does.
func (e *entity) administers() bool { return e.Platform == "hassio" }

// barrier says what an entity is, if it keeps people out or water in.
func (e *entity) barrier() string {
	switch domain := e.domain(); {
	case domain == "cover" && e.Class == "":
		return "a cover that may be a door or gate"
	case domain == "cover" && !slices.Contains(shades, e.Class):
		return "a door or gate"
	case isEditable(domain):
		return ""
	default:
		return guardedDomains[domain]
	}
}

// A guard is why an action on an entity always asks.
type guard struct {
	entity *entity
	why    string // such as "is a lock"
}

func (v *view) guards(entities []*entity) (guards []guard) {
	// A device and its children are one piece of hardware.
	whole := func(e *entity) string { return cmp.Or(v.devices[e.Device].Parent, e.Device) }
	behind := map[string]string{} // by the id of a switch or a device
	for _, e := range v.entities {
		if what := e.barrier(); what != "" {
			for _, id := range []string{e.Wraps, whole(e)} {
				behind[id] = max(behind[id], what) // any one, but always the same
			}
		}
	}
	delete(behind, "")
	for _, e := range entities {
		var why string
		switch {
		case e.barrier() != "":
			why = "is " + e.barrier()
		case isEditable(e.domain()):
			why = "is " + guardedDomains[e.domain()] + ", which can reach anything"
		case behind[e.ID] != "":
			why = "works " + behind[e.ID]
		case behind[whole(e)] != "" && e.domain() != "light": // such as a lock's button to unlatch
			why = "is part of " + behind[whole(e)]
		case slices.Contains(scripted, e.Platform):
			why = "runs steps of its own, which can reach anything"
		case e.domain() == "button" && (e.Class == "restart" || e.Class == "update"):
			why = "makes a device " + e.Class
		case e.domain() == "button" && e.Upkeep: // shutting down and resetting have no class
			why = "maintains a device"
		default:
			continue
		}
		guards = append(guards, guard{e, why})
	}
	return guards
}
