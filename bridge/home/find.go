package home

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

const (
	entitiesPerPage = 50
	maxDetails      = 20
)

func (v *view) overview(_ context.Context, call *tools.Call, _ struct{}) (tools.Result, error) {
	call.Summary = "Looked over the home"
	down := 0
	for _, e := range v.visible {
		if e.State == unavailable {
			down++
		}
	}
	units := v.config.Get("unit_system")
	return say("%s, Home Assistant %s\nNow: %s, %s\nUnits: %s, %s, %s\n%s, %d unavailable\nAreas: %s\nDomains: %s\n",
		clip(prose.OneLine(v.config.Get("location_name").Str), 100), v.config.Get("version").Str, v.now().Format("Monday 2006-01-02 15:04"), v.zone,
		units.Get("temperature").Str, units.Get("length").Str, v.config.Get("currency").Str, count(len(v.visible), "entity", "entities"), down,
		listed(tally(v.visible, v.areaName), 2000), listed(tally(v.visible, (*entity).domain), 1300))
}

func (v *view) areaName(e *entity) string {
	return prose.OneLine(cmp.Or(v.areas[e.Area].Name, "no area"))
}

// tally counts entities by a trait, the commonest first.
func tally(entities []*entity, trait func(*entity) string) []string {
	counts := map[string]int{}
	for _, e := range entities {
		counts[trait(e)]++
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return names
}

type filter struct {
	Name        string   `json:"name,omitempty" jsonschema:"words, each of which is in its name, aliases, id or area"`
	Area        string   `json:"area,omitempty" jsonschema:"the name, alias or id of an area or a floor"`
	Domain      string   `json:"domain,omitempty" jsonschema:"such as light or automation"`
	State       string   `json:"state,omitempty" jsonschema:"such as on or unavailable"`
	DeviceClass string   `json:"device_class,omitempty" jsonschema:"such as battery, energy or door"`
	Below       *float64 `json:"below,omitempty" jsonschema:"its state is a number below this"`
	Above       *float64 `json:"above,omitempty"`
	Paged
}

func (v *view) find(ctx context.Context, call *tools.Call, in filter) (tools.Result, error) {
	areas, err := v.areasCalled(in.Area)
	if err != nil {
		return tools.Result{}, err
	}
	words := strings.Fields(fold(in.Name))
	candidates := slices.DeleteFunc(slices.Clone(v.visible), func(e *entity) bool { return !in.admits(e) || areas != nil && !areas[e.Area] })
	found, aliases, err := v.filterByName(ctx, candidates, words)
	if err != nil {
		return tools.Result{}, err
	}
	// A home can have thousands of disabled sensors, which would only clutter a search that has results.
	var disabledLine string
	if len(found) == 0 || isEditable(fold(in.Domain)) {
		if disabledLine, err = v.listDisabledMatches(ctx, in, areas, words); err != nil {
			return tools.Result{}, err
		}
	}
	total := count(len(found), "entity", "entities")
	call.Summary = "Found " + total
	if len(found) == 0 && disabledLine != "" {
		return say("No enabled entity matches.\n%s", disabledLine)
	} else if len(found) == 0 {
		return say("No entity matches. Try fewer words or filters; names may be in the user's language.")
	} else if len(found) > entitiesPerPage {
		total += ": " + listed(tally(found, (*entity).domain), 500) + ". Narrow them by name, area, domain, state or device_class"
	}
	page, _ := in.page(len(found), entitiesPerPage, func(i int) string {
		if names := aliases[found[i].ID]; len(names) > 0 {
			return fmt.Sprintf("%s (aliases: %s)", v.row(found[i]), listed(names, 200))
		}
		return v.row(found[i])
	})
	return say("%s.\nid | name | state | area\n%s%s", total, page, disabledLine)
}

// getSearchText returns the names by which e is found, other than its own aliases.
func (v *view) getSearchText(e *entity) string {
	a := v.areas[e.Area]
	return e.ID + " " + e.Name + " " + a.Name + " " + strings.Join(a.Aliases, " ")
}

// filterByName returns the candidates that match all words, and the aliases that it had to read for that.
func (v *view) filterByName(ctx context.Context, candidates []*entity, words []string) ([]*entity, map[string][]string, error) {
	if len(words) == 0 {
		return candidates, nil, nil
	}
	isMatch := map[*entity]bool{}
	var unmatched []*entity
	for _, e := range candidates {
		if hasWords(v.getSearchText(e), words) {
			isMatch[e] = true
		} else {
			unmatched = append(unmatched, e)
		}
	}
	aliases, err := v.readAliases(ctx, unmatched)
	if err != nil {
		return nil, nil, err
	}
	for _, e := range unmatched {
		if names := aliases[e.ID]; len(names) > 0 {
			isMatch[e] = hasWords(v.getSearchText(e)+" "+strings.Join(names, " "), words)
		}
	}
	return slices.DeleteFunc(candidates, func(e *entity) bool { return !isMatch[e] }), aliases, nil
}

func (f filter) admits(e *entity) bool {
	is := func(wanted, actual string) bool {
		return wanted == "" || strings.EqualFold(strings.TrimSpace(wanted), actual)
	}
	if !is(f.Domain, e.domain()) || !is(f.State, e.State) || !is(f.DeviceClass, e.Class) {
		return false
	} else if f.Below == nil && f.Above == nil {
		return true
	}
	n, err := strconv.ParseFloat(e.State, 64)
	return err == nil && (f.Below == nil || n < *f.Below) && (f.Above == nil || n > *f.Above)
}

// areasCalled returns the visible area with that name, alias or id, or those on such a floor. For no name it returns nil.
func (v *view) areasCalled(name string) (map[string]bool, error) {
	wanted := fold(name)
	if wanted == "" {
		return nil, nil
	}
	rooms, onFloor := map[string]bool{}, map[string]bool{}
	var known []string
	for id, a := range v.areas {
		if v.hiddenAreas[id] {
			continue
		}
		known = append(known, prose.OneLine(a.Name))
		if containsName(wanted, id, a.Name) || containsName(wanted, a.Aliases...) {
			rooms[id] = true
		} else if floor := v.floors[a.Floor]; containsName(wanted, a.Floor, floor.Name) || containsName(wanted, floor.Aliases...) {
			onFloor[id] = true
		}
	}
	if len(rooms) > 0 {
		return rooms, nil
	} else if len(onFloor) > 0 {
		return onFloor, nil
	}
	slices.Sort(known)
	return nil, fmt.Errorf("there is no area or floor %.100q; the areas are: %s", name, listed(known, 2000))
}

func (v *view) row(e *entity) string {
	return strings.TrimSuffix(fmt.Sprintf("%s | %s | %s | %s", e.ID, prose.OneLine(e.Name), v.state(e), prose.OneLine(v.areas[e.Area].Name)), " | ")
}

func (v *view) state(e *entity) string {
	if e.State == unavailable || e.State == "unknown" {
		return e.State
	}
	return prose.OneLine(v.localize(e.State) + " " + e.Unit)
}

type entityList struct {
	EntityIDs []string `json:"entity_ids"`
	Paged
}

func (v *view) details(ctx context.Context, call *tools.Call, in entityList) (tools.Result, error) {
	entities, err := v.several(in.EntityIDs, maxDetails)
	if err != nil {
		return tools.Result{}, err
	}
	aliases, err := v.readAliases(ctx, entities)
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read " + names(entities)
	var lines []string
	for _, e := range entities {
		lines = append(lines, fmt.Sprintf("%s: %s since %s", e, v.state(e), v.localize(e.Changed)))
		if len(aliases[e.ID]) > 0 {
			lines = append(lines, oneLineOf("aliases: %s", listed(aliases[e.ID], maxValue)))
		}
		if a, known := v.areas[e.Area]; known {
			lines = append(lines, oneLineOf("area: %s (%s) %s", a.Name, e.Area, v.floors[a.Floor].Name))
		}
		if d, known := v.devices[e.Device]; known {
			lines = append(lines, oneLineOf("device: %s (%s) %s", d.Name, e.Device, d.Model))
		}
		if e.Platform != "" {
			lines = append(lines, oneLineOf("integration: %s", e.Platform))
		}
		lines = append(lines, v.fields(without(e.Attributes, "friendly_name", "unit_of_measurement", "icon"), "  ")...)
	}
	return tools.Result{Text: in.lines(lines, len(lines))}, nil
}

func oneLineOf(format string, args ...any) string {
	return "  " + prose.OneLine(fmt.Sprintf(format, args...))
}

// fields shows an object, a line for each key that has a value.
func (v *view) fields(object gjson.Result, indent string) (lines []string) {
	for key, value := range v.show(object).All() {
		if value.Type != gjson.Null {
			lines = append(lines, indent+prose.OneLine(key.Str)+": "+clip(prose.OneLine(value.String()), maxValue))
		}
	}
	return lines
}

// names is for a call's line in the chat.
func names(entities []*entity) string {
	var all []string
	for _, e := range entities {
		all = append(all, prose.OneLine(e.Name))
	}
	return listed(all, 80)
}

func idsOf(entities []*entity) (ids []string) {
	for _, e := range entities {
		ids = append(ids, e.ID)
	}
	return ids
}
