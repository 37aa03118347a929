package house

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func (h *House) answer(in gjson.Result) (result any, known bool) {
	switch in.Get("type").Str {
	case "subscribe_events", "unsubscribe_events", "fire_event":
	case "render_template": // the subscription is accepted, and no result is ever sent
	case "config/device_registry/list", "config/floor_registry/list", "config/label_registry/list", "config/auth/list", "logbook/get_events", "system_log/list":
		result = []any{}
	case "auth/current_user":
		result = object{"is_admin": true}
	case "repairs/list_issues":
		result = object{"issues": []any{}}
	case "get_config":
		result = object{
			"location_name": "Demo home", "time_zone": zoneName, "version": "2026.12.4", "state": "RUNNING", "currency": "EUR",
			"unit_system": object{"temperature": "°C", "length": "km"},
		}
	case "get_states":
		result = h.each((*entity).stateObject)
	case "config/entity_registry/list":
		result = h.each((*entity).entry)
	case "config/entity_registry/list_for_display":
		result = object{"entities": h.each(func(e *entity) any {
			return object{"ei": e.id, "pl": e.domain(), "ai": e.area, "lb": []any{}, "en": e.name}
		})}
	case "entity/source": // all are in the registry
		result = object{}
	case "config/area_registry/list":
		result = h.areas()
	case "extract_from_target":
		result = object{"referenced_entities": h.inAreas(in.Get("target.area_id"))}
	case "get_services":
		result = object{"light": object{"turn_on": object{}, "turn_off": object{}}, "lock": object{"lock": object{}, "unlock": object{}}}
	case "call_service":
		h.act(in.Get("service").Str, in.Get("target.entity_id"))
	case "validate_config":
		result = object{"actions": object{"valid": true}}
	case "automation/config", "script/config":
		result = object{"config": h.configs[in.Get("entity_id").Str]}
	case "trace/list":
		result = []any{}
		if in.Get("domain").Str == "automation" && cmp.Or(in.Get("item_id").Str, hallway) == hallway {
			result = []any{lastNight()}
		}
	case "trace/get":
		result = lastNight()
	case "recorder/list_statistic_ids":
		result = meters()
	case "recorder/statistics_during_period":
		result = over(in, "statistic_ids", getEnergyRows)
	case "recorder/statistic_during_period":
		span := in.Get("fixed_period")
		result = object{"change": sumEnergy(in.Get("statistic_id").Str, span.Get("start_time").Time(), span.Get("end_time").Time())}
	case "config/entity_registry/get_entries":
		result = h.getExtendedEntries(in.Get("entity_ids"))
	case "history/history_during_period":
		result = over(in, "entity_ids", h.history)
	default:
		return nil, false
	}
	return result, true
}

// stateObject and entry have every field of Core's, so that the benchmark reads as many bytes.
func (e *entity) stateObject() any {
	attributes := object{"friendly_name": e.name}
	maps.Copy(attributes, e.attributes)
	return object{
		"entity_id": e.id, "state": e.state, "attributes": attributes, "last_changed": e.changed, "last_updated": e.changed, "last_reported": e.changed,
		"context": object{"id": e.key()[:26], "parent_id": nil, "user_id": nil},
	}
}

func (e *entity) entry() any {
	return object{
		"entity_id": e.id, "id": e.key(), "unique_id": cmp.Or(e.unique, e.key()), "platform": e.domain(), "area_id": e.area, "original_name": e.name,
		"categories": object{}, "config_entry_id": e.key()[:26], "config_subentry_id": nil, "created_at": 1.7e9, "modified_at": 1.7e9, "device_id": nil,
		"disabled_by": nil, "entity_category": nil, "hidden_by": nil, "icon": nil, "labels": []any{}, "name": nil, "next_name_part": nil,
		"options": object{"conversation": object{"should_expose": false}}, "translation_key": nil,
	}
}

func (h *House) getExtendedEntries(ids gjson.Result) object {
	entries := object{}
	for id := range ids.Values() {
		if e := h.entities[id.Str]; e != nil {
			entry := e.entry().(object)
			maps.Copy(entry, object{"aliases": []any{nil}, "capabilities": nil, "device_class": nil, "original_device_class": nil, "original_icon": nil})
			entries[e.id] = entry
		}
	}
	return entries
}

func (e *entity) key() string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(e.id))) }

func (h *House) areas() (areas []object) {
	seen := map[string]bool{"": true}
	for _, e := range h.entities {
		if !seen[e.area] {
			seen[e.area] = true
			areas = append(areas, object{"area_id": e.area, "name": strings.ToUpper(e.area[:1]) + strings.ReplaceAll(e.area[1:], "_", " ")})
		}
	}
	return areas
}

func (h *House) inAreas(areas gjson.Result) (ids []string) {
	for id, e := range h.entities {
		if slices.ContainsFunc(areas.Array(), func(area gjson.Result) bool { return area.Str == e.area }) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (h *House) act(service string, ids gjson.Result) {
	state := map[string]string{"turn_on": "on", "turn_off": "off", "lock": "locked", "unlock": "unlocked"}[service]
	for _, id := range ids.Array() {
		if e := h.entities[id.Str]; e != nil && state != "" {
			e.state, e.changed = state, time.Now()
		}
	}
}

// over answers a question about a span of time, for each of its ids.
func over(in gjson.Result, key string, rows func(id, period string, start, end time.Time) []object) object {
	all := object{}
	for _, id := range in.Get(key).Array() {
		all[id.Str] = rows(id.Str, in.Get("period").Str, in.Get("start_time").Time().In(zone), in.Get("end_time").Time())
	}
	return all
}
