package task

import (
	"slices"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	// grace is how late an occurrence may be noticed and still run.
	grace    = 5 * time.Minute
	maxSpans = 8
	// maxCounted is where the counting of missed occurrences stops.
	maxCounted = 100
)

// A cursor is a task's place among its occurrences. It does not assume that
// the clock moves only forward: one that was far ahead must not leave the task
// waiting for years, and one that goes back must not repeat a run.
type cursor struct {
	Seen  time.Time `json:"seen"`            // what lies up to here has been dealt with
	Spent []span    `json:"spent,omitempty"` // the occurrences ever taken, in order; replaced, never changed
}

type span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// unspent is a schedule without the occurrences that have been taken.
type unspent struct {
	schedule cron.Schedule
	spent    []span
}

func (u unspent) Next(after time.Time) time.Time {
	next := u.schedule.Next(after)
	for _, s := range u.spent {
		if !next.Before(s.From) && !next.After(s.To) {
			next = u.schedule.Next(s.To)
		}
	}
	return next
}

// next returns the occurrence to wait for, which may be overdue, or zero if none is left.
func (c cursor) next(schedule cron.Schedule, now time.Time) time.Time {
	from := c.Seen
	if now.Before(from) {
		from = now
	}
	return unspent{schedule, c.Spent}.Next(from)
}

// advance deals with all occurrences from first up to now. It returns the one
// to run, if any, and how many are missed.
func (c *cursor) advance(schedule cron.Schedule, first, now time.Time, catchUp bool) (due time.Time, missed int) {
	open := unspent{schedule, c.Spent}
	last := first
	for back := time.Minute; last.Equal(first) && back > 0; back *= 2 { // years may lie between them
		from := latest(first, now.Add(-back))
		for t := schedule.Next(from); !t.IsZero() && !t.After(now); t = schedule.Next(t) {
			last = t
		}
		if from.Equal(first) {
			break
		}
	}
	for t := first; !t.IsZero() && t.Before(last) && missed < maxCounted; t = open.Next(t) {
		missed++
	}
	switch c.Seen = now; {
	case !open.Next(last.Add(-time.Second)).Equal(last):
	case catchUp || now.Sub(last) <= grace:
		c.spend(schedule, last)
		return last, missed
	default:
		missed++
	}
	return time.Time{}, missed
}

func (c *cursor) spend(schedule cron.Schedule, due time.Time) {
	spent := slices.Clone(c.Spent)
	i, _ := slices.BinarySearchFunc(spent, due, func(s span, t time.Time) int { return s.From.Compare(t) })
	if i > 0 && schedule.Next(spent[i-1].To).Equal(due) {
		spent[i-1].To = due
	} else if spent = slices.Insert(spent, i, span{due, due}); len(spent) > maxSpans {
		spent[1].From = spent[0].From
		spent = spent[1:]
	}
	c.Spent = spent
}
