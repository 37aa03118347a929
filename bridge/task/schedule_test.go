package task

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// A change is a moment at which a zone's clocks move, or might be thought to.
type change struct {
	zone *time.Location
	at   time.Time
}

func changes() (all []change) {
	for name, year := range map[string]int{
		"America/Chicago": 2027, "Europe/Berlin": 2027, "Europe/Dublin": 2041, "Africa/Casablanca": 2027, "Africa/Cairo": 2028,
		"Australia/Lord_Howe": 2027, "America/St_Johns": 2027, "Pacific/Chatham": 2027, "Antarctica/Troll": 2027, // by half an hour, and by two
		"America/Santiago": 2027, "America/Havana": 2027, "Asia/Beirut": 2027, "America/Nuuk": 2027, "America/Sao_Paulo": 2018, // at midnight
		"Pacific/Apia": 2011, "America/Caracas": 2016, "Asia/Pyongyang": 2015, // a day that never was, and new offsets
	} {
		zone, _ := time.LoadLocation(name)
		for t := time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC); t.Year() == year; t = t.Add(time.Hour) {
			if next := t.Add(time.Hour); readingAt(next, zone).Sub(readingAt(t, zone)) != time.Hour {
				all = append(all, change{zone, next})
			}
		}
	}
	return append(all, change{zoneOrSystem("America/New_York"), at("2040-12-31T12:00:00Z")}, change{zoneOrSystem("Asia/Kathmandu"), at("2028-02-29T00:00:00Z")})
}

// A sample is a rule, and the same rule as a plain test of what a clock shows.
type sample struct {
	Repeat
	matches func(shown time.Time) bool
	hourly  bool
}

// near makes a rule that fires around the change.
func (c change) near(random *rand.Rand) sample {
	aim := readingAt(c.at.Add(-2*time.Hour), c.zone).Add(time.Duration(random.IntN(16)) * 15 * time.Minute)
	clock := aim.Format("15:04")
	daily := func(t time.Time) bool { return t.Hour() == aim.Hour() && t.Minute() == aim.Minute() }
	switch step := []int{15, 20, 30, 60}[random.IntN(4)]; random.IntN(7) {
	case 0:
		return sample{Kind: Weekdays, Time: clock, matches: func(t time.Time) bool { return daily(t) && t.Weekday()%6 != 0 }}
	case 1:
		rule := Repeat{Kind: Weekly, Time: clock, Days: []Weekday{weekdays[(aim.Weekday()+6)%7]}}
		return sample{Repeat: rule, matches: func(t time.Time) bool { return daily(t) && t.Weekday() == aim.Weekday() }}
	case 2:
		return sample{Kind: Monthly, Time: clock, Day: aim.Day(), matches: func(t time.Time) bool { return daily(t) && t.Day() == aim.Day() }}
	case 3:
		rule := Repeat{Kind: Custom, Cron: fmt.Sprintf("*/%d %d * * *", step, aim.Hour())}
		return sample{Repeat: rule, matches: func(t time.Time) bool { return t.Hour() == aim.Hour() && t.Minute()%step == 0 }}
	case 4:
		return sample{Repeat{Kind: Custom, Cron: fmt.Sprintf("*/%d * * * *", step)}, func(t time.Time) bool { return t.Minute()%step == 0 }, true}
	}
	return sample{Kind: Daily, Time: clock, matches: daily}
}

// watch applies the stated rules by looking at a clock every five minutes.
func (s sample) watch(zone *time.Location, from, to time.Time) (times []time.Time) {
	const look = 5 * time.Minute
	furthest := readingAt(from, zone)
	for t := from.Add(look); !t.After(to); t = t.Add(look) {
		shown := readingAt(t, zone)
		fires := s.hourly && s.matches(shown)
		for ; furthest.Before(shown); furthest = furthest.Add(look) {
			fires = fires || s.matches(furthest.Add(look))
		}
		if fires {
			times = append(times, t)
		}
	}
	return times
}

func TestSchedulesAgreeWithWatchingTheClock(t *testing.T) {
	for _, c := range changes() {
		random := rand.New(rand.NewPCG(5, uint64(c.at.Unix())))
		from, to := c.at.Add(-30*time.Hour), c.at.Add(30*time.Hour)
		for range 24 {
			s := c.near(random)
			want, schedule := s.watch(c.zone, from, to), s.schedule(c.zone)
			// Wherever it is asked from, a repeated hour included, it gives the rest.
			after := []time.Time{from, c.at.Add(time.Duration(random.Int64N(int64(5*time.Hour))) - 3*time.Hour)}[random.IntN(2)]
			for len(want) > 0 && !want[0].After(after) {
				want = want[1:]
			}
			got := Upcoming(schedule, after, len(want)+1)
			equal(t, fmt.Sprintf("%s in %s after %s", s, c.zone, after), got[:len(want)], want)
			if !got[len(want)].After(to) {
				t.Errorf("%s in %s also fires at %s", s, c.zone, got[len(want)])
			}
		}
	}
}

func TestRunsAgreeWithThePreviewAcrossRestarts(t *testing.T) {
	for _, c := range changes() {
		t.Run(c.zone.String(), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(6, uint64(c.at.Unix())))
			from, to := c.at.Add(-3*time.Hour), c.at.Add(3*time.Hour)
			inWorld(t, c.zone.String(), from.Format(time.RFC3339), func(w *world) {
				samples, previews, total := map[string]sample{}, map[string][]time.Time{}, 0
				for range 5 {
					s := c.near(random)
					rule, _ := json.Marshal(s.Repeat)
					id := w.add(`{"repeat": ` + string(rule) + `}`)
					preview, err := w.Preview("", s.Repeat)
					check(t, err)
					samples[id], previews[id] = s, preview.Times
				}
				for w.time().Before(to) {
					w.pass(min(time.Duration(1+random.IntN(7200))*time.Second, to.Sub(w.time())))
					w.restartAt(w.time().Format(time.RFC3339))
				}
				for id, s := range samples {
					var dues []time.Time
					for _, run := range w.runs(id) {
						equal(t, "the outcome", run.Outcome, Completed)
						dues = append(dues, run.Due)
					}
					equal(t, "the runs of "+s.String(), dues, s.watch(c.zone, from, to))
					total += len(dues)
					dues = append(dues, w.task(id).Next)
					shared := min(len(dues), 3)
					equal(t, "the preview of "+s.String(), previews[id][:shared], dues[:shared])
				}
				equal(t, "turns", len(read(w, &w.jobs)), total)
			})
		})
	}
}

func TestNoOccurrenceRunsTwiceWhateverTheClockDoes(t *testing.T) {
	for seed := range uint64(5) {
		random := rand.New(rand.NewPCG(7, seed))
		inWorld(t, "Australia/Lord_Howe", "2027-04-03T12:00:00Z", func(w *world) {
			ids := []string{
				w.add(`{"repeat": {"kind": "every", "minutes": 45}, "catchUp": true}`),
				w.add(`{"repeat": {"kind": "cron", "cron": "10 * * * *"}}`),
				w.add(`{"repeat": {"kind": "daily", "time": "1:45"}, "catchUp": true}`),
			}
			skew := time.Duration(w.skew.Load())
			for range 30 {
				errors := []time.Duration{0, 0, 3 * time.Minute, 2 * time.Hour, 30 * time.Hour, 9 * 365 * 24 * time.Hour}
				w.setClock(time.Now().Add(skew + errors[random.IntN(len(errors))]*time.Duration(1-2*random.IntN(2))))
				if random.IntN(3) == 0 {
					w.restartAt(w.time().Format(time.RFC3339))
				}
				w.pass(time.Duration(1+random.IntN(90)) * time.Minute)
			}
			w.setClock(time.Now().Add(skew))
			w.pass(time.Minute)
			for _, id := range ids {
				started := map[int64]bool{}
				for _, run := range w.runs(id) {
					if run.Outcome != Missed && started[run.Due.Unix()] {
						w.t.Errorf("seed %d: the occurrence at %s ran twice", seed, run.Due)
					}
					started[run.Due.Unix()] = started[run.Due.Unix()] || run.Outcome != Missed
				}
				if next := w.task(id).Next; next.Sub(w.time()) > 72*time.Hour || !next.After(w.time()) {
					w.t.Errorf("seed %d: at %s, with the clock right again, the next run is at %s", seed, w.time(), next)
				}
			}
		})
	}
}
