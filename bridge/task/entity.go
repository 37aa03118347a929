package task

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
)

// TaskEntity is an entity that a trigger or a snapshot can name.
type TaskEntity struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Entities lists the home's entities, for the editor to suggest.
func (s *Service) Entities(ctx context.Context) ([]TaskEntity, error) {
	if s.Core == nil {
		return nil, errNoHome
	}
	var states []struct {
		ID         string `json:"entity_id"`
		Attributes struct {
			Name any `json:"friendly_name"`
		}
	}
	err := s.Core.Call(ctx, "get_states", nil, &states)
	entities := []TaskEntity{}
	for _, state := range states {
		if name, _ := state.Attributes.Name.(string); !isOwn(state.ID) {
			entities = append(entities, TaskEntity{state.ID, name})
		}
	}
	slices.SortFunc(entities, func(a, b TaskEntity) int { return strings.Compare(a.ID, b.ID) })
	return entities, err
}

// listEntityIDs returns the distinct IDs of the camera, the trigger's entity and the entity in the trigger's event filter.
func (t TaskSettings) listEntityIDs() []string {
	candidates := []string{t.Camera}
	if t.Trigger != nil {
		candidates = append(candidates, t.Trigger.Entity, t.Trigger.Data[entityFilterKey])
	}
	slices.Sort(candidates)
	return slices.DeleteFunc(slices.Compact(candidates), func(id string) bool { return !isEntity(id) })
}

func (t TaskSettings) needsHome() bool { return t.Trigger != nil || t.Camera != "" || t.Automations }

func (t TaskSettings) entities() []string {
	if t.Trigger == nil {
		return []string{t.Camera}
	}
	return []string{t.Camera, t.Trigger.Entity}
}

// checkEntities refuses a newly named entity that Core does not have, since a
// mistyped one would never fire and never fail. While Core is down, any passes.
func (s *Service) checkEntities(ctx context.Context, old, now TaskSettings) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, id := range now.entities() {
		if id = tidyEntity(id); s.Core == nil || !isEntity(id) || isOwn(id) || slices.Contains(old.entities(), id) {
			continue
		}
		if missing, _ := s.isEntityMissing(ctx, id); missing {
			return invalid("entity", "Home Assistant has no entity %s.", id)
		}
	}
	return nil
}

// isEntityMissing reports whether Core has no state for entityID, which is also true of a disabled entity.
func (s *Service) isEntityMissing(ctx context.Context, entityID string) (bool, error) {
	_, err := s.Core.Fetch(ctx, http.MethodGet, "/states/"+entityID, nil)
	if refusal, ok := errors.AsType[*hass.Error](err); ok && refusal.Code == "404" {
		return true, nil
	}
	if err != nil {
		return false, fmt.Errorf("read the state of %s: %w", entityID, err)
	}
	return false, nil
}

func tidyEntity(typed string) string { return strings.ToLower(prose.OneLine(typed)) }

var entityID = regexp.MustCompile(`^[a-z0-9_]+\.[a-z0-9_]+$`)

func isEntity(id string) bool { return len(id) <= 255 && entityID.MatchString(id) }

func isOwn(entity string) bool { return strings.Contains(entity, "."+ownPrefix) }
