package home

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
)

// Core aggregates days, weeks and months from hourly rows, which start on the UTC hour, and widens a
// query to whole periods. This file clips the first and the last period to the requested interval.

// statisticsResolution is the length of Core's shortest rows.
const statisticsResolution = 5 * time.Minute

// statisticTypes are the values of a row, in the order of the CSV's columns.
var statisticTypes = []string{"change", "mean", "min", "max"}

// An interval includes start and excludes end.
type interval struct{ start, end time.Time }

func (i interval) getDuration() time.Duration { return i.end.Sub(i.start) }

func (i interval) hasSameBounds(other interval) bool {
	return i.start.Equal(other.start) && i.end.Equal(other.end)
}

func (i interval) getIntersection(other interval) interval {
	if other.start.After(i.start) {
		i.start = other.start
	}
	if other.end.Before(i.end) {
		i.end = other.end
	}
	return i
}

// getPeriodBounds returns the period that contains t, in t's time zone. Weeks start on Monday, as in Core.
func getPeriodBounds(period string, t time.Time) interval {
	year, month, dayOfMonth := t.Date()
	getMidnight := func(month time.Month, dayOfMonth int) time.Time {
		midnight := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, t.Location())
		if midnight.Hour() == 23 { // a clock change skips 00:00, and time.Date chose the hour before it
			return midnight.Add(time.Hour)
		}
		return midnight
	}
	switch period {
	case "day":
		return interval{getMidnight(month, dayOfMonth), getMidnight(month, dayOfMonth+1)}
	case "week":
		monday := dayOfMonth - (int(t.Weekday())+6)%7
		return interval{getMidnight(month, monday), getMidnight(month, monday+7)}
	case "month":
		return interval{getMidnight(month, 1), getMidnight(month+1, 1)}
	}
	start := t.Truncate(periods[period])
	return interval{start, start.Add(periods[period])}
}

// getAggregatedInterval returns the interval of the hourly rows that start within bounds.
// It differs from bounds only in a time zone whose offset is not a whole number of hours.
func getAggregatedInterval(bounds interval) interval {
	ceilToHour := func(t time.Time) time.Time { return t.Add(time.Hour - 1).Truncate(time.Hour) }
	return interval{ceilToHour(bounds.start), ceilToHour(bounds.end)}
}

// A periodRow holds one statistic's values for the part of a period that is within the requested span.
type periodRow struct {
	bounds interval // the whole period
	values gjson.Result
}

// readPeriodRows returns the rows of each statistic in chronological order. No row includes data from outside span.
func (v *view) readPeriodRows(ctx context.Context, ids []string, period string, span interval) (map[string][]periodRow, error) {
	rows, err := v.queryPeriods(ctx, ids, period, span)
	if err != nil || period == "5minute" {
		return rows, err
	}
	first := getPeriodBounds(period, span.start)
	last := getPeriodBounds(period, span.end.Add(-1).Truncate(time.Hour))
	edges := []interval{first}
	if last.start.After(first.start) {
		edges = append(edges, last)
	}
	for id := range rows {
		rows[id] = slices.DeleteFunc(rows[id], func(r periodRow) bool { return r.bounds.start.After(edges[len(edges)-1].start) })
	}
	for index, bounds := range edges {
		aggregated := getAggregatedInterval(bounds)
		clipped := aggregated
		if index == 0 {
			clipped.start = span.start
		}
		if index == len(edges)-1 {
			clipped.end = span.end
		}
		if clipped.hasSameBounds(aggregated) {
			continue
		}
		totals, err := v.readTotalsIfRecorded(ctx, ids, clipped)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			rows[id] = replacePeriodRow(rows[id], periodRow{bounds, totals[id]})
		}
	}
	return rows, nil
}

// replacePeriodRow replaces or inserts the row for replacement's period. If replacement has no values, the row is removed.
func replacePeriodRow(rows []periodRow, replacement periodRow) []periodRow {
	index, found := slices.BinarySearchFunc(rows, replacement, func(a, b periodRow) int { return a.bounds.start.Compare(b.bounds.start) })
	if found {
		rows = slices.Delete(rows, index, index+1)
	}
	if slices.ContainsFunc(statisticTypes, func(name string) bool { return replacement.values.Get(name).Type == gjson.Number }) {
		rows = slices.Insert(rows, index, replacement)
	}
	return rows
}

// queryPeriods returns Core's rows for the whole periods that span overlaps.
func (v *view) queryPeriods(ctx context.Context, ids []string, period string, span interval) (map[string][]periodRow, error) {
	// Core includes the whole day, week or month that contains end_time, even if end_time is its first instant.
	args := during(span.start, span.end.Add(-time.Millisecond), hass.Args{"statistic_ids": ids, "period": period, "types": statisticTypes})
	answer, err := v.command(ctx, "recorder/statistics_during_period", args)
	if err != nil {
		return nil, err
	}
	rows := map[string][]periodRow{}
	for id, list := range answer.All() {
		for values := range list.Values() {
			start := time.UnixMilli(values.Get("start").Int()).In(v.zone)
			rows[id.Str] = append(rows[id.Str], periodRow{getPeriodBounds(period, start), values})
		}
	}
	return rows, nil
}

// readTotal returns a statistic's change, mean, minimum and maximum over exactly span.
func (v *view) readTotal(ctx context.Context, id string, span interval) (gjson.Result, error) {
	return v.command(ctx, "recorder/statistic_during_period", hass.Args{
		"statistic_id": id, "types": statisticTypes, "fixed_period": during(span.start, span.end, hass.Args{}),
	})
}

// readTotalsIfRecorded is readTotal for each statistic that has data in span. The check is needed because, for
// a span of an hour or more that ends before a new statistic's first row, Core returns that statistic's first hour.
func (v *view) readTotalsIfRecorded(ctx context.Context, ids []string, span interval) (map[string]gjson.Result, error) {
	if span.getDuration() >= time.Hour {
		hourlyRows, err := v.queryPeriods(ctx, ids, "hour", interval{span.start.Truncate(time.Hour), span.end})
		if err != nil {
			return nil, err
		}
		ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return len(hourlyRows[id]) == 0 })
	}
	totals := map[string]gjson.Result{}
	for _, id := range ids {
		total, err := v.readTotal(ctx, id, span)
		if err != nil {
			return nil, err
		}
		totals[id] = total
	}
	return totals, nil
}

// readSpanTotal returns the total of the statistic id, whose rows within span are given. It does not depend on their period.
func (v *view) readSpanTotal(ctx context.Context, id string, rows []periodRow, span interval) (gjson.Result, error) {
	if len(rows) > 0 {
		return v.readTotal(ctx, id, span)
	}
	// Core purges 5-minute rows after about 10 days, and keeps the hourly ones.
	totals, err := v.readTotalsIfRecorded(ctx, []string{id}, span)
	return totals[id], err
}
