package home

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"codexbridge/bridge/hass"
)

const day = 24 * time.Hour

// Span is part of the arguments of a tool that looks back.
type Span struct {
	Start string `json:"start,omitempty" jsonschema:"2026-03-01, 2026-03-01 18:30, today, yesterday, or ago: -30m, -12h, -7d, -4w. Default: -24h"`
	End   string `json:"end,omitempty" jsonschema:"in the same forms, and not included: a date means the midnight that begins it. Default: now"`
}

// resolve returns the span in now's time zone. It ends no later than now.
func (s Span) resolve(now time.Time, longest time.Duration) (start, end time.Time, err error) {
	if start, err = parseTime(cmp.Or(s.Start, "-24h"), now); err != nil {
		return start, end, err
	}
	if end, err = parseTime(cmp.Or(s.End, "now"), now); err != nil {
		return start, end, err
	}
	if end.After(now) {
		end = now
	}
	if !start.Before(end) {
		err = fmt.Errorf("the start, %s, must be before the end, %s", start.Format(time.DateTime), end.Format(time.DateTime))
	} else if end.Sub(start) > longest+time.Hour { // clocks change
		err = fmt.Errorf("this reads up to %d days at a time", longest/day)
	}
	return start, end, err
}

var ago = pattern(`^-?(\d{1,5}) ?([mhdw])$`)

func parseTime(typed string, now time.Time) (time.Time, error) {
	text := strings.ToLower(strings.TrimSpace(typed))
	if match := ago().FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1])
		if days := map[string]int{"d": 1, "w": 7}[match[2]]; days > 0 {
			return now.AddDate(0, 0, -n*days), nil
		}
		length, _ := time.ParseDuration(match[1] + match[2])
		return now.Add(-length), nil
	}
	switch year, month, today := now.Date(); text {
	case "now":
		return now, nil
	case "today":
		return time.Date(year, month, today, 0, 0, 0, 0, now.Location()), nil
	case "yesterday":
		return time.Date(year, month, today-1, 0, 0, 0, 0, now.Location()), nil
	}
	text = strings.Replace(strings.ToUpper(text), "T", " ", 1)
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime, "2006-01-02 15:04Z07:00", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return t.In(now.Location()), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time; write it like 2026-03-01, 2026-03-01 18:30, yesterday or -7d", typed)
}

func (v *view) now() time.Time { return time.Now().In(v.zone) }

// during adds a span to a command's arguments.
func during(start, end time.Time, args hass.Args) hass.Args {
	const layout = "2006-01-02T15:04:05.000000Z"
	args["start_time"], args["end_time"] = start.UTC().Format(layout), end.UTC().Format(layout)
	return args
}
