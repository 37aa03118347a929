package home

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/tools"
)

// longestWholeLogbook bounds a reading that names no entity.
const longestWholeLogbook = 2 * day

type logbookQuery struct {
	EntityIDs []string `json:"entity_ids,omitempty" jsonschema:"with none, the whole home, for up to 2 days"`
	Span
	Paged
}

func (v *view) logbook(ctx context.Context, call *tools.Call, in logbookQuery) (tools.Result, error) {
	args, longest := hass.Args{}, longestWholeLogbook
	omissionNote := "The logbook never holds numeric sensors, counters or images; use history for those.\n"
	if len(in.EntityIDs) > 0 {
		entities, err := v.several(in.EntityIDs, maxDetails)
		if err != nil {
			return tools.Result{}, err
		}
		var logged, omitted []*entity
		for _, e := range entities {
			if e.isContinuous() {
				omitted = append(omitted, e)
			} else {
				logged = append(logged, e)
			}
		}
		omissionNote = ""
		if len(omitted) > 0 {
			omissionNote = "The logbook never holds numeric sensors, counters or images, so it says nothing about " + listed(omitted, 2000) + "; use history.\n"
		}
		if len(logged) == 0 {
			call.Summary = "Read the logbook"
			return tools.Result{Text: omissionNote}, nil
		}
		args["entity_ids"] = idsOf(logged)
		longest = longestHistory
	}
	start, end, err := in.resolve(v.now(), longest)
	if err != nil {
		return tools.Result{}, err
	}
	answer, err := v.command(ctx, "logbook/get_events", during(start, end, args))
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read the logbook"
	entries := slices.DeleteFunc(answer.Array(), v.hidesEntry)
	page, _ := in.page(len(entries), rowsPerPage, func(i int) string { return v.entryLine(entries[i]) })
	return say("%s from %s to %s.\n%s%s", count(len(entries), "entry", "entries"), v.clock(start), v.clock(end), omissionNote, page)
}

// nonNumericClasses are the device classes of sensors whose state is not a number.
var nonNumericClasses = []string{"", "date", "enum", "timestamp", "uptime"}

// isContinuous reports whether Core leaves e out of the logbook.
func (e *entity) isContinuous() bool {
	switch e.domain() {
	case "counter", "image", "proximity":
		return true
	case "sensor":
		return e.Attributes.Get("unit_of_measurement").Exists() || e.Attributes.Get("state_class").Exists() || !slices.Contains(nonNumericClasses, e.Class)
	}
	return false
}

// hidesEntry drops an entry about something hidden. Even with the name masked, it would tell what that did, and when.
func (v *view) hidesEntry(entry gjson.Result) bool {
	if v.hidesNothing() {
		return false
	}
	text := entry.Get("name").Str + " " + entry.Get("message").Str
	return v.hides(entry.Get("entity_id").Str) || v.hiddenDomains[entry.Get("domain").Str] || len(text) > 1 && v.mask(text) != text
}

func (v *view) entryLine(entry gjson.Result) string {
	field := func(name string) string { return entry.Get(name).Str }
	what := cmp.Or(field("message"), "became "+v.coordinates.roundState(field("entity_id"), v.localize(field("state"))))
	// The state of an event entity, such as a remote's button, is only the time of its last event.
	if eventType := field("attributes.event_type"); eventType != "" && field("state") != unavailable {
		what = "fired event_type " + eventType
	}
	line := fmt.Sprintf("%s %s %s", v.clock(unix(entry.Get("when"))), cmp.Or(field("entity_id"), field("name")), what)
	var causes []string
	if id := field("context_entity_id"); id != "" && !v.hides(id) {
		if how := cmp.Or(field("context_message"), v.coordinates.roundState(id, field("context_state"))); v.mask(how) == how {
			id += " " + how
		}
		causes = append(causes, strings.TrimSpace(id))
	} else if service := field("context_service"); service != "" && !v.hiddenDomains[field("context_domain")] {
		causes = append(causes, "the action "+field("context_domain")+"."+service)
	}
	if field("context_user_id") != "" {
		causes = append(causes, "a user")
	}
	if len(causes) > 0 {
		line += " (by " + strings.Join(causes, ", ") + ")"
	}
	return v.brief(line)
}
