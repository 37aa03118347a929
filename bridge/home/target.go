package home

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"codexbridge/bridge/hass"
)

// wideTargets are the keys that name entities other than one by one.
var wideTargets = []string{"area_id", "floor_id", "device_id", "label_id"}

var errReachesHidden = errors.New("this would also act on something that the user has hidden from Codex; name the entities that you need one by one")

// Target is part of the arguments of an action.
type Target struct {
	EntityIDs []string `json:"entity_ids,omitempty" jsonschema:"entities or groups; all means every entity of the action's domain"`
	Areas     []string `json:"areas,omitempty" jsonschema:"names or ids of areas or floors"`
	DeviceIDs []string `json:"device_ids,omitempty" jsonschema:"ids or names"`
	LabelIDs  []string `json:"label_ids,omitempty" jsonschema:"ids or names"`
}

// reach returns the entities and all that they pass an action on to: members, however deeply, and wrapped switches.
func (v *view) reach(entities ...*entity) (reached []*entity) {
	seen := map[*entity]bool{nil: true}
	var visit func(*entity)
	visit = func(e *entity) {
		if !seen[e] {
			seen[e], reached = true, append(reached, e)
			for _, id := range e.Members {
				visit(v.entities[strings.ToLower(id)])
			}
			visit(v.entities[e.Wraps])
		}
	}
	for _, e := range entities {
		visit(e)
	}
	return reached
}

func anyHidden(entities []*entity) bool {
	return slices.ContainsFunc(entities, func(e *entity) bool { return e.Hidden })
}

func anyAdministers(entities []*entity) bool {
	return slices.ContainsFunc(entities, (*entity).administers)
}

// within has Core work out the entities in areas, floors, devices and labels, hidden ones included.
func (v *view) within(ctx context.Context, target hass.Args) (entities []*entity, missing []string, _ error) {
	if len(target) == 0 {
		return nil, nil, nil
	}
	answer, err := v.command(ctx, "extract_from_target", hass.Args{"target": target})
	for _, id := range slices.Sorted(slices.Values(stringsOf(answer.Get("referenced_entities")))) {
		if e := v.entities[id]; e != nil && e.present() {
			entities = append(entities, e)
		}
	}
	for _, kind := range []string{"area", "floor", "device", "label"} {
		for _, id := range stringsOf(answer.Get("missing_" + kind + "s")) {
			missing = append(missing, fmt.Sprintf("%s %.100q", kind, id))
		}
	}
	return entities, missing, err
}

// targets returns, by id, the entities of a domain that a target stands for. An area
// leaves out what is hidden; a group cannot, so naming one with a hidden member fails.
func (v *view) targets(ctx context.Context, domain string, t Target) ([]*entity, error) {
	wide, err := v.wide(ctx, t)
	if err != nil {
		return nil, err
	}
	chosen := map[string]*entity{}
	for _, id := range t.EntityIDs {
		if strings.EqualFold(strings.TrimSpace(id), "all") {
			wide = v.visible
			continue
		}
		e, err := v.entity(id, domain, "group")
		if err != nil {
			return nil, err
		} else if anyHidden(v.reach(e)) {
			return nil, errReachesHidden
		} else if anyAdministers(v.reach(e)) {
			return nil, fmt.Errorf("%s, or something that it passes the action on to, administers the system, which Codex may not", e.ID)
		}
		if e.domain() == domain {
			chosen[e.ID] = e
		} else {
			wide = slices.Concat(wide, v.members(e, map[*entity]bool{}))
		}
	}
	for _, e := range wide {
		if e.domain() == domain && !anyAdministers(v.reach(e)) && !anyHidden(v.reach(e)) {
			chosen[e.ID] = e
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("the target holds no entity of the domain %s; give entity_ids, areas, device_ids or label_ids", domain)
	}
	return slices.SortedFunc(maps.Values(chosen), func(a, b *entity) int { return strings.Compare(a.ID, b.ID) }), nil
}

// members opens a group of the domain group, and those within it.
func (v *view) members(group *entity, seen map[*entity]bool) (found []*entity) {
	seen[group] = true
	for _, id := range group.Members {
		if e := v.entities[strings.ToLower(id)]; e != nil && e.domain() != "group" {
			found = append(found, e)
		} else if e != nil && !seen[e] {
			found = append(found, v.members(e, seen)...)
		}
	}
	return found
}

func (v *view) wide(ctx context.Context, t Target) ([]*entity, error) {
	var areas []string
	for _, name := range t.Areas {
		found, err := v.areasCalled(name)
		if err != nil {
			return nil, err
		}
		areas = slices.AppendSeq(areas, maps.Keys(found))
	}
	devices, err := v.resolveDevices(t.DeviceIDs)
	if err != nil {
		return nil, err
	}
	labels, err := v.resolveLabels(ctx, t.LabelIDs)
	if err != nil {
		return nil, err
	}
	target := hass.Args{}
	for key, ids := range map[string][]string{"area_id": areas, "device_id": devices, "label_id": labels} {
		if len(ids) > 0 {
			target[key] = ids
		}
	}
	entities, missing, err := v.within(ctx, target)
	if err == nil && len(missing) > 0 {
		err = fmt.Errorf("there is no %s", missing[0])
	}
	return entities, err
}
