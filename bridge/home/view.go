package home

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

const unavailable = "unavailable"

var errStarting = problem.New(problem.Unavailable, "core_starting", "Home Assistant is still starting. Try again in a minute.")

// depth says how much of the entity registry a view holds.
type depth bool

const (
	shallow depth = false // areas and devices only, in a tenth of the bytes
	deep    depth = true  // also Key, Unique, Wraps, Upkeep, RegistryName, disabled entities, and the Platform of unregistered ones
)

// An entity joins a state to its entry in the registry. It may lack either.
type entity struct {
	ID, Name, State, Changed string
	Class, Unit              string
	Attributes               gjson.Result
	Members                  []string // of a group or scene
	Area, Device, Platform   string
	Key                      string // the registry's id, which outlasts a renaming
	Unique                   string // of an automation, script or scene, its id in the file
	Wraps                    string // the switch that this shows as something else
	Upkeep                   bool   // it configures or diagnoses its device
	Hidden                   bool
	DisabledBy               string // such as user or integration; empty if it is enabled
	RegistryName             string // the only name that a disabled entity has
}

func (e *entity) domain() string { return domainOf(e.ID) }

// present is false for an entity that is disabled, or only remembered by the registry.
func (e *entity) present() bool { return e.Attributes.Exists() }

func (e *entity) String() string { return fmt.Sprintf("%s (%s)", prose.OneLine(e.Name), e.ID) }

func domainOf(id string) string {
	domain, _, _ := strings.Cut(id, ".")
	return domain
}

type area struct {
	Name, Floor string
	Aliases     []string
}

type device struct{ Name, Model, Area, Parent string }

// A view is the home at one moment, under the rules of that moment.
type view struct {
	*Service
	rules    HomeRules
	config   gjson.Result
	zone     *time.Location
	entities map[string]*entity // hidden ones too
	visible  []*entity          // those that are present and not hidden, by id
	areas    map[string]area
	devices  map[string]device
	floors   map[string]namedItem
	depth    depth

	coordinates coordinateFilter
	veil
}

func (s *Service) look(ctx context.Context, depth depth) (*view, error) {
	v := &view{Service: s, rules: s.Rules(), depth: depth}
	registry := "config/entity_registry/list_for_display"
	if depth == deep || len(v.rules.Hidden) > 0 {
		registry = "config/entity_registry/list"
	}
	var states []entity
	var entries, sources gjson.Result
	readers := map[string]func(gjson.Result){
		"get_config":                  func(r gjson.Result) { v.config = r },
		"get_states":                  func(r gjson.Result) { states = readStates(r) },
		registry:                      func(r gjson.Result) { entries = r },
		"config/device_registry/list": func(r gjson.Result) { v.devices = index(r, "id", readDevice) },
		"config/area_registry/list": func(r gjson.Result) {
			v.areas = index(r, "area_id", func(a gjson.Result) area { return area{a.Get("name").Str, a.Get("floor_id").Str, parseAliases(a)} })
		},
		"config/floor_registry/list": func(r gjson.Result) {
			v.floors = index(r, "floor_id", parseNamedItem)
		},
	}
	if depth == deep {
		readers["entity/source"] = func(r gjson.Result) { sources = r }
	}
	group, ctx := errgroup.WithContext(ctx)
	for command, read := range readers {
		group.Go(func() error {
			answer, err := s.command(ctx, command, nil)
			read(answer)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// Until then, groups lack their members and sound devices are unavailable.
	if v.config.Get("state").Str != "RUNNING" {
		return nil, errStarting
	}
	var err error
	if v.zone, err = time.LoadLocation(v.config.Get("time_zone").Str); err != nil {
		return nil, fmt.Errorf("read the home's time zone: %w", err)
	}
	v.join(states, readEntries(entries))
	// The registry lacks what has no unique id, as is common for a template or a command line in YAML.
	for id, source := range sources.All() {
		if e := v.entities[id.Str]; e != nil && e.Platform == "" {
			e.Platform = source.Get("domain").Str
		}
	}
	return v, nil
}

func (v *view) join(states []entity, entries iter.Seq[entity]) {
	v.entities = make(map[string]*entity, len(states))
	for i := range states {
		v.entities[states[i].ID] = &states[i]
	}
	for entry := range entries {
		e := v.entities[entry.ID]
		if e == nil {
			e = &entity{ID: entry.ID}
			v.entities[e.ID] = e
		}
		e.Area = cmp.Or(entry.Area, v.areaOfDevice(entry.Device))
		e.Device, e.Platform, e.Key, e.Unique, e.Wraps, e.Upkeep = entry.Device, entry.Platform, entry.Key, entry.Unique, entry.Wraps, entry.Upkeep
		e.DisabledBy = entry.DisabledBy
		e.RegistryName = entry.RegistryName
	}
	v.hide()
	v.visible = make([]*entity, 0, len(states))
	for i := range states {
		if !states[i].Hidden {
			v.visible = append(v.visible, &states[i])
		}
	}
	slices.SortFunc(v.visible, func(a, b *entity) int { return strings.Compare(a.ID, b.ID) })
	v.roundEntityCoordinates()
}

func (v *view) areaOfDevice(id string) string {
	d := v.devices[id]
	return cmp.Or(d.Area, v.devices[d.Parent].Area)
}

func normalizeEntityID(id string) string { return strings.ToLower(strings.TrimSpace(id)) }

// entity returns what the model may know by that id. A hidden one is as unknown as a made-up one.
func (v *view) entity(id string, domains ...string) (*entity, error) {
	e := v.entities[normalizeEntityID(id)]
	if e == nil || e.Hidden || !e.present() {
		return nil, &unknownEntityError{id}
	}
	if len(domains) > 0 && !slices.Contains(domains, e.domain()) {
		return nil, fmt.Errorf("this takes an entity of the domain %s, and %s is not one", strings.Join(domains, " or "), e.ID)
	}
	return e, nil
}

// several is entity for a list of up to limit ids. It drops repeats.
func (v *view) several(ids []string, limit int) (found []*entity, _ error) {
	if len(ids) == 0 || len(ids) > limit {
		return nil, fmt.Errorf("this takes from 1 to %d entities, and was given %d", limit, len(ids))
	}
	for _, id := range ids {
		e, err := v.entity(id)
		if err != nil {
			return nil, err
		} else if !slices.Contains(found, e) {
			found = append(found, e)
		}
	}
	return found, nil
}

func readStates(list gjson.Result) []entity {
	states := make([]entity, 0, strings.Count(list.Raw, `"last_changed"`)) // growing it would cost as much as the reading
	for state := range list.Values() {
		var e entity
		for key, value := range state.All() {
			switch key.Str {
			case "entity_id":
				e.ID = value.Str
			case "state":
				e.State = value.Str
			case "last_changed":
				e.Changed = value.Str
			case "attributes":
				e.readAttributes(value)
			}
		}
		e.Name = cmp.Or(e.Name, e.ID)
		states = append(states, e)
	}
	return states
}

func (e *entity) readAttributes(attributes gjson.Result) {
	e.Attributes = attributes
	for key, value := range attributes.All() {
		switch key.Str {
		case "friendly_name":
			e.Name = value.String()
		case "device_class":
			e.Class = value.Str
		case "unit_of_measurement":
			e.Unit = value.Str
		case "mode":
			e.Hidden = value.Str == "password"
		case "entity_id", "group_entities":
			e.Members = append(e.Members, stringsOf(value)...)
		}
	}
}

// readEntries reads the registry in either of its forms.
func readEntries(list gjson.Result) iter.Seq[entity] {
	if list.IsObject() {
		list = list.Get("entities")
	}
	return func(yield func(entity) bool) {
		list.ForEach(func(_, entry gjson.Result) bool { return yield(readEntry(entry)) })
	}
}

func readEntry(entry gjson.Result) (e entity) {
	for key, value := range entry.All() {
		switch key.Str {
		case "ei", "entity_id":
			e.ID = value.Str
		case "ai", "area_id":
			e.Area = value.Str
		case "di", "device_id":
			e.Device = value.Str
		case "pl", "platform":
			e.Platform = value.Str
		case "id":
			e.Key = value.Str
		case "unique_id":
			e.Unique = value.String()
		case "disabled_by":
			e.DisabledBy = value.Str
		case "name":
			e.RegistryName = cmp.Or(value.Str, e.RegistryName)
		case "original_name":
			e.RegistryName = cmp.Or(e.RegistryName, value.Str)
		case "entity_category":
			e.Upkeep = value.Str != ""
		case "options":
			if strings.Contains(value.Raw, "switch_as_x") { // few do, and this is quicker
				e.Wraps = value.Get("switch_as_x.entity_id").Str
			}
		}
	}
	return e
}

func readDevice(d gjson.Result) device {
	return device{
		Name: cmp.Or(d.Get("name_by_user").Str, d.Get("name").Str), Area: d.Get("area_id").Str, Parent: d.Get("parent_device_id").Str,
		Model: strings.TrimSpace(d.Get("manufacturer").Str + " " + d.Get("model").Str),
	}
}

func index[T any](list gjson.Result, key string, read func(gjson.Result) T) map[string]T {
	all := map[string]T{}
	for item := range list.Values() {
		all[item.Get(key).Str] = read(item)
	}
	return all
}

// stringsOf reads one value or a list of them.
func stringsOf(value gjson.Result) (all []string) {
	for _, item := range value.Array() {
		all = append(all, item.String())
	}
	return all
}
