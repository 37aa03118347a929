package task

import (
	"time"
	_ "time/tzdata" // the image has no zone files

	"github.com/robfig/cron/v3"
)

// A reading is what a wall clock shows. It is held as a time in UTC, where no
// clock ever changes, so the cron library can be trusted with it.
type reading = time.Time

func readingAt(t time.Time, zone *time.Location) reading {
	_, offset := t.In(zone).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// stretch returns the zone's offset at t, and a later time before which it does not change.
func stretch(t time.Time, zone *time.Location) (offset time.Duration, end time.Time) {
	if _, end = t.In(zone).ZoneBounds(); end.IsZero() {
		end = t.AddDate(10, 0, 0)
	} else if !end.After(t) { // as ZoneBounds has it on the last day of a leap year
		end = t.Add(24 * time.Hour)
	}
	return readingAt(t, zone).Sub(t), end
}

// reached returns the first instant at which the zone's clocks show r or have jumped past it.
func reached(r reading, zone *time.Location) time.Time {
	for t := r.Add(-24 * time.Hour); ; {
		offset, end := stretch(t, zone)
		if at := latest(t, r.Add(-offset)); at.Before(end) {
			return at.In(zone)
		}
		t = end
	}
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// local is a cron.Schedule by a zone's clocks. A reading that they skip comes
// at the end of the gap, and one that they show twice comes the first time.
type local struct {
	readings cron.Schedule
	zone     *time.Location
	// hourly is set for a rule that names no hours. It goes on through a repeated hour.
	hourly bool
}

func (l local) Next(after time.Time) time.Time {
	var next time.Time
	for r := readingAt(after, l.zone); next.IsZero() || !next.After(after); next = reached(r, l.zone) {
		if r = l.readings.Next(r); r.IsZero() {
			return r
		}
	}
	for t, from := after, after; l.hourly && t.Before(next); {
		offset, end := stretch(t, l.zone)
		if at := l.readings.Next(from.UTC().Add(offset)).Add(-offset); at.Before(end) && at.Before(next) {
			return at.In(l.zone)
		}
		t, from = end, end.Add(-time.Second)
	}
	return next
}

// calendar gives one reading on each day that passes a test.
type calendar struct {
	clock time.Duration // since midnight
	on    func(day reading) bool
}

func (c calendar) Next(after reading) reading {
	for r := after.Truncate(24 * time.Hour).Add(c.clock); ; r = r.AddDate(0, 0, 1) {
		if r.After(after) && c.on(r) {
			return r
		}
	}
}

// interval counts elapsed time from a start. With no step, the start is all there is.
type interval struct {
	start time.Time
	step  time.Duration
}

func (i interval) Next(after time.Time) time.Time {
	if after.Before(i.start) {
		return i.start
	} else if i.step == 0 {
		return time.Time{}
	}
	start, step := i.start.Unix(), int64(i.step/time.Second) // a Duration ends at 292 years
	return time.Unix(start+((after.Unix()-start)/step+1)*step, 0).In(i.start.Location())
}

// Upcoming returns up to count of a schedule's times.
func Upcoming(schedule cron.Schedule, after time.Time, count int) []time.Time {
	times := []time.Time{}
	for len(times) < count {
		if after = schedule.Next(after); after.IsZero() {
			break
		}
		times = append(times, after)
	}
	return times
}
