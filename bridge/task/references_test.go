package task

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
)

// serveRegistry gives the mock Core the entities in registryIDs, which maps entity IDs to registry IDs.
// The returned function renames an entity, creates one if oldID is empty, or removes one if newID is.
func (w *world) serveRegistry(registryIDs map[string]string) (changeEntityID func(oldID, newID string)) {
	snapshot := func() (copied map[string]string) {
		w.locked(func() { copied = maps.Clone(registryIDs) })
		return copied
	}
	w.home.Route("GET /states/{id}", func(response http.ResponseWriter, request *http.Request) {
		if _, found := snapshot()[request.PathValue("id")]; !found {
			response.WriteHeader(http.StatusNotFound)
		}
		io.WriteString(response, "{}")
	})
	w.home.Handle("config/entity_registry/get_entries", func(message json.RawMessage) (any, *hass.Error) {
		entries := map[string]*registryEntry{}
		for _, entityID := range gjson.GetBytes(message, "entity_ids").Array() {
			entries[entityID.Str] = nil
			if registryID, found := snapshot()[entityID.Str]; found {
				entries[entityID.Str] = &registryEntry{ID: registryID, EntityID: entityID.Str}
			}
		}
		return entries, nil
	})
	w.home.Handle("config/entity_registry/list", func(json.RawMessage) (any, *hass.Error) {
		var entries []registryEntry
		for entityID, registryID := range snapshot() {
			entries = append(entries, registryEntry{ID: registryID, EntityID: entityID})
		}
		return entries, nil
	})
	return func(oldID, newID string) {
		w.locked(func() {
			registryID, found := registryIDs[oldID]
			if !found {
				registryID = "created-" + newID
			}
			delete(registryIDs, oldID)
			if newID != "" {
				registryIDs[newID] = registryID
			}
		})
		w.home.Fire("", "entity_registry_updated", hass.Args{"entity_id": newID, "old_entity_id": oldID})
		w.pass(time.Second)
	}
}

func (w *world) expectProblem(id, expectedPrefix string) {
	w.t.Helper()
	actual := w.task(id).Problem
	if !strings.HasPrefix(actual, expectedPrefix) || (actual == "") != (expectedPrefix == "") {
		w.t.Errorf("the problem is %q, expected %q", actual, expectedPrefix)
	}
}

func TestTasksFollowEntityRenames(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		changeEntityID := w.serveRegistry(map[string]string{"sensor.door": "1", "camera.porch": "2"})
		stateTask := w.add(`{"trigger": {"entity": "sensor.door"}, "camera": "camera.porch"}`)
		eventTask := w.add(`{"trigger": {"event": "button", "data": {"entity_id": "sensor.door"}}}`)
		listEntityIDs := func() []string {
			detail := w.task(stateTask)
			return []string{detail.Trigger.Entity, detail.Camera, w.task(eventTask).Trigger.Data["entity_id"]}
		}
		opened := w.task(stateTask)
		check(w.t, w.Pause(stateTask))

		changeEntityID("sensor.door", "sensor.gate")
		equal(w.t, "the entity IDs after a rename", listEntityIDs(), []string{"sensor.gate", "camera.porch", "sensor.gate"})
		w.home.Fire("", "button", hass.Args{"entity_id": "sensor.gate"})
		w.pass(time.Second)
		equal(w.t, "the runs started by the new entity ID", len(w.runs(eventTask)), 1)
		_, err := w.Replace(w.t.Context(), stateTask, TaskUpdate{Version: opened.Version, TaskSpec: TaskSpec{opened.TaskSettings, opened.TaskTexts}})
		refused(w.t, "an update from before the rename", err, "changed after you read it")

		w.halt()
		changeEntityID("camera.porch", "camera.yard")
		changeEntityID("sensor.gate", "sensor.hatch")
		changeEntityID("", "sensor.gate") // another entity takes the old ID
		w.start()
		w.pass(time.Second)
		equal(w.t, "the entity IDs after renames while stopped", listEntityIDs(), []string{"sensor.hatch", "camera.yard", "sensor.hatch"})
		w.expectProblem(stateTask, "")
	})
}

func TestMissingEntityIsAProblemUntilItReturns(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		changeEntityID := w.serveRegistry(map[string]string{"sensor.door": "1", "camera.porch": "2"})
		id := w.add(`{"trigger": {"entity": "sensor.door"}, "camera": "camera.porch"}`)
		changeEntityID("sensor.door", "")
		w.expectProblem(id, "The entity sensor.door is missing or disabled in Home Assistant, so the trigger cannot fire.")
		equal(w.t, "the problem in the list", w.List().Tasks[0].Problem, w.task(id).Problem)

		changeEntityID("", "sensor.door")
		w.expectProblem(id, "")
		changeEntityID("sensor.door", "sensor.gate")
		equal(w.t, "the entity ID after the replacement is renamed", w.task(id).Trigger.Entity, "sensor.gate")

		w.locked(func() { w.state = "NOT_RUNNING" })
		changeEntityID("camera.porch", "")
		w.expectProblem(id, "") // Core has not loaded all entities yet
		w.locked(func() { w.state = hass.Running })
		w.home.Fire("", "homeassistant_started", hass.Args{})
		w.pass(time.Second)
		w.expectProblem(id, "The entity camera.porch is missing")

		requestCount := w.home.Requests()
		w.pass(day)
		equal(w.t, "the requests while idle", w.home.Requests(), requestCount)

		w.alone = true
		w.restartAt(w.time().Format(time.RFC3339))
		w.expectProblem(id, "A trigger, a camera or an automation needs Home Assistant.")
	})
}

func TestMissingDestinationIsAProblem(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		const phoneID = "mobile_app_pixel"
		w.locked(func() { w.phones = []string{phoneID} })
		id := w.add(`{"notify": "problems", "destinations": {"to": ["list", "` + phoneID + `", "ntfy"]}}`)
		w.expectProblem(id, "")

		w.locked(func() { w.removedChannels = []string{"ntfy"} })
		w.expectProblem(id, "The channel ntfy was removed")

		w.locked(func() { w.phones = nil })
		w.home.Fire("", "service_removed", hass.Args{"domain": "notify", "service": phoneID})
		w.pass(time.Second)
		w.expectProblem(id, "The phone mobile_app_pixel is missing")

		w.edit(id, func(spec *TaskSpec) { spec.Notify = Never })
		w.expectProblem(id, "")
	})
}
