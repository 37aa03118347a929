package home

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

// files are where Home Assistant's editor keeps each kind, and so the only ones that can be changed.
var files = map[string]string{"automation": "automations.yaml", "script": "scripts.yaml", "scene": "scenes.yaml"}

func isEditable(domain string) bool { return files[domain] != "" }

// where returns the entities that pass a test, hidden ones too, by id.
func (v *view) where(test func(*entity) bool) (found []*entity) {
	for _, e := range v.entities {
		if test(e) {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *entity) int { return strings.Compare(a.ID, b.ID) })
	return found
}

// configured returns the entity of the automation, script or scene with that id in its file, if there is one.
func (v *view) configured(kind, id string) []*entity {
	return v.where(func(e *entity) bool { return e.Unique == id && e.domain() == kind && e.hasFileID() })
}

// hasFileID is false for an automation with no id, and for a scene that lives in a hub.
func (e *entity) hasFileID() bool {
	return e.Unique != "" && (e.Platform == e.domain() || e.Platform == "homeassistant")
}

// loadedConfig returns what Core is running, wherever it was defined, with a blueprint filled in.
func (v *view) loadedConfig(ctx context.Context, e *entity) (gjson.Result, error) {
	answer, err := v.command(ctx, e.domain()+"/config", hass.Args{"entity_id": e.ID})
	if refused(err, "not_found") { // only the registry remembers it
		err = nil
	}
	return answer.Get("config"), err
}

// readConfig returns an entity's configuration if the editor's file has it, and if Codex cannot change it, why.
func (v *view) readConfig(ctx context.Context, id string) (e *entity, config gjson.Result, fixed string, err error) {
	if e = v.findDisabled(id); e == nil || !isEditable(e.domain()) {
		if e, err = v.entity(id, "automation", "script", "scene"); err != nil {
			return nil, config, "", err
		}
	}
	fixed = "it is not in " + files[e.domain()] + " with an id, where Home Assistant's editor keeps them"
	if e.hasFileID() {
		stored, err := v.stored(ctx, e.domain(), e.Unique)
		if config = gjson.Parse(stored); err == errUnreadableFile {
			fixed = "Home Assistant's editor cannot read " + files[e.domain()] + ", which may hold !secret or a mistake"
		} else if err != nil {
			return nil, config, "", err
		}
	}
	switch {
	case !config.Exists() && e.isDisabled(): // Core has not loaded it, so only the editor's file could have it
		return nil, config, "", e.newDisabledError()
	case !config.Exists():
	case e.isDisabled():
		fixed = "it does not run or load until the user enables it in the entity's settings"
	case v.mentions(config, v.mask):
		fixed = "it involves something that the user has hidden"
	default:
		fixed = ""
	}
	return e, config, fixed, nil
}

// veiled takes out of a configuration what masking its text would leave: areas, and the states in a scene.
func (v *view) veiled(config gjson.Result) gjson.Result {
	return rewrite(config, "", func(key string, value gjson.Result) (string, bool) {
		if v.namesHiddenArea(key, value) || v.maskIDs(key) != key {
			return quote(hiddenMark), true
		}
		return quote(v.mask(value.Str)), value.Type == gjson.String
	})
}

// getVersion names a configuration as the model read it. Its secrets and exact coordinates have no part in it, or they could be brute-forced from it.
func (c roundedConfig) getVersion() string {
	text := canonical(c.document)
	for _, spelling := range slices.Sorted(maps.Keys(c.coordinates)) { // canonical drops trailing zeros
		text += " " + spelling
	}
	return fmt.Sprintf("v%.5x", sha256.Sum256([]byte(text)))
}

type pagedEntity struct {
	EntityID string `json:"entity_id"`
	Paged
}

func (v *view) getConfig(ctx context.Context, call *tools.Call, in pagedEntity) (tools.Result, error) {
	e, config, fixed, err := v.readConfig(ctx, in.EntityID)
	switch {
	case err != nil, config.Exists():
	case e.domain() == "scene":
		config = e.Attributes.Get("{entity_id}")
	default:
		if err = v.riskSecrets(ctx, call, e); err == nil {
			config, err = v.loadedConfig(ctx, e)
		}
	}
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read the configuration of " + prose.OneLine(cmp.Or(e.Name, e.RegistryName, e.ID))
	shown := v.coordinates.roundConfig(config)
	lines := strings.Split(strings.TrimSuffix(toYAML(v.veiled(shown.document)), "\n"), "\n")
	page, more := in.page(len(lines), len(lines), func(i int) string { return lines[i] })
	if len(shown.coordinates) > 0 {
		page += "# Coordinates are rounded. In an edit, keep each under its key and spelled as it is here, and its exact value stays.\n"
	}
	state := e.State
	if e.isDisabled() {
		state = "disabled"
	}
	switch {
	case more: // the version comes last, so that half a configuration is not saved for the whole
		return tools.Result{Text: page}, nil
	case fixed != "":
		return say("%s# %s is %s. Codex cannot change it: %s.", page, e.ID, state, fixed)
	}
	return say("%s# %s is %s. Its version is %s.", page, e.ID, state, shown.getVersion())
}

func (v *view) references(ctx context.Context, call *tools.Call, in pagedEntity) (tools.Result, error) {
	id := strings.ToLower(strings.TrimSpace(in.EntityID)) // it may be gone, and still be referred to
	if !entityID().MatchString(id) {
		return tools.Result{}, fmt.Errorf("%.100q is not the id of an entity", in.EntityID)
	}
	call.Summary = "Looked for what uses an entity"
	var found []*entity
	if !v.hides(id) {
		var err error
		if found, err = v.referrers(ctx, id); err != nil {
			return tools.Result{}, err
		}
	}
	page, _ := in.page(len(found), entitiesPerPage, func(i int) string { return v.row(found[i]) })
	return say("Referred to by %s. Those that reach it only through an area, a label or a group are not counted.\n%s", count(len(found), "entity", "entities"), page)
}

// referrers reads every configuration, since Core's own search does not look into templates.
func (v *view) referrers(ctx context.Context, id string) ([]*entity, error) {
	marks := []string{id}
	if e := v.entities[id]; e != nil && e.Key != "" {
		marks = append(marks, e.Key)
	}
	if e := v.entities[id]; e != nil && e.domain() == "script" && e.hasFileID() {
		marks = append(marks, "script."+e.Unique)
	}
	var refers sync.Map
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, e := range v.visible {
		if slices.Contains(e.Members, id) {
			refers.Store(e, true)
		} else if e.domain() == "automation" || e.domain() == "script" {
			group.Go(func() error {
				config, err := v.loadedConfig(ctx, e)
				if slices.ContainsFunc(marks, func(mark string) bool { return hasWord(strings.ToLower(config.Raw), mark) }) {
					refers.Store(e, true)
				}
				return err
			})
		}
	}
	err := group.Wait()
	return v.where(func(e *entity) bool { _, found := refers.Load(e); return found }), err
}
