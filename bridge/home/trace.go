package home

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
)

const (
	runsListed = 20
	// defaultStoredTraces is how many runs of an item Core keeps, unless its configuration sets trace.stored_traces.
	defaultStoredTraces = 5
)

// sections are the parts of an automation. Older configurations, and the paths in a trace, leave off the s.
var sections = []string{"triggers", "conditions", "actions"}

var outcomes = map[string]string{
	"failed_conditions": "stopped by a condition",
	"failed_single":     "skipped, since it was still running",
	"failed_max_runs":   "skipped, since too many runs were under way",
	"not_triggered":     "the trigger looked, and did not fire",
	"error":             "failed",
	"":                  "running",
}

type traceQuery struct {
	EntityID string `json:"entity_id"`
	RunID    string `json:"run_id,omitempty" jsonschema:"the run to show step by step. Default: the latest"`
	Paged
}

func (v *view) traces(ctx context.Context, call *tools.Call, in traceQuery) (tools.Result, error) {
	e, err := v.entity(in.EntityID, "automation", "script")
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read the traces of " + prose.OneLine(e.Name)
	heading := fmt.Sprintf("%s is %s; last triggered %s.", e, e.State, cmp.Or(v.localize(e.Attributes.Get("last_triggered").Str), "never"))
	if e.Unique == "" {
		return say("%s It has no id, so Home Assistant keeps no traces of it. Try the logbook.", heading)
	}
	list, err := v.command(ctx, "trace/list", hass.Args{"domain": e.domain(), "item_id": e.Unique})
	if err != nil {
		return tools.Result{}, err
	}
	runs := newestFirst(list)
	if len(runs) == 0 {
		return say("%s No trace is stored, which does not prove that it never ran: traces can be switched off, or lost at a restart. "+
			"Read the logbook, and compare its triggers with the history of their entities.", heading)
	}
	runID := cmp.Or(strings.TrimSpace(in.RunID), runs[0].Get("run_id").Str)
	trace, err := v.readTrace(ctx, e, runID)
	if refused(err, "not_found") {
		return tools.Result{}, fmt.Errorf("run_id %.100q is not stored; Home Assistant keeps only the latest runs, which this lists without run_id", runID)
	} else if err != nil {
		return tools.Result{}, err
	}
	lines := []string{heading, v.describeTraceRetention(runs, trace), "Its stored runs, newest first:"}
	for _, run := range runs[:min(len(runs), runsListed)] {
		lines = append(lines, fmt.Sprintf("  %s %s, at %s (run_id %s)",
			v.localize(run.Get("timestamp.start").Str), outcome(run), cmp.Or(run.Get("last_step").Str, "its start"), run.Get("run_id").Str))
	}
	if len(runs) > runsListed {
		lines = append(lines, fmt.Sprintf("  and %d older ones", len(runs)-runsListed))
	}
	_, stored, _, err := v.readConfig(ctx, e.ID)
	if err == nil && !stored.Exists() {
		err = v.riskSecrets(ctx, call, e)
	}
	if errors.Is(err, tools.ErrDeclined) || errors.Is(err, tools.ErrUnattended) {
		lines = append(lines, "Its steps may hold secrets, so they are shown only with the user's approval, which was not given.")
	} else if err != nil {
		return tools.Result{}, err
	} else {
		lines = append(lines, v.traceLines(trace)...)
	}
	return tools.Result{Text: in.lines(lines, len(lines))}, nil
}

// describeTraceRetention says how far back runs go, so that a run that Core has dropped is not taken for one that never happened.
func (v *view) describeTraceRetention(runs []gjson.Result, trace gjson.Result) string {
	limit := cmp.Or(trace.Get("config.trace.stored_traces").Int(), defaultStoredTraces)
	oldest := runs[len(runs)-1]
	for _, run := range runs {
		if run.Get("script_execution").Str != "not_triggered" { // those have a separate limit, and can be older than a dropped run
			oldest = run
		}
	}
	return fmt.Sprintf("Home Assistant keeps only the last %s, so any run before %s is gone from this list; the logbook has older ones.",
		count(int(limit), "run", "runs"), v.localize(oldest.Get("timestamp.start").Str))
}

func (v *view) readTrace(ctx context.Context, e *entity, run string) (gjson.Result, error) {
	return v.command(ctx, "trace/get", hass.Args{"domain": e.domain(), "item_id": e.Unique, "run_id": run})
}

func newestFirst(list gjson.Result) []gjson.Result {
	runs := list.Array()
	slices.SortStableFunc(runs, func(a, b gjson.Result) int {
		return strings.Compare(b.Get("timestamp.start").Str, a.Get("timestamp.start").Str)
	})
	return runs
}

func outcome(run gjson.Result) string {
	code := run.Get("script_execution").Str
	return cmp.Or(outcomes[code], code)
}

// failure returns the error that ended a run. Core calls a run aborted both when a condition
// stops it and when a step's template fails, and then names the error only at that step.
func failure(trace gjson.Result) string {
	if trace.Get("script_execution").Str != "aborted" {
		return trace.Get("error").Str
	}
	return cmp.Or(trace.Get("error").Str, trace.Get("trace."+gjson.Escape(trace.Get("last_step").Str)+".@reverse.0.error").Str)
}

// sourcesOf includes a blueprint's inputs, since a secret among them may be filled in under any key.
func sourcesOf(trace gjson.Result) gjson.Result { return trace.Get("{config,blueprint_inputs}") }

// traceError returns why a run failed, if that can be told.
func (v *view) traceError(trace gjson.Result) string {
	if v.mentions(trace, v.maskIDs) {
		return ""
	}
	return v.brief(v.getTraceFilter(trace).roundText(scrubSecretsOf(sourcesOf(trace), failure(trace))))
}

// getTraceFilter returns a filter that knows the coordinates of the time of a run, which its variables can hold under any name.
func (v *view) getTraceFilter(trace gjson.Result) coordinateFilter {
	return v.coordinates.withCoordinatesOf(trace).forSource(sourcesOf(trace).Raw)
}

// traceLines tells a run step by step. A hidden entity's state can flow into any
// value of a run, so one that involves anything hidden is told without values.
func (v *view) traceLines(trace gjson.Result) []string {
	lines := []string{fmt.Sprintf("Run %s: %s. %s", trace.Get("run_id").Str, outcome(trace), v.traceError(trace))}
	bare := v.mentions(trace, v.maskIDs)
	if bare {
		lines = append(lines, "It involves something hidden, so its values are left out.")
	}
	var steps []gjson.Result
	for visits := range trace.Get("trace").Values() {
		steps = append(steps, visits.Array()...)
	}
	slices.SortStableFunc(steps, func(a, b gjson.Result) int { return strings.Compare(a.Get("timestamp").Str, b.Get("timestamp").Str) })
	config := v.coordinates.roundDocument(withoutSecrets(trace.Get("config")))
	var details []string
	for _, step := range steps {
		path := step.Get("path").Str
		verdict := map[string]string{"true": " passed", "false": " FAILED"}[step.Get("result.result").Raw]
		details = append(details, fmt.Sprintf("%s %s%s %s", v.localize(step.Get("timestamp").Str), path, verdict, v.stepConfig(config, path)))
		if !bare {
			details = append(details, v.stepValues(step)...)
		}
	}
	if len(details) == 0 {
		return lines
	}
	text := scrubSecretsOf(sourcesOf(trace), strings.Join(details, "\n"))
	return append(lines, strings.Split(v.getTraceFilter(trace).roundText(text), "\n")...)
}

func (v *view) stepValues(step gjson.Result) []string {
	variables := step.Get("changed_variables")
	trigger := variables.Get("{trigger.description,trigger.entity_id,\"from\":trigger.from_state.state,\"to\":trigger.to_state.state,\"event\":trigger.event.data}")
	return slices.Concat(
		v.fields(trigger, "  trigger "), v.fields(without(variables, "this", "trigger", "context"), "  variable "),
		v.fields(without(step.Get("result"), "result", "running_script"), "  "), v.fields(step.Get("{error,template_errors}"), "  "),
	)
}

// stepConfig returns the part of a configuration at a trace's path, less the steps within it.
func (v *view) stepConfig(config gjson.Result, path string) string {
	for part := range strings.SplitSeq(path, "/") {
		if next := section(config, part+"s"); next.Exists() {
			config = next
		} else if next = config.Get(part); next.Exists() {
			config = next
		} else if part != "0" { // a list of one may be written without the list
			return ""
		}
	}
	return v.brief(v.veiled(without(config, "sequence", "then", "else", "choose", "default", "repeat", "parallel", "metadata")).Raw)
}

// section returns an automation's triggers, conditions or actions, under either name.
func section(config gjson.Result, name string) gjson.Result {
	if value := config.Get(name); value.Exists() {
		return value
	}
	return config.Get(strings.TrimSuffix(name, "s"))
}
