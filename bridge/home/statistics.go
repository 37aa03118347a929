package home

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/prose"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
)

const (
	longestStatistics = 20 * 366 * day
	// shortTermRetention is how long Core keeps 5-minute rows by default.
	shortTermRetention = 10 * day
)

var periods = map[string]time.Duration{"5minute": 5 * time.Minute, "hour": time.Hour, "day": day, "week": 7 * day, "month": 28 * day}

type statisticsQuery struct {
	StatisticIDs []string `json:"statistic_ids,omitempty" jsonschema:"up to 8; most are entity ids"`
	Name         string   `json:"name,omitempty" jsonschema:"to narrow the list: words in the id, name or unit"`
	Period       string   `json:"period,omitempty" jsonschema:"5minute, hour, day, week or month. Default: what suits the span"`
	Span
	Saved
	Paged
}

type statistic struct {
	ID, Name, Unit string
	Meter          bool // it has a sum, and otherwise a mean
	IsRounded      bool // its values are coordinates, which the model does not get exactly
}

func (v *view) statistics(ctx context.Context, call *tools.Call, in statisticsQuery) (tools.Result, error) {
	known, err := v.knownStatistics(ctx)
	if err != nil {
		return tools.Result{}, err
	} else if len(in.StatisticIDs) == 0 {
		call.Summary = "Listed the statistics"
		return v.listStatistics(ctx, known, in)
	} else if len(in.StatisticIDs) > maxSeries {
		return tools.Result{}, fmt.Errorf("this takes up to %d statistics", maxSeries)
	}
	var ids, titles []string
	for _, typed := range in.StatisticIDs {
		if s, found := known[strings.ToLower(strings.TrimSpace(typed))]; !found {
			return tools.Result{}, fmt.Errorf("there are no statistics for %.100q; call this without statistic_ids to list them, or use history", typed)
		} else if !slices.Contains(ids, s.ID) {
			ids, titles = append(ids, s.ID), append(titles, s.Name)
		}
	}
	start, end, err := in.resolve(v.now(), longestStatistics)
	if err != nil {
		return tools.Result{}, err
	}
	period, err := choosePeriod(in.Period, end.Sub(start), len(ids))
	if err != nil {
		return tools.Result{}, err
	}
	span := interval{start.Truncate(statisticsResolution), end.Truncate(statisticsResolution)}
	if span.getDuration() == 0 {
		return tools.Result{}, fmt.Errorf("statistics have a resolution of 5 minutes, and the span from %s to %s is shorter; use history", v.clock(start), v.clock(end))
	}
	rows, err := v.readPeriodRows(ctx, ids, period, span)
	if err != nil {
		return tools.Result{}, err
	}
	f := figures{header: slices.Concat([]string{"start", "statistic_id", "name"}, statisticTypes, []string{"unit"})}
	f.chart = transcript.Chart{Title: listed(titles, 80), Period: period}
	call.Summary = "Read the statistics of " + f.chart.Title
	for _, id := range ids {
		total, err := v.readSpanTotal(ctx, id, rows[id], span)
		if err != nil {
			return tools.Result{}, err
		}
		f.addStatistic(known[id], rows[id], total, span)
	}
	if span.start.UTC().Minute() != 0 && span.start.Before(v.now().Add(-shortTermRetention)) {
		f.summaries = append(f.summaries, "Home Assistant keeps only hourly statistics after about 10 days, so an incomplete hour at either end may not be counted.")
	}
	return v.present(call, f, span.start, span.end, in.Saved, in.Paged)
}

func choosePeriod(period string, length time.Duration, series int) (string, error) {
	switch period = strings.ToLower(strings.TrimSpace(period)); {
	case period == "" && length <= 3*day:
		return "hour", nil
	case period == "" && length <= 100*day:
		return "day", nil
	case period == "":
		return "month", nil
	case periods[period] == 0:
		return "", fmt.Errorf("the period is 5minute, hour, day, week or month, not %.40q", period)
	case int(length/periods[period])*series > maxRows:
		return "", fmt.Errorf("that could be more than %d rows; ask for a longer period or a shorter time", maxRows)
	}
	return period, nil
}

// formatValue returns one of statisticTypes from a row or a total, or "" if it has none.
func (s statistic) formatValue(values gjson.Result, name string) string {
	value := values.Get(name)
	if value.Type != gjson.Number {
		return ""
	}
	if s.IsRounded {
		return coordinateFilter{}.roundValue("", "latitude", figure(value.Num))
	}
	return figure(value.Num)
}

func (f *figures) addStatistic(s statistic, rows []periodRow, total gjson.Result, span interval) {
	series := transcript.ChartSeries{Name: s.Name, Unit: s.Unit, Bars: s.Meter}
	plottedType, totalLabel := "mean", "on average"
	if s.Meter {
		plottedType, totalLabel = "change", "in all"
	}
	for _, r := range rows {
		var cells []string
		for _, name := range statisticTypes {
			cells = append(cells, s.formatValue(r.values, name))
		}
		covered := r.bounds.getIntersection(span)
		isPartial := !covered.hasSameBounds(r.bounds)
		f.rows = append(f.rows, row{at: covered.start, end: covered.end, isPartial: isPartial, id: s.ID, name: s.Name, unit: s.Unit, values: cells})
		if value, known := parseNumber(s.formatValue(r.values, plottedType)); known {
			addPoint(&series, r.bounds.start, &value)
		}
		partial := transcript.ChartPartialPeriod{Time: r.bounds.start.Unix(), Start: covered.start.Unix(), End: covered.end.Unix()}
		if isPartial && !slices.Contains(f.chart.Partial, partial) {
			f.chart.Partial = append(f.chart.Partial, partial)
		}
	}
	summary := "nothing was recorded"
	if value := s.formatValue(total, plottedType); value != "" {
		summary = fmt.Sprintf("%s %s %s", value, s.Unit, totalLabel)
	}
	f.add(series, fmt.Sprintf("%s (%s): %s", s.Name, s.ID, summary))
}

func (v *view) knownStatistics(ctx context.Context) (map[string]statistic, error) {
	list, err := v.command(ctx, "recorder/list_statistic_ids", nil)
	known := map[string]statistic{}
	for item := range list.Values() {
		id, name := item.Get("statistic_id").Str, item.Get("name").Str
		if e := v.entities[id]; e != nil && e.present() {
			name = e.Name
		}
		if !v.hides(id) {
			known[id] = statistic{
				ID: id, Name: prose.OneLine(cmp.Or(v.coordinates.roundText(name), id)), Unit: item.Get("display_unit_of_measurement").Str,
				Meter: item.Get("has_sum").Bool(), IsRounded: !v.coordinates.isDisabled && v.coordinates.isCoordinateEntity(id),
			}
		}
	}
	return known, err
}

func (v *view) listStatistics(ctx context.Context, known map[string]statistic, in statisticsQuery) (tools.Result, error) {
	roles := map[string]string{}
	prefs, _ := v.command(ctx, "energy/get_prefs", nil) // a home may have no Energy dashboard
	for _, source := range slices.Concat(prefs.Get("energy_sources").Array(), prefs.Get("device_consumption").Array()) {
		walk(source, "", func(key string, value gjson.Result) {
			if role, counts := strings.CutPrefix(key, "stat_"); counts {
				roles[value.Str] = fmt.Sprintf(" | Energy dashboard: %s %s", strings.ReplaceAll(role, "_", " "), cmp.Or(source.Get("type").Str, "of a device"))
			}
		})
	}
	var first, rest []string
	words := strings.Fields(fold(in.Name))
	for _, id := range slices.Sorted(maps.Keys(known)) {
		s := known[id]
		line := fmt.Sprintf("%s | %s | %s | %s%s", id, s.Name, s.Unit, map[bool]string{true: "meter", false: "mean"}[s.Meter], roles[id])
		if matches := hasWords(line, words); matches && roles[id] != "" {
			first = append(first, line)
		} else if matches {
			rest = append(rest, line)
		}
	}
	return say("%s.\nid | name | unit | kind\n%s", count(len(first)+len(rest), "statistic", "statistics"), in.lines(append(first, rest...), entitiesPerPage))
}
