package home

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

type actionCall struct {
	Action string `json:"action" jsonschema:"such as light.turn_on"`
	Target
	Data map[string]any `json:"data,omitempty" jsonschema:"the action's fields, with no target among them"`
}

// A plan is a call as it is shown and as it is sent.
type plan struct {
	card      ask.Request
	command   hass.Args
	entityIDs []string
	mustAsk   bool
	skipped   []*entity // the unavailable entities that the call reaches; Core skips them without an error
}

func (v *view) callAction(ctx context.Context, call *tools.Call, in actionCall) (tools.Result, error) {
	p, err := v.plan(ctx, in)
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = p.card.Title
	if p.mustAsk {
		if _, err := approve(ctx, call, p.card); err != nil {
			return tools.Result{}, err
		}
		// A card can wait for hours, while groups change and things are hidden.
		now, err := v.look(ctx, deep)
		if err != nil {
			return tools.Result{}, err
		}
		again, err := now.plan(ctx, in)
		if errors.Is(err, errUnavailable) {
			return tools.Result{}, err
		}
		if err != nil || !reflect.DeepEqual(again.card, p.card) {
			return tools.Result{}, errors.New("what this action reaches changed while it waited for approval, so nothing was done; call it again")
		}
		p = again
	}
	if _, err := v.command(ctx, "call_service", p.command); errors.Is(err, hass.ErrDown) {
		return tools.Result{}, errors.New("the connection to Home Assistant was lost, so the action may or may not have run; check the states before you repeat it")
	} else if err != nil {
		return tools.Result{}, err
	}
	calledIDs := slices.DeleteFunc(slices.Clone(p.entityIDs), func(id string) bool { return slices.Contains(idsOf(p.skipped), id) })
	var rows []string
	if after, err := v.look(ctx, shallow); err == nil { // otherwise it was done all the same
		for _, id := range calledIDs[:min(len(calledIDs), entitiesPerPage)] {
			if e, err := after.entity(id); err == nil {
				rows = append(rows, after.row(e))
			}
		}
	}
	if len(p.skipped) > 0 {
		rows = append(rows, "Unavailable, so Home Assistant skipped them and they will not change: "+listed(p.skipped, 2000)+".")
	}
	return say("Called on %s. A device may take a moment to report its new state.\n%s", count(len(calledIDs), "entity", "entities"), strings.Join(rows, "\n"))
}

var errUnavailable = errors.New("nothing was done, because Home Assistant skips unavailable entities")

func (e *entity) isAvailable() bool { return e.State != unavailable }

func (v *view) plan(ctx context.Context, in actionCall) (p plan, _ error) {
	action := strings.ToLower(strings.TrimSpace(in.Action))
	if err := checkAllowed(action); err != nil {
		return p, err
	}
	data, err := v.readData(in.Data)
	if err != nil {
		return p, err
	}
	entities, err := v.targets(ctx, domainOf(action), in.Target)
	if err != nil {
		return p, err
	}
	if !slices.ContainsFunc(entities, (*entity).isAvailable) {
		return p, fmt.Errorf("%w: %s", errUnavailable, v.conceal(listed(entities, 2000)))
	}
	p.skipped = slices.DeleteFunc(v.reach(entities...), (*entity).isAvailable)
	reached := v.reach(slices.Concat(entities, v.named(data))...)
	r := v.newReview()
	if err := r.follow(ctx, action, reached); err != nil {
		return p, err
	}
	var guards []string
	for _, guard := range v.guards(reached) {
		guards = append(guards, fmt.Sprintf("%s %s.", guard.entity, guard.why))
	}
	guards = append(guards, r.warnings...)
	if givesAddress(data) {
		guards = append(guards, "It gives the device an address to open, which could carry something out of your home.")
	}
	p.entityIDs, p.mustAsk = idsOf(entities), len(guards) > 0 || !v.rules.unasked(domainOf(action))
	p.command = serviceCall(action, p.entityIDs, data)
	shown, _ := json.Marshal(struct {
		Action string          `json:"action"`
		Target any             `json:"target"`
		Data   json.RawMessage `json:"data"`
	}{action, p.command["target"], []byte(data.Raw)})
	p.card = ask.Request{
		Title: fmt.Sprintf("Call %s on %s", action, names(entities)), Tool: "call_action",
		Arguments: strings.TrimSuffix(toYAML(gjson.ParseBytes(shown)), "data: {}\n"), Notes: append(guards, "Acts on "+listed(reached, 8000)+"."),
	}
	return p, nil
}

// address also matches the sloppy forms that players open, such as http:/host and //host.
var address = pattern(`(?i)//|\b(?:https?|ftp|wss?):\S`)

func givesAddress(data gjson.Result) bool {
	return address().MatchString(strings.ReplaceAll(data.Raw, "media-source://", ""))
}

func serviceCall(action string, entityIDs []string, data gjson.Result) hass.Args {
	domain, service, _ := strings.Cut(action, ".")
	return hass.Args{"domain": domain, "service": service, "target": hass.Args{"entity_id": entityIDs}, "service_data": json.RawMessage(data.Raw)}
}

// readData refuses a target among the fields, which Core would add to the one that was checked.
func (v *view) readData(fields map[string]any) (gjson.Result, error) {
	for _, key := range append([]string{"entity_id", "target", "exclude"}, wideTargets...) {
		if _, found := fields[key]; found {
			return gjson.Result{}, fmt.Errorf("%s does not belong in data; give the target in entity_ids, areas, device_ids or label_ids", key)
		}
	}
	if fields == nil {
		fields = map[string]any{}
	}
	text, err := json.Marshal(fields)
	data := gjson.ParseBytes(text)
	if v.mentions(data, v.maskIDs) {
		err = errHiddenNamed
	}
	return data, err
}

// named returns the entities that a document names anywhere.
func (v *view) named(document gjson.Result) (entities []*entity) {
	walk(document, "", func(key string, value gjson.Result) {
		for _, id := range reference().FindAllString(strings.ToLower(key+" "+value.Str), -1) {
			if e := v.entities[id]; e != nil {
				entities = append(entities, e)
			}
		}
	})
	return entities
}

type entityQuery struct {
	Action   string         `json:"action" jsonschema:"weather.get_forecasts, calendar.get_events, todo.get_items or schedule.get_schedule"`
	EntityID string         `json:"entity_id"`
	Data     map[string]any `json:"data,omitempty" jsonschema:"such as {\"type\": \"daily\"} for a forecast, or {\"duration\": {\"days\": 7}} for a calendar"`
	Paged
}

func (v *view) query(ctx context.Context, call *tools.Call, in entityQuery) (tools.Result, error) {
	action := strings.ToLower(strings.TrimSpace(in.Action))
	if !slices.Contains(queries, action) {
		return tools.Result{}, fmt.Errorf("the action is one of %s", strings.Join(queries, ", "))
	}
	e, err := v.entity(in.EntityID, domainOf(action))
	if err != nil {
		return tools.Result{}, err
	} else if anyHidden(v.reach(e)) {
		return tools.Result{}, errReachesHidden
	}
	data, err := v.readData(in.Data)
	if err != nil {
		return tools.Result{}, err
	}
	command := serviceCall(action, []string{e.ID}, data)
	command["return_response"] = true
	answer, err := v.command(ctx, "call_service", command)
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read " + prose.OneLine(e.Name)
	var lines []string
	for key, items := range v.show(answer.Get("response." + gjson.Escape(e.ID))).All() {
		lines = append(lines, fmt.Sprintf("%s: %d", key.Str, len(items.Array())))
		for _, item := range items.Array() {
			lines = append(lines, v.brief(item.Raw))
		}
	}
	return say("%s\n%s", e, in.lines(lines, rowsPerPage))
}

type actionQuery struct {
	Domain string `json:"domain,omitempty"`
	Paged
}

func (v *view) listActions(ctx context.Context, _ *tools.Call, in actionQuery) (tools.Result, error) {
	answer, err := v.command(ctx, "get_services", nil)
	if err != nil {
		return tools.Result{}, err
	}
	domains, wanted := answer.Map(), strings.ToLower(strings.TrimSpace(in.Domain))
	var lines []string
	for _, domain := range slices.Sorted(maps.Keys(domains)) {
		var names []string
		for name, about := range domains[domain].All() {
			action, label := domain+"."+name.Str, name.Str
			if isAllowed(action) {
				label += "*"
			}
			if v.hides(action) || domain == "script" && anyHidden(v.configured("script", name.Str)) {
				continue
			} else if names = append(names, label); domain == wanted {
				lines = append(append(lines, domain+"."+label), v.actionFields(about)...)
			}
		}
		if wanted == "" && len(names) > 0 {
			lines = append(lines, domain+": "+listed(names, maxValue))
		}
	}
	if len(lines) == 0 {
		return tools.Result{}, fmt.Errorf("the domain %.100q has no actions; call this without one to list those that do", in.Domain)
	}
	return say("call_action takes those marked *. The others can only be steps of an automation or script.\n%s", in.lines(lines, 2*rowsPerPage))
}

func (v *view) actionFields(about gjson.Result) (lines []string) {
	for name, field := range about.Get("fields").All() {
		if field.Get("fields").Exists() { // a section
			lines = append(lines, v.actionFields(field)...)
		} else {
			lines = append(lines, "  "+name.Str+": "+clip(v.conceal(v.show(field.Get("{required,selector}")).Raw), 300))
		}
	}
	return lines
}
