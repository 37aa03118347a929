package home

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
)

// A review works out what an automation, script or scene would do, for the person who approves it.
type review struct {
	*view
	warnings []string // what Codex could not do, or only by asking each time
	notes    []string
	followed map[*entity]bool
}

func (v *view) newReview() *review { return &review{view: v, followed: map[*entity]bool{}} }

func add(list *[]string, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

func isTemplate(text string) bool {
	return strings.Contains(text, "{{") || strings.Contains(text, "{%")
}

// config reviews a configuration whose blueprint, if any, has been filled in.
func (r *review) config(ctx context.Context, kind string, config gjson.Result) error {
	if kind == "scene" {
		return r.acts(ctx, "Sets", "", r.named(config.Get("entities")))
	}
	return r.steps(ctx, stepsOf(kind, config))
}

func stepsOf(kind string, config gjson.Result) gjson.Result {
	if kind == "script" {
		return config.Get("sequence")
	}
	return section(config, "actions")
}

func (r *review) steps(ctx context.Context, list gjson.Result) error {
	for _, step := range list.Array() {
		if step.IsArray() { // a branch of parallel
			step = gjson.Parse(`{"sequence":` + step.Raw + `}`)
		}
		if err := r.step(ctx, step); err != nil {
			return err
		}
		for _, key := range []string{"sequence", "then", "else", "choose", "default", "repeat", "parallel"} {
			if err := r.steps(ctx, step.Get(key)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *review) step(ctx context.Context, step gjson.Result) error {
	action := strings.ToLower(strings.TrimSpace(cmp.Or(step.Get("action").Str, step.Get("service").Str, step.Get("service_template").Str)))
	switch {
	case action != "":
		return r.call(ctx, action, step)
	case step.Get("scene").Exists():
		return r.acts(ctx, "Turns on", "scene.turn_on", r.named(step.Get("scene")))
	case step.Get("event").Exists():
		add(&r.warnings, "Fires the event %s, which Codex itself may not. Other automations and add-ons can act on it.", r.brief(step.Get("event").String()))
	case step.Get("device_id").Exists() && !step.Get("condition").Exists():
		domain := step.Get("domain").Str
		what := r.brief(fmt.Sprintf("the %s action %s of %s", domain, step.Get("type").Str, cmp.Or(r.devices[step.Get("device_id").Str].Name, "an unknown device")))
		if allowed[domain] == "" {
			add(&r.warnings, "Uses %s, which Codex itself may not.", what)
		}
		entities, _ := r.listedIn(step.Get("entity_id"), domain)
		return r.acts(ctx, "Uses "+what+" on", domain+".", entities)
	}
	return nil
}

func (r *review) call(ctx context.Context, action string, step gjson.Result) error {
	domain, name, _ := strings.Cut(action, ".")
	if isTemplate(action) {
		add(&r.warnings, "Calls an action that a template chooses, so it could be any.")
		action, domain = "a template's action", ""
	}
	entities, open, err := r.stepTargets(ctx, domain, step)
	if err != nil {
		return err
	}
	if script := r.configured("script", name); domain == "script" && len(script) > 0 {
		action, entities = "script.turn_on", append(entities, script...)
	}
	switch {
	case slices.Contains(queries, action):
		return nil
	case domain != "" && !isAllowed(action):
		add(&r.warnings, "Calls %s, which Codex itself may not.", action)
	case open:
		add(&r.warnings, "Calls %s on what a template chooses, which cannot be checked.", action)
	case len(entities) == 0 && guardedDomains[domain] != "":
		add(&r.warnings, "Calls %s, which acts on %s.", action, guardedDomains[domain])
	}
	return r.acts(ctx, "Calls "+action+" on", action, entities)
}

// stepTargets gathers a step's entities from each place where Core looks for them. It is open if a template has a say.
func (r *review) stepTargets(ctx context.Context, domain string, step gjson.Result) (entities []*entity, open bool, _ error) {
	if domain == "homeassistant" {
		domain = ""
	}
	for _, place := range []gjson.Result{step, step.Get("target"), step.Get("data"), step.Get("data_template")} {
		listed, templated := r.listedIn(place.Get("entity_id"), domain)
		entities, open = slices.Concat(entities, listed, r.named(place.Get("entities"))), open || templated || isTemplate(place.Str)
		target := hass.Args{}
		for _, key := range wideTargets {
			if value := place.Get(key); isTemplate(strings.Join(stringsOf(value), " ")) {
				open = true
			} else if ids := stringsOf(value); len(ids) > 0 {
				target[key] = ids
			}
		}
		if exclude := place.Get("exclude"); len(target) > 0 && exclude.IsObject() && !isTemplate(exclude.Raw) {
			target["exclude"] = exclude.Value()
		}
		within, missing, err := r.within(ctx, target)
		if err != nil {
			return nil, false, err
		}
		for _, what := range missing {
			add(&r.warnings, "Home Assistant has no %s.", what)
		}
		entities = append(entities, slices.DeleteFunc(within, func(e *entity) bool { return allowed[domain] != "" && e.domain() != domain })...)
	}
	return entities, open, nil
}

// listedIn reads an entity_id in each form that Core takes: a list, commas, capitals, all, or the registry's ids.
func (r *review) listedIn(value gjson.Result, domain string) (entities []*entity, templated bool) {
	text := strings.ToLower(strings.Join(stringsOf(value), ","))
	if isTemplate(text) {
		return r.named(value), true
	}
	for id := range strings.SplitSeq(text, ",") {
		if id = strings.TrimSpace(id); r.entities[id] != nil {
			entities = append(entities, r.entities[id])
		} else if id != "" {
			entities = append(entities, r.where(func(e *entity) bool {
				return e.Key == id || id == "all" && e.present() && (domain == "" || e.domain() == domain)
			})...)
		}
	}
	return entities, false
}

func (r *review) acts(ctx context.Context, doing, action string, entities []*entity) error {
	reached := r.reach(entities...)
	if err := r.follow(ctx, action, reached); err != nil || len(reached) == 0 {
		return err
	}
	guards := r.guards(reached)
	for _, guard := range guards {
		add(&r.warnings, "%s %s, which %s.", doing, guard.entity, guard.why)
	}
	for _, e := range reached {
		if e.administers() {
			add(&r.warnings, "%s %s, which administers the system.", doing, e)
		}
	}
	if len(guards) < len(reached) {
		add(&r.notes, "%s %s.", doing, listed(reached, 300))
	}
	return nil
}

// follow refuses an action that reaches something hidden, and reviews the scripts and automations that it starts.
func (r *review) follow(ctx context.Context, action string, reached []*entity) error {
	if anyHidden(reached) {
		return errReachesHidden
	}
	for _, e := range reached {
		starts := e.domain() == "script" && !strings.HasSuffix(action, ".turn_off") || e.domain() == "automation" && action == "automation.trigger"
		if !starts || r.followed[e] || !e.present() {
			continue
		}
		r.followed[e] = true
		config, err := r.loadedConfig(ctx, e)
		if err != nil {
			return err
		}
		inner := &review{view: r.view, followed: r.followed}
		if err := inner.config(ctx, e.domain(), config); err != nil {
			return err
		}
		for _, warning := range inner.warnings {
			add(&r.warnings, "In %s: %s", prose.OneLine(e.Name), warning)
		}
	}
	return nil
}

// inTemplate matches an entity's id as templates write it.
var inTemplate = pattern(`(?:\b(?:states|is_state|state_attr|is_state_attr|has_value|expand)\(\s*['"]|\bstates\.)([a-z_]+\.[a-z0-9_]*[a-z0-9])\b`)

var entityID = pattern(`^[a-z_]+\.\w+$`)

// unknownEntities warns of each entity that a configuration names and the home lacks. Core lets those pass.
func (r *review) unknownEntities(config gjson.Result) {
	check := func(id string) {
		id = strings.ToLower(strings.TrimSpace(id))
		if r.findDisabled(id) != nil {
			add(&r.warnings, "The entity %s is disabled in Home Assistant.", id)
		} else if e := r.entities[id]; entityID().MatchString(id) && (e == nil || !e.present()) {
			add(&r.warnings, "Home Assistant has no entity %s.", id)
		}
	}
	for id := range config.Get("entities").Keys() {
		check(id.Str)
	}
	walk(config, "", func(key string, value gjson.Result) {
		if isTemplate(value.Str) {
			for _, match := range inTemplate().FindAllStringSubmatch(value.Str, -1) {
				check(match[1])
			}
		} else if slices.Contains([]string{"entity_id", "scene", "zone", "at", "above", "below", "before", "after"}, key) {
			for id := range strings.SplitSeq(value.Str, ",") {
				check(id)
			}
		}
	})
}
