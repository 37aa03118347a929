package home

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/tools"
)

const lowBattery = 20 // percent

type problemQuery struct {
	BatteryBelow float64 `json:"battery_below,omitempty" jsonschema:"the percentage under which a battery is low. Default: 20"`
	Paged
}

func (v *view) problems(ctx context.Context, call *tools.Call, in problemQuery) (tools.Result, error) {
	call.Summary = "Checked the home for problems"
	broken, err := v.failedRuns(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	var low, down []string
	for _, e := range v.visible {
		level, numeric := parseNumber(e.State)
		switch domain := e.domain(); {
		case e.State == unavailable && (domain == "automation" || domain == "script"):
			broken = append(broken, e.String()+" did not load")
		case e.State == unavailable:
			down = append(down, v.row(e))
		case e.Class == "battery" && (domain == "binary_sensor" && e.State == "on" || domain == "sensor" && numeric && level < cmp.Or(in.BatteryBelow, lowBattery)):
			low = append(low, v.row(e))
		}
	}
	repairs, err := v.reports(ctx, "repairs/list_issues", "issues.#(ignored!=true)#", v.repairLine)
	if err != nil {
		return tools.Result{}, err
	}
	log, err := v.reports(ctx, "system_log/list", "@this", v.logLine)
	if err != nil {
		return tools.Result{}, err
	}
	var counts, lines []string
	for _, group := range []struct {
		title string
		lines []string
	}{
		{"Broken automations and scripts", broken}, {"Low batteries", low}, {"Repairs", repairs},
		{"Unavailable entities", down}, {"Errors and warnings in the log", log},
	} {
		if counts = append(counts, fmt.Sprintf("%s: %d", group.title, len(group.lines))); len(group.lines) > 0 {
			lines = append(append(lines, "## "+group.title), group.lines...)
		}
	}
	return say("%s\n%s", strings.Join(counts, "\n"), in.lines(lines, rowsPerPage))
}

// failedRuns lists the automations that are on, and the scripts, whose last run that got to its actions ended in an error.
func (v *view) failedRuns(ctx context.Context) (lines []string, _ error) {
	latest := map[[2]string]gjson.Result{}
	for _, domain := range []string{"automation", "script"} {
		list, err := v.command(ctx, "trace/list", hass.Args{"domain": domain})
		if err != nil && !refused(err, "unknown_command") {
			return nil, err
		}
		for _, run := range newestFirst(list) {
			key, code := [2]string{domain, run.Get("item_id").Str}, run.Get("script_execution").Str
			if !latest[key].Exists() && !strings.HasPrefix(code, "failed_") && code != "not_triggered" {
				latest[key] = run
			}
		}
	}
	for _, e := range v.visible {
		run := latest[[2]string{e.domain(), e.Unique}]
		suspect := run.Get("error").Exists() || run.Get("script_execution").Str == "aborted"
		if !suspect || e.State == unavailable || e.domain() == "automation" && e.State == "off" {
			continue
		}
		trace, err := v.readTrace(ctx, e, run.Get("run_id").Str)
		if err != nil && !refused(err, "not_found") {
			return nil, err
		} else if failure(trace) != "" {
			lines = append(lines, fmt.Sprintf("%s failed at %s. %s", e, v.localize(run.Get("timestamp.start").Str), v.traceError(trace)))
		}
	}
	return lines, nil
}

// reports lists repairs or the log. One that names something hidden is left out whole, since it may quote that thing's state.
func (v *view) reports(ctx context.Context, command, path string, line func(gjson.Result) string) (lines []string, _ error) {
	answer, err := v.command(ctx, command, nil)
	if err != nil && !refused(err, "unknown_command") {
		return nil, err
	}
	for _, report := range answer.Get(path).Array() {
		if !v.mentions(report, v.mask) {
			lines = append(lines, v.brief(line(report)))
		}
	}
	return lines, nil
}

func (v *view) repairLine(issue gjson.Result) string {
	return fmt.Sprintf("%s from %s: %s %s", issue.Get("severity").Str, issue.Get("domain").Str,
		cmp.Or(issue.Get("translation_key").Str, issue.Get("issue_id").Str), v.show(issue.Get("translation_placeholders")).String())
}

func (v *view) logLine(entry gjson.Result) string {
	messages := stringsOf(entry.Get("message"))
	traceback := strings.TrimSpace(entry.Get("exception").Str)
	return fmt.Sprintf("%s %s %s (%s): %s %s", v.clock(unix(entry.Get("timestamp"))), entry.Get("level").Str, entry.Get("name").Str,
		count(int(entry.Get("count").Int()), "time", "times"), strings.Join(messages[max(len(messages)-2, 0):], "; "), traceback[strings.LastIndex(traceback, "\n")+1:])
}
