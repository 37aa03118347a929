package task

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"codexbridge/bridge/prose"
)

// RepeatKind is a pattern of times.
type RepeatKind string

const (
	Untimed  RepeatKind = "none"
	Once     RepeatKind = "once"
	Daily    RepeatKind = "daily"
	Weekdays RepeatKind = "weekdays"
	Weekly   RepeatKind = "weekly"
	Monthly  RepeatKind = "monthly"
	Every    RepeatKind = "every"
	Custom   RepeatKind = "cron"
)

// Values lists the kinds.
func (RepeatKind) Values() []RepeatKind {
	return []RepeatKind{Untimed, Once, Daily, Weekdays, Weekly, Monthly, Every, Custom}
}

// Weekday is the first three letters of a day's name.
type Weekday string

var weekdays = []Weekday{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}

// Values lists the days.
func (Weekday) Values() []Weekday { return weekdays }

// LastDay stands for the last day of each month.
const LastDay = -1

const (
	minutesPerDay = 24 * 60
	maxInterval   = 365 * minutesPerDay
)

// Repeat says when a task runs by the clock. Fields that its kind does not use are dropped.
type Repeat struct {
	Kind    RepeatKind `json:"kind"`
	Time    string     `json:"time,omitempty" jsonschema:"local, such as 07:00, 7:00:30 or 7pm"`
	Date    string     `json:"date,omitempty" jsonschema:"of once, or the start of every, as YYYY-MM-DD"`
	Days    []Weekday  `json:"days,omitempty" jsonschema:"of weekly"`
	Day     int        `json:"day,omitempty" jsonschema:"of monthly: 1 to 31, or -1 for the last"`
	Minutes int        `json:"minutes,omitempty" jsonschema:"of every; with no date and time, it starts that long from now"`
	Cron    string     `json:"cron,omitempty" jsonschema:"five fields, or a shorthand such as @daily"`
}

// tidy returns the rule in its one stored form.
func (r Repeat) tidy(now time.Time) (clean Repeat, err error) {
	clean.Kind = r.Kind
	switch r.Kind {
	case "", Untimed:
		return Repeat{Kind: Untimed}, nil
	case Custom:
		clean.Cron = prose.OneLine(r.Cron)
		_, err = ParseCron(r.Cron, time.UTC)
		return clean, err
	case Daily, Weekdays:
	case Weekly:
		clean.Days, err = tidyDays(r.Days)
	case Monthly:
		if clean.Day = r.Day; r.Day != LastDay && (r.Day < 1 || r.Day > 31) {
			err = invalid("day", "The day of the month is 1 to 31, or the last.")
		}
	case Every:
		if clean.Minutes = r.Minutes; r.Minutes < 1 || r.Minutes > maxInterval {
			return clean, invalid("interval", "The interval is a whole number of minutes, from 1 minute to 365 days.")
		}
		if r.Date == "" && r.Time == "" {
			now = now.Add(time.Duration(r.Minutes) * time.Minute)
			r.Time = now.Format("15:04")
		}
		if r.Date == "" {
			r.Date = now.Format(time.DateOnly)
		}
		fallthrough
	case Once:
		clean.Date, err = tidyDate(r.Date)
	default:
		err = invalid("repeat", "The repeat must be none, once, daily, weekdays, weekly, monthly, every or cron.")
	}
	if err == nil {
		clean.Time, err = tidyTime(r.Time)
	}
	return clean, err
}

func tidyDays(typed []Weekday) (days []Weekday, err error) {
	chosen := map[Weekday]bool{}
	for _, word := range typed {
		day := Weekday(shortName(strings.ToLower(prose.OneLine(string(word)))))
		if chosen[day] = true; !slices.Contains(weekdays, day) {
			return nil, invalid("days", "The days are mon, tue, wed, thu, fri, sat and sun, and %.20q is none of them.", word)
		}
	}
	if len(chosen) == 0 {
		return nil, invalid("days", "Choose one or more days of the week.")
	}
	return slices.DeleteFunc(slices.Clone(weekdays), func(day Weekday) bool { return !chosen[day] }), nil
}

func tidyDate(typed string) (string, error) {
	day, err := time.Parse("2006-1-2", strings.ReplaceAll(prose.OneLine(typed), "/", "-"))
	if err != nil || day.Year() < 1970 {
		return "", invalid("date", "The date must be a real one, written as year-month-day, such as 2030-12-24.")
	}
	return day.Format(time.DateOnly), nil
}

var timeOfDay = regexp.MustCompile(`^(\d\d?)(?:[:.h]?([0-5]\d)(?::([0-5]\d))?)? ?(?:([ap])\.?m\.?)?$`)

func tidyTime(typed string) (string, error) {
	bad := invalid("time", "The time must be a time of day, such as 7:00, 19:30 or 7:30 pm.")
	parts := timeOfDay.FindStringSubmatch(strings.ToLower(prose.OneLine(typed)))
	if parts == nil {
		return "", bad
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ := strconv.Atoi(parts[2])
	half, second := parts[4], parts[3]
	switch {
	case hour > 23, half != "" && (hour < 1 || hour > 12):
		return "", bad
	case half == "a":
		hour %= 12
	case half == "p":
		hour = hour%12 + 12
	}
	if second == "" || second == "00" {
		return fmt.Sprintf("%02d:%02d", hour, minute), nil
	}
	return fmt.Sprintf("%02d:%02d:%s", hour, minute, second), nil
}

// clock and start read a tidy rule.
func (r Repeat) clock() time.Duration {
	var hour, minute, second time.Duration
	fmt.Sscanf(strings.ReplaceAll(r.Time, ":", " "), "%d %d %d", &hour, &minute, &second)
	return hour*time.Hour + minute*time.Minute + second*time.Second
}

func (r Repeat) start() reading {
	day, _ := time.Parse(time.DateOnly, r.Date)
	return day.Add(r.clock())
}

// schedule returns the times of a tidy rule.
func (r Repeat) schedule(zone *time.Location) cron.Schedule {
	switch r.Kind {
	case Once, Every:
		return interval{reached(r.start(), zone), time.Duration(r.Minutes) * time.Minute}
	case Daily, Weekdays, Weekly, Monthly:
		return local{readings: calendar{r.clock(), r.on}, zone: zone}
	case Custom:
		if schedule, err := ParseCron(r.Cron, zone); err == nil {
			return schedule
		}
	}
	return interval{}
}

func (r Repeat) on(day reading) bool {
	sinceMonday := (day.Weekday() + 6) % 7
	switch r.Kind {
	case Weekdays:
		return sinceMonday < 5
	case Weekly:
		return slices.Contains(r.Days, weekdays[sinceMonday])
	case Monthly:
		return day.Day() == r.Day || r.Day == LastDay && day.AddDate(0, 0, 1).Day() == 1
	}
	return true
}

// begins returns why a tidy rule cannot be taken up now, or nil.
func (r Repeat) begins(now time.Time) error {
	if r.Kind != Once && r.Kind != Every {
		return nil
	}
	zone := now.Location()
	switch at := reached(r.start(), zone); {
	case !readingAt(at, zone).Equal(r.start()):
		return invalid("time", "The time %s does not exist on %s in %s, because the clocks go forward.", r.Time, r.Date, zone)
	case r.Kind == Once && !at.After(now):
		return invalid("time", "That date and time have passed. It is now %s in %s.", now.Format("15:04 on 2006-01-02"), zone)
	}
	return nil
}

// String puts a tidy rule into words.
func (r Repeat) String() string {
	at := " at " + r.Time
	switch r.Kind {
	case Once:
		return "Once, on " + r.start().Format("2 Jan 2006") + at
	case Daily:
		return "Every day" + at
	case Weekdays:
		return "Weekdays" + at
	case Weekly:
		var names []string
		for _, day := range r.Days {
			names = append(names, strings.ToUpper(string(day[:1]))+string(day[1:]))
		}
		return "Every " + strings.Join(names, ", ") + at
	case Monthly:
		if r.Day == LastDay {
			return "On the last day of the month" + at
		}
		return fmt.Sprintf("On day %d of the month%s", r.Day, at)
	case Every:
		count, unit := r.Minutes, "minute"
		if count%minutesPerDay == 0 {
			count, unit = count/minutesPerDay, "day"
		} else if count%60 == 0 {
			count, unit = count/60, "hour"
		}
		if count == 1 {
			return "Every " + unit
		}
		return fmt.Sprintf("Every %d %ss", count, unit)
	case Custom:
		return "By the cron line " + r.Cron
	}
	return ""
}
