package home

import (
	"context"
	"errors"
	"fmt"

	"codexbridge/bridge/prose"
)

// An unknownEntityError is for an id that the view lacks. A shallow view also lacks disabled entities.
type unknownEntityError struct{ id string }

func (e *unknownEntityError) Error() string {
	return fmt.Sprintf("there is no entity %.100q; find_entities lists those there are", e.id)
}

func (e *entity) isDisabled() bool { return e.DisabledBy != "" && !e.present() }

func (e *entity) newDisabledError() error {
	return fmt.Errorf("%s exists but is disabled in Home Assistant (by: %s), so it has no state and does not run; the user can enable it in the entity's settings", e.ID, e.DisabledBy)
}

// explainUnknownEntity returns err, or if it is about an entity that is only disabled, an error that says so.
func (v *view) explainUnknownEntity(ctx context.Context, err error) error {
	unknown, isUnknown := errors.AsType[*unknownEntityError](err)
	if !isUnknown {
		return err
	}
	deepView, lookErr := v.getDeepView(ctx)
	if lookErr != nil {
		return lookErr
	}
	if e := deepView.findDisabled(unknown.id); e != nil {
		return e.newDisabledError()
	}
	return err
}

// findDisabled returns the entity id if it is disabled and not hidden, and otherwise nil. It needs a deep view.
func (v *view) findDisabled(id string) *entity {
	if e := v.entities[normalizeEntityID(id)]; e != nil && e.isDisabled() && !e.Hidden {
		return e
	}
	return nil
}

func (v *view) getDeepView(ctx context.Context) (*view, error) {
	if v.depth == deep {
		return v, nil
	}
	return v.look(ctx, deep)
}

// listDisabledMatches returns a line that names the disabled entities that match a search, or "" if none does.
func (v *view) listDisabledMatches(ctx context.Context, in filter, areas map[string]bool, words []string) (string, error) {
	deepView, err := v.getDeepView(ctx)
	if err != nil {
		return "", err
	}
	var matches []string
	for _, e := range deepView.where(func(e *entity) bool { return e.isDisabled() && !e.Hidden }) {
		if in.admits(e) && (areas == nil || areas[e.Area]) && hasWords(deepView.getSearchText(e)+" "+e.RegistryName, words) {
			matches = append(matches, prose.OneLine(fmt.Sprintf("%s (%s)", e.RegistryName, e.ID)))
		}
	}
	if len(matches) == 0 {
		return "", nil
	}
	return "Disabled in Home Assistant, so they have no state and do not run: " + listed(matches, 2000) + ".\n", nil
}
