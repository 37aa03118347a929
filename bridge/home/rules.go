package home

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	savedRules = store.Bucket[HomeRules]("home-rules")
	maxHidden  = 2000
	maxChoices = 12
)

// What may run unasked, besides domains.
const (
	templates = "templates"
	snapshots = "snapshots"
	packages  = "packages" // configuration that may hold !secret
)

// HomeKind says what can be hidden.
type HomeKind string

const (
	Entity HomeKind = "entity"
	Area   HomeKind = "area"
	Domain HomeKind = "domain"
)

// Values lists the kinds.
func (HomeKind) Values() []HomeKind { return []HomeKind{Entity, Area, Domain} }

// HomeThing is an entity, an area or a domain.
type HomeThing struct {
	Kind HomeKind `json:"kind"`
	ID   string   `json:"id"`
	Name string   `json:"name"`
	Key  string   `json:"key,omitempty" jsonschema:"an entity's id in the registry, by which it stays hidden when it is renamed"`
}

// HomeRules are the user's choices.
type HomeRules struct {
	Hidden  []HomeThing `json:"hidden"`
	Unasked []string    `json:"unasked" jsonschema:"what runs without approval"`
	Choices []string    `json:"choices" jsonschema:"what unasked can hold: domains, packages, snapshots and templates"`

	ExactLocation bool `json:"exactLocation" jsonschema:"whether Codex gets exact coordinates; otherwise they are rounded to 0.1 degrees, about 10 km"`
}

func (r HomeRules) unasked(id string) bool { return slices.Contains(r.Unasked, id) }

func unaskedChoices() []string {
	domains := slices.DeleteFunc(slices.Sorted(maps.Keys(allowed)), func(domain string) bool { return guardedDomains[domain] != "" })
	return append(domains, packages, snapshots, templates)
}

// Rules returns the rules in force. Callers do not change them.
func (s *Service) Rules() HomeRules { return *s.rules.Load() }

func (s *Service) loadRules() error {
	return s.DB.View(func(tx store.Tx) error {
		rules, found, err := savedRules.Get(tx, subject)
		if !found {
			rules = HomeRules{Hidden: []HomeThing{}, Unasked: []string{}}
		}
		rules.Choices = unaskedChoices()
		s.rules.Store(&rules)
		return err
	})
}

func (s *Service) editRules(edit func(*HomeRules) error) error {
	s.ruling.Lock()
	defer s.ruling.Unlock()
	old := s.Rules()
	rules := HomeRules{Hidden: slices.Clone(old.Hidden), Unasked: slices.Clone(old.Unasked), ExactLocation: old.ExactLocation}
	if err := edit(&rules); err != nil {
		return err
	}
	if err := s.DB.Update(func(tx store.Tx) error { return savedRules.Put(tx, subject, rules) }); err != nil {
		return err
	}
	defer s.Changes.Note(subject)
	return s.loadRules()
}

// SetUnasked lets a domain, packages, snapshots or templates run without approval, or takes that back.
func (s *Service) SetUnasked(typed string, unasked bool) error {
	id := strings.ToLower(strings.TrimSpace(typed))
	if guardedDomains[id] != "" {
		return problem.New(problem.Invalid, "always_asks", "Actions of the domain %s always ask.", id)
	} else if choices := unaskedChoices(); !slices.Contains(choices, id) {
		return problem.New(problem.Invalid, "bad_domain", "%.60q cannot run unasked. These can: %s.", typed, strings.Join(choices, ", "))
	}
	return s.editRules(func(r *HomeRules) error {
		if r.Unasked = slices.DeleteFunc(r.Unasked, func(other string) bool { return other == id }); unasked {
			r.Unasked = append(r.Unasked, id)
			slices.Sort(r.Unasked)
		}
		return nil
	})
}

// HomeHiding hides something from Codex, or shows it again.
type HomeHiding struct {
	Kind   HomeKind `json:"kind"`
	ID     string   `json:"id" jsonschema:"or its name, if nothing else has that"`
	Hidden bool     `json:"hidden"`
}

// Hide refuses what the home does not have, since a typing error would leave the real thing in view.
func (s *Service) Hide(ctx context.Context, in HomeHiding) error {
	if !slices.Contains(in.Kind.Values(), in.Kind) {
		return problem.New(problem.Invalid, "bad_kind", "An entity, an area or a domain can be hidden, and %.40q is none of those.", in.Kind)
	}
	among, where := s.Rules().Hidden, "Nothing hidden"
	if in.Hidden {
		defer s.release.Reset(releaseAfter)
		v, err := s.look(ctx, deep)
		if err != nil {
			return err
		}
		among, where = v.things(), "Nothing in the home"
	}
	found := pick(among, in.Kind, in.ID)
	if len(found) == 0 {
		return problem.New(problem.NotFound, "no_such_thing", "%s is the %s %.100q.", where, in.Kind, in.ID)
	} else if len(found) > 1 {
		return problem.New(problem.Invalid, "ambiguous", "More than one has that name. Give its id, such as %s or %s.", found[0].ID, found[1].ID)
	}
	return s.editRules(func(r *HomeRules) error {
		if r.Hidden = slices.DeleteFunc(r.Hidden, found[0].is); in.Hidden {
			r.Hidden = append(r.Hidden, found[0])
		}
		if len(r.Hidden) > maxHidden {
			return problem.New(problem.TooLarge, "too_many", "Up to %d things can be hidden. Hide an area or a domain instead.", maxHidden)
		}
		return nil
	})
}

func (t HomeThing) is(other HomeThing) bool { return t.Kind == other.Kind && t.ID == other.ID }

// pick returns the thing with that id, or else those with that name.
func pick(things []HomeThing, kind HomeKind, typed string) (named []HomeThing) {
	for _, thing := range things {
		if thing.Kind == kind && strings.EqualFold(thing.ID, strings.TrimSpace(typed)) {
			return []HomeThing{thing}
		} else if thing.Kind == kind && fold(thing.Name) == fold(typed) {
			named = append(named, thing)
		}
	}
	return named
}

// Hideable returns, for a person, the first few things that match the words and are not in the rules yet.
func (s *Service) Hideable(ctx context.Context, text string) ([]HomeThing, error) {
	defer s.release.Reset(releaseAfter)
	v, err := s.look(ctx, shallow)
	if err != nil {
		return nil, err
	}
	found, words := []HomeThing{}, strings.Fields(fold(text))
	for _, thing := range v.things() {
		if len(found) < maxChoices && hasWords(thing.ID+" "+thing.Name, words) && !slices.ContainsFunc(v.rules.Hidden, thing.is) {
			found = append(found, thing)
		}
	}
	return found, nil
}

// things lists areas, then domains, then entities, whether hidden or not.
func (v *view) things() (things []HomeThing) {
	domains := map[string]bool{}
	var entities []HomeThing
	for _, id := range slices.Sorted(maps.Keys(v.entities)) {
		e := v.entities[id]
		domains[e.domain()] = true
		entities = append(entities, HomeThing{Entity, id, cmp.Or(e.Name, id), e.Key})
	}
	for _, id := range slices.Sorted(maps.Keys(v.areas)) {
		things = append(things, HomeThing{Kind: Area, ID: id, Name: v.areas[id].Name})
	}
	for _, id := range slices.Sorted(maps.Keys(domains)) {
		things = append(things, HomeThing{Kind: Domain, ID: id, Name: id})
	}
	return append(things, entities...)
}
