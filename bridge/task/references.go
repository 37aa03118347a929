package task

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/notify"
)

const (
	referenceCheckTimeout = time.Minute
	referenceRetryDelay   = time.Minute

	// existenceTemplate has a new result only when an entity in entity_ids gains or loses its state.
	// Core tracks an existing entity only if the template reads one of its properties, hence .state.
	existenceTemplate = `{% for id in entity_ids %}{{ states[id] is none or states[id].state is none }} {% endfor %}`
)

// references are the entities and phones in Home Assistant that tasks depend on. Both lists are sorted and distinct.
type references struct {
	entityIDs []string
	phoneIDs  []string
}

func (r references) equal(other references) bool {
	return slices.Equal(r.entityIDs, other.entityIDs) && slices.Equal(r.phoneIDs, other.phoneIDs)
}

func collectReferences(settings ...TaskSettings) references {
	entityIDs := map[string]bool{}
	phoneIDs := map[string]bool{}
	for _, task := range settings {
		for _, id := range task.listEntityIDs() {
			entityIDs[id] = true
		}
		for _, id := range task.listActiveDestinations() {
			if notify.IsPhoneID(id) {
				phoneIDs[id] = true
			}
		}
	}
	return references{slices.Sorted(maps.Keys(entityIDs)), slices.Sorted(maps.Keys(phoneIDs))}
}

func (t TaskSettings) listActiveDestinations() []string {
	if t.Notify == Never {
		return nil
	}
	return t.Destinations.To
}

func (s *Service) listReferences() references {
	s.mu.Lock()
	defer s.mu.Unlock()
	settings := make([]TaskSettings, 0, len(s.tasks))
	for _, e := range s.tasks {
		settings = append(settings, e.Settings)
	}
	return collectReferences(settings...)
}

// watchReferences follows entity renames and maintains s.missingIDs until ctx ends.
// It sends Core nothing while no task has a reference.
func (s *Service) watchReferences(ctx context.Context) {
	var subscribed references
	unsubscribe := func() {}
	var retryTimer <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.referencesStale:
		case <-retryTimer:
		}
		retryTimer = nil
		current := s.listReferences()
		if !current.equal(subscribed) { // subscribe before the check, so that no change falls between the two
			unsubscribe()
			unsubscribe = s.subscribeToReferences(current)
			subscribed = current
		}
		err := s.checkReferences(ctx, current)
		if err != nil && ctx.Err() == nil && s.Core.Connection().State == hass.Connected { // a new connection starts a check anyway
			slog.Warn("could not check the entities and phones that tasks use", "cause", err)
			retryTimer = time.After(referenceRetryDelay)
		}
	}
}

// subscribeToReferences raises s.referencesStale when one of watched is added, renamed or removed.
func (s *Service) subscribeToReferences(watched references) (unsubscribe func()) {
	var cancels []func()
	subscribe := func(eventType string, ids []string, fields ...string) {
		cancels = append(cancels, s.Core.OnEvent(eventType, func(event hass.Event) {
			for _, value := range gjson.GetManyBytes(event.Data, fields...) {
				if slices.Contains(ids, value.Str) {
					s.referencesStale.Raise()
				}
			}
		}))
	}
	if len(watched.entityIDs) > 0 {
		subscribe("entity_registry_updated", watched.entityIDs, "entity_id", "old_entity_id")
		// An entity without a unique ID has no registry entry, and so no registry event.
		args := hass.Args{"template": existenceTemplate, "variables": hass.Args{"entity_ids": watched.entityIDs}}
		cancels = append(cancels, s.Core.Subscribe("render_template", args, func(json.RawMessage) { s.referencesStale.Raise() }))
	}
	if len(watched.phoneIDs) > 0 {
		subscribe("service_registered", watched.phoneIDs, "service")
		subscribe("service_removed", watched.phoneIDs, "service")
	}
	return func() {
		for _, cancel := range cancels {
			cancel()
		}
	}
}

func (s *Service) checkReferences(ctx context.Context, current references) error {
	if current.equal(references{}) {
		s.setMissingIDs(nil)
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, referenceCheckTimeout)
	defer cancel()
	if !s.listening(ctx) { // entities and phones are absent until Core has started, which raises s.referencesStale
		return ctx.Err()
	}
	renameErr := s.followRenames(ctx, current.entityIDs)
	if !s.listReferences().equal(current) { // the change has raised s.referencesStale
		return renameErr
	}
	missingIDs, err := s.findMissingIDs(ctx, current)
	if err == nil {
		s.setMissingIDs(missingIDs)
	}
	return errors.Join(renameErr, err)
}

func (s *Service) findMissingIDs(ctx context.Context, current references) ([]string, error) {
	var missingIDs []string
	for _, id := range current.entityIDs {
		missing, err := s.isEntityMissing(ctx, id)
		if err != nil {
			return nil, err
		}
		if missing {
			missingIDs = append(missingIDs, id)
		}
	}
	if len(current.phoneIDs) == 0 {
		return missingIDs, nil
	}
	existingPhoneIDs, err := s.Notices.ListPhones(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range current.phoneIDs {
		if !slices.Contains(existingPhoneIDs, id) {
			missingIDs = append(missingIDs, id)
		}
	}
	return missingIDs, nil
}

func (s *Service) setMissingIDs(missingIDs []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(missingIDs, s.missingIDs) {
		s.missingIDs = missingIDs
		s.Changes.Note("tasks")
	}
}

// describeMissingReferencesLocked returns a message about each entity and destination of settings that does not exist.
func (s *Service) describeMissingReferencesLocked(settings TaskSettings) string {
	var messages []string
	if s.Core == nil && settings.needsHome() {
		messages = append(messages, errNoHome.Message)
	}
	for _, id := range settings.listEntityIDs() {
		if !slices.Contains(s.missingIDs, id) {
			continue
		}
		consequence := "the trigger cannot fire"
		if id == settings.Camera {
			consequence = "each run fails for lack of a snapshot"
		}
		messages = append(messages, fmt.Sprintf("The entity %s is missing or disabled in Home Assistant, so %s. Restore it, or choose another.", id, consequence))
	}
	for _, id := range settings.listActiveDestinations() {
		var cause string
		switch {
		case slices.Contains(s.missingIDs, id):
			cause = fmt.Sprintf("The phone %s is missing in Home Assistant", id)
		case s.Notices.HasDestination(id):
			continue
		case id == homeList || notify.IsPhoneID(id):
			cause = fmt.Sprintf("The destination %s needs Home Assistant", id)
		default:
			cause = fmt.Sprintf("The channel %s was removed", id)
		}
		messages = append(messages, cause+", so it gets no notices. Choose another destination.")
	}
	return strings.Join(messages, " ")
}
