package task

import (
	"context"
	"fmt"
	"maps"

	"codexbridge/bridge/hass"
)

// entityFilterKey is the field of an event trigger's data filter that holds an entity ID.
const entityFilterKey = "entity_id"

// A registryEntry is an entry in Core's entity registry. Its ID stays the same when its EntityID changes.
type registryEntry struct {
	ID       string `json:"id"`
	EntityID string `json:"entity_id"`
}

// replaceEntityIDs returns a copy of t in which each entity ID is replaced by the result of replace.
func (t TaskSettings) replaceEntityIDs(replace func(entityID string) string) TaskSettings {
	if t.Camera != "" {
		t.Camera = replace(t.Camera)
	}
	if t.Trigger == nil {
		return t
	}
	t.Trigger = new(*t.Trigger)
	if t.Trigger.Entity != "" {
		t.Trigger.Entity = replace(t.Trigger.Entity)
	}
	if filtered := t.Trigger.Data[entityFilterKey]; isEntity(filtered) {
		t.Trigger.Data = maps.Clone(t.Trigger.Data)
		t.Trigger.Data[entityFilterKey] = replace(filtered)
	}
	return t
}

// followRenames records the registry ID of each of entityIDs, and updates the tasks whose recorded
// registry ID now has another entity ID. It needs no event, so it also finds renames made while disconnected.
func (s *Service) followRenames(ctx context.Context, entityIDs []string) error {
	if len(entityIDs) == 0 {
		return nil
	}
	var entriesByEntityID map[string]*registryEntry
	if err := s.Core.Call(ctx, "config/entity_registry/get_entries", hass.Args{"entity_ids": entityIDs}, &entriesByEntityID); err != nil {
		return fmt.Errorf("read the registry entries of the tasks' entities: %w", err)
	}
	var entries []registryEntry
	for _, entry := range entriesByEntityID {
		if entry != nil {
			entries = append(entries, *entry)
		}
	}
	if s.hasOutdatedRegistryID(entriesByEntityID) { // only the full registry, which is large, has the new entity ID
		entries = nil
		if err := s.Core.Call(ctx, "config/entity_registry/list", nil, &entries); err != nil {
			return fmt.Errorf("list the entity registry: %w", err)
		}
	}
	return s.applyRegistryEntries(entries)
}

// hasOutdatedRegistryID reports whether a queried entity ID has lost the registry ID that a task recorded for it.
func (s *Service) hasOutdatedRegistryID(entriesByEntityID map[string]*registryEntry) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.tasks {
		for entityID, registryID := range e.RegistryIDs {
			entry, queried := entriesByEntityID[entityID]
			if queried && (entry == nil || entry.ID != registryID) {
				return true
			}
		}
	}
	return false
}

func (s *Service) applyRegistryEntries(entries []registryEntry) error {
	entityIDs := map[string]string{}   // by registry ID
	registryIDs := map[string]string{} // by entity ID
	for _, entry := range entries {
		if entry.ID != "" && isEntity(entry.EntityID) {
			entityIDs[entry.ID] = entry.EntityID
			registryIDs[entry.EntityID] = entry.ID
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var drafts []*draft
	for _, e := range s.tasks {
		d := e.draft()
		d.RegistryIDs = map[string]string{}
		d.Settings = e.Settings.replaceEntityIDs(func(entityID string) string {
			registryID := e.RegistryIDs[entityID]
			if currentEntityID, found := entityIDs[registryID]; found {
				entityID = currentEntityID
			} else if currentRegistryID, found := registryIDs[entityID]; found {
				registryID = currentRegistryID
			}
			if registryID != "" { // it is kept for a removed entity, which Core may restore under another entity ID
				d.RegistryIDs[entityID] = registryID
			}
			return entityID
		})
		if !maps.Equal(d.RegistryIDs, e.RegistryIDs) {
			drafts = append(drafts, d)
		}
	}
	if err := s.commit(drafts...); err != nil {
		return fmt.Errorf("store the tasks' entity IDs: %w", err)
	}
	return nil
}
