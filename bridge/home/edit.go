package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/diff"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

type creation struct {
	Kind string `json:"kind" jsonschema:"automation, script or scene"`
	YAML string `json:"yaml" jsonschema:"as in the YAML view of Home Assistant's editor: alias, triggers, conditions and actions; for a script, alias and sequence; for a scene, name and entities"`
	ID   string `json:"id,omitempty" jsonschema:"one is made if you give none. A script's becomes its entity id"`
}

type update struct {
	EntityID string `json:"entity_id"`
	Version  string `json:"version" jsonschema:"from get_config"`
	YAML     string `json:"yaml" jsonschema:"the whole new configuration"`
}

var (
	newID    = pattern(`^[\w-]{1,64}$`)
	scriptID = pattern(`^[a-z0-9]+(_[a-z0-9]+)*$`)
	notSlug  = pattern(`[^a-z0-9]+`)
)

func (v *view) createConfig(ctx context.Context, call *tools.Call, in creation) (tools.Result, error) {
	kind := strings.ToLower(strings.TrimSpace(in.Kind))
	if !isEditable(kind) {
		return tools.Result{}, fmt.Errorf("the kind is automation, script or scene, not %.40q", in.Kind)
	} else if v.hiddenDomains[kind] {
		return tools.Result{}, errHiddenNamed
	}
	config, err := fromYAML(in.YAML)
	if err != nil {
		return tools.Result{}, err
	}
	id := cmp.Or(strings.TrimSpace(in.ID), config.Get("id").String())
	if id == "" && kind == "script" {
		id = strings.Trim(clip(notSlug().ReplaceAllString(fold(config.Get("alias").Str), "_"), 60), "_…")
	}
	id = cmp.Or(id, strconv.FormatInt(time.Now().UnixMilli(), 10)) // as the editor does
	if !newID().MatchString(id) || kind == "script" && !scriptID().MatchString(id) {
		return tools.Result{}, fmt.Errorf("%.80q cannot be an id; use up to 64 small letters, digits and underscores", id)
	}
	stored, err := v.stored(ctx, kind, id)
	if err != nil {
		return tools.Result{}, err
	} else if stored != "" || len(v.configured(kind, id)) > 0 {
		return tools.Result{}, fmt.Errorf("the id %q is taken by another %s; choose another, or use update_config to change that one", id, kind)
	}
	return v.submit(ctx, call, kind, id, gjson.Result{}, config)
}

func (v *view) updateConfig(ctx context.Context, call *tools.Call, in update) (tools.Result, error) {
	e, before, err := v.readEditable(ctx, in.EntityID)
	if err != nil {
		return tools.Result{}, err
	}
	shown := v.coordinates.roundConfig(before)
	if strings.Trim(in.Version, " .") != shown.getVersion() {
		return tools.Result{}, fmt.Errorf("%s has changed since you read it, or that is not its version; read it again with get_config", e.ID)
	}
	config, err := fromYAML(in.YAML)
	if err != nil {
		return tools.Result{}, err
	}
	config, err = shown.restoreCoordinates(config)
	if err != nil {
		return tools.Result{}, err
	}
	v.coordinates = v.coordinates.withCoordinatesOf(before).forSource(before.Raw) // Core's errors can quote the restored values
	return v.submit(ctx, call, e.domain(), e.Unique, before, config)
}

func (v *view) deleteConfig(ctx context.Context, call *tools.Call, in oneEntity) (tools.Result, error) {
	e, before, err := v.readEditable(ctx, in.EntityID)
	if err != nil {
		return tools.Result{}, err
	}
	users, err := v.referrers(ctx, e.ID)
	if err != nil {
		return tools.Result{}, err
	}
	var notes []string
	if users = slices.DeleteFunc(users, func(user *entity) bool { return user == e }); len(users) > 0 {
		notes = []string{"It is still used by " + listed(users, 500) + "."}
	}
	return v.offer(ctx, call, newRecord(e.domain(), e.Unique, before, gjson.Result{}, gjson.Result{}), notes, nil)
}

func (v *view) readEditable(ctx context.Context, id string) (*entity, gjson.Result, error) {
	e, config, fixed, err := v.readConfig(ctx, id)
	if err == nil && fixed != "" {
		err = fmt.Errorf("%s cannot be changed from here: %s. Give the user the YAML instead", e.ID, fixed)
	}
	return e, config, err
}

// submit checks a configuration as the model wrote it, and offers it in the place of before.
func (v *view) submit(ctx context.Context, call *tools.Call, kind, id string, before, written gjson.Result) (tools.Result, error) {
	// Core would store the id in the body, and so give two automations the same one.
	if own := written.Get("id"); own.Exists() && own.String() != id {
		return tools.Result{}, fmt.Errorf("the YAML has the id %.80q, but this %s's is %q; leave the id out", own.String(), kind, id)
	}
	if written = without(written, "id"); titleOf(written) == "" && !before.Exists() {
		return tools.Result{}, errors.New("give an automation or a script an alias, and a scene a name")
	} else if kind != "script" && written.Raw != "{}" {
		written = gjson.Parse(`{"id":` + quote(id) + "," + written.Raw[1:])
	}
	after, err := restoreSecrets(written, before)
	if err != nil {
		return tools.Result{}, err
	} else if same(after.Raw, before.Raw) {
		return say("That is how it already is, so nothing was changed.")
	}
	r := v.newReview()
	if err := r.check(ctx, kind, after); err != nil {
		return tools.Result{}, withoutSecretsOf(before, err)
	}
	return v.offer(ctx, call, newRecord(kind, id, before, after, written), r.warnings, r.notes)
}

// withoutSecretsOf keeps Core from quoting a secret of the configuration that it refuses.
func withoutSecretsOf(config gjson.Result, err error) error {
	if text := scrubSecretsOf(config, err.Error()); text != err.Error() {
		return errors.New(text)
	}
	return err
}

func titleOf(config gjson.Result) string {
	return clip(prose.OneLine(redact(cmp.Or(config.Get("alias").String(), config.Get("name").String()))), 200)
}

// newRecord describes a change. Its diff holds no secret but those that the model itself wrote.
func newRecord(kind, id string, before, after, written gjson.Result) *record {
	r := &record{Item: id, Before: before.Raw, After: after.Raw}
	from, to, verb := "a/"+kind+" "+id, "b/"+kind+" "+id, "Change"
	if !before.Exists() {
		from, verb = "/dev/null", "Create"
	} else if !after.Exists() {
		to, verb = "/dev/null", "Delete"
	}
	redacted, _ := numberSecrets(before)
	r.Kind, r.Title = kind, fmt.Sprintf("%s the %s “%s”", verb, kind, cmp.Or(titleOf(before), titleOf(written), id))
	r.Diff = diff.FormatUnified(from, to, toYAML(redacted), toYAML(written))
	return r
}

// check validates a configuration with Core, and reviews it.
func (r *review) check(ctx context.Context, kind string, config gjson.Result) (err error) {
	if config, err = r.fillBlueprint(ctx, kind, config); err != nil {
		return err
	} else if r.mentions(config, r.maskIDs) || strings.Contains(config.Raw, hiddenMark) {
		return errHiddenNamed
	} else if err := r.validate(ctx, kind, config); err != nil {
		return err
	}
	r.unknownEntities(config)
	return r.config(ctx, kind, config)
}

func (v *view) fillBlueprint(ctx context.Context, kind string, config gjson.Result) (gjson.Result, error) {
	use := config.Get("use_blueprint")
	if !use.Exists() || kind == "scene" {
		return config, nil
	}
	for _, name := range append([]string{"sequence"}, sections...) {
		if section(config, name).Exists() { // it would override what was reviewed
			return config, fmt.Errorf("a blueprint brings its own %s; leave yours out", name)
		}
	}
	input := gjson.Parse(cmp.Or(use.Get("input").Raw, "{}")).Value()
	answer, err := v.command(ctx, "blueprint/substitute", hass.Args{"domain": kind, "path": use.Get("path").Str, "input": input})
	filled := answer.Get("substituted_config")
	if err != nil || len(filled.Map()) == 0 {
		return config, err
	}
	return gjson.Parse(strings.TrimSuffix(config.Raw, "}") + "," + filled.Raw[1:]), nil
}

func (v *view) validate(ctx context.Context, kind string, config gjson.Result) error {
	parts, required := hass.Args{}, map[string][]string{"automation": {"triggers", "actions"}, "script": {"sequence"}, "scene": {"name", "entities"}}[kind]
	for _, name := range required {
		if !section(config, name).Exists() {
			return fmt.Errorf("this %s lacks %s", kind, name)
		}
	}
	switch kind {
	case "scene": // Core checks one only as it is written
		if !config.Get("entities").IsObject() {
			return errors.New("a scene's entities map each entity's id to its state")
		}
		return nil
	case "script":
		parts["actions"] = config.Get("sequence").Value()
	default:
		for _, name := range sections {
			if config.Get(name).Exists() && config.Get(strings.TrimSuffix(name, "s")).Exists() {
				return fmt.Errorf("this has %s under two names; keep one", name)
			} else if value := section(config, name); value.Exists() {
				parts[name] = value.Value()
			}
		}
	}
	answer, err := v.command(ctx, "validate_config", parts)
	for name, verdict := range answer.All() {
		if !verdict.Get("valid").Bool() {
			err = errors.Join(err, fmt.Errorf("the %s are not valid: %s", name.Str, v.brief(verdict.Get("error").Str)))
		}
	}
	return err
}

// offer puts a change to a person: now, or if nobody attends, under Home changes.
func (v *view) offer(ctx context.Context, call *tools.Call, r *record, warnings, notes []string) (tools.Result, error) {
	r.Chat, r.Warnings, call.Summary = call.Chat, warnings, r.Title
	r.Notes = append(notes, "Home Assistant rewrites all of "+files[r.Kind]+", as its own editor does, which drops the comments in it.")
	told := strings.Join(append([]string{""}, warnings...), "\nNote: ")
	if call.Unattended {
		call.Summary = "Proposed: " + r.Title
		return tools.Result{Text: "Nothing has changed yet. It waits as a proposal under Home changes, where the user can approve it." + told}, v.propose(r)
	}
	user, err := approve(ctx, call, ask.Request{Title: r.Title, Diff: r.Diff, Notes: slices.Concat(warnings, r.Notes)})
	if err != nil {
		return tools.Result{}, err
	}
	e, err := v.apply(ctx, r, user)
	if err != nil {
		return tools.Result{}, errors.New(v.conceal(err.Error()))
	}
	outcome := "It is deleted."
	if e != nil {
		outcome = fmt.Sprintf("It is saved and loaded as %s, which is %s.", e.ID, e.State)
	}
	return say("%s The user can undo this under Home changes.%s", outcome, told)
}
