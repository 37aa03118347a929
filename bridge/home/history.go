package home

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
)

const (
	maxSeries      = 8
	maxRows        = 200_000
	longestHistory = 31 * day
	// maxStates is the most distinct states that a chart has room to name.
	maxStates = 12
)

type historyQuery struct {
	EntityIDs []string `json:"entity_ids"`
	Span
	Saved
	Paged
}

type sample struct {
	at    time.Time
	state string
}

func (v *view) history(ctx context.Context, call *tools.Call, in historyQuery) (tools.Result, error) {
	entities, err := v.several(in.EntityIDs, maxSeries)
	if err != nil {
		return tools.Result{}, err
	}
	start, end, err := in.resolve(v.now(), longestHistory)
	if err != nil {
		return tools.Result{}, err
	}
	samples, err := v.readHistory(ctx, idsOf(entities), start, end)
	if err != nil {
		return tools.Result{}, err
	}
	call.Summary = "Read the history of " + names(entities)
	f := figures{header: []string{"time", "entity_id", "name", "state", "unit"}, chart: transcript.Chart{Title: names(entities)}}
	for _, e := range entities {
		series, summary := v.plotHistory(e, samples[e.ID], end)
		f.add(series, fmt.Sprintf("%s: %s", e, summary))
		for _, s := range samples[e.ID] {
			f.rows = append(f.rows, row{at: s.at, id: e.ID, name: e.Name, unit: e.Unit, values: []string{s.state}})
		}
	}
	return v.present(call, f, start, end, in.Saved, in.Paged)
}

// readHistory asks for a day at a time: one vast answer would strain Core, and break the connection.
func (v *view) readHistory(ctx context.Context, ids []string, start, end time.Time) (map[string][]sample, error) {
	samples, total := map[string][]sample{}, 0
	for from := start; from.Before(end); from = from.Add(day) {
		until := from.Add(min(day+time.Microsecond, end.Sub(from))) // Core leaves out both ends
		answer, err := v.command(ctx, "history/history_during_period", during(from, until, hass.Args{
			"entity_ids": ids, "minimal_response": true, "no_attributes": true, "include_start_time_state": from.Equal(start),
		}))
		if err != nil {
			return nil, err
		}
		for id, states := range answer.All() {
			list := samples[id.Str]
			isCoordinate := v.coordinates.isCoordinateEntity(id.Str)
			for state := range states.Values() {
				text := state.Get("s").Str
				if _, numeric := parseNumber(text); !numeric {
					text = v.brief(v.localize(text))
				} else if isCoordinate {
					text = v.coordinates.roundState(id.Str, text)
				}
				if len(list) == 0 || list[len(list)-1].state != text {
					list, total = append(list, sample{unix(state.Get("lu")), text}), total+1
				}
			}
			samples[id.Str] = list
		}
		if total > maxRows {
			return nil, fmt.Errorf("that is more than %d changes; ask for a shorter time, or use statistics", maxRows)
		}
	}
	return samples, nil
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

// plotHistory draws numbers as they are, and a few named states as levels.
func (v *view) plotHistory(e *entity, samples []sample, end time.Time) (series transcript.ChartSeries, summary string) {
	if len(samples) == 0 {
		return series, "nothing was recorded"
	}
	isGap := func(s sample) bool { return s.state == unavailable || s.state == "unknown" || s.state == "" }
	series = transcript.ChartSeries{Name: v.brief(e.Name), Unit: e.Unit}
	if slices.ContainsFunc(samples, func(s sample) bool { _, numeric := parseNumber(s.state); return !numeric && !isGap(s) }) {
		for _, s := range samples {
			if !isGap(s) && len(series.States) <= maxStates && !slices.Contains(series.States, s.state) {
				series.States = append(series.States, s.state)
			}
		}
		slices.Sort(series.States)
	}
	last := samples[len(samples)-1]
	summary = count(len(samples), "state", "states") + ", the last " + last.state
	if len(series.States) > maxStates {
		return transcript.ChartSeries{}, summary
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, s := range append(samples, sample{end, last.state}) {
		var value *float64
		if series.States != nil && !isGap(s) {
			value = new(float64(slices.Index(series.States, s.state)))
		} else if n, numeric := parseNumber(s.state); numeric {
			value, low, high = &n, min(low, n), max(high, n)
		}
		addPoint(&series, s.at, value)
	}
	if low <= high {
		summary += fmt.Sprintf(" (from %s to %s)", figure(low), prose.OneLine(figure(high)+" "+e.Unit))
	}
	return series, summary
}
