package task

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

// A cron field that is taken means what crontab(5) says.
func FuzzCronField(f *testing.F) {
	for _, seed := range []string{"*", "*/5", "1,15", "1-5", "5-7", "1-7/2", "7-2", "sat-sun", "Monday", "jan-mar", "2/3", "60", "7-70", "7-71/2"} {
		for field := range uint8(5) {
			f.Add(field, seed)
		}
	}
	f.Fuzz(func(t *testing.T, field uint8, typed string) {
		field %= 5
		line := strings.Fields("* * * * *")
		line[field] = typed
		schedule, err := ParseCron(strings.Join(line, " "), time.UTC)
		if err != nil || strings.ContainsFunc(typed, func(r rune) bool { return r <= ' ' || r > '~' }) || strings.Trim(typed, ",/-") != typed {
			return
		}
		spec := schedule.(local).readings.(farSighted).spec
		got := []uint64{spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow}[field] &^ (1 << 63)
		if want := crontabValues(int(field), strings.ToLower(typed)); got != want {
			t.Errorf("it stands for the values %b, want %b", got, want)
		}
	})
}

// crontabValues has a bit for each value of a field, and none if the field is wrong.
func crontabValues(field int, typed string) (bits uint64) {
	low, high := []int{0, 0, 1, 1, 0}[field], []int{59, 23, 31, 12, 6}[field]
	names := strings.Fields([]string{3: "- jan feb mar apr may jun jul aug sep oct nov dec", 4: "sun mon tue wed thu fri sat"}[field])
	value := func(word string) int {
		if n, err := strconv.Atoi(word); err == nil {
			return n
		}
		return slices.Index(names, word[:min(3, len(word))])
	}
	for term := range strings.SplitSeq(typed, ",") {
		span, every, stepped := strings.Cut(term, "/")
		first, last, ranged := strings.Cut(span, "-")
		from, to, step := value(first), value(first), 1
		if stepped {
			step = value(every)
		}
		if field == 4 && from == 7 {
			from, to = 0, 0
		}
		switch {
		case span == "*" || span == "?":
			from, to = low, high
		case ranged && field == 4 && (last == "7" || strings.HasPrefix(last, "sun") && from > 0):
			if first != "7" {
				to = 7
			}
		case ranged:
			if to = value(last); to > high {
				return 0
			}
		case stepped:
			to = high
		}
		if from < low || from > high || to < from || step < 1 {
			return 0
		}
		for n := from; n <= to; n += step {
			bits |= 1 << (n % (high + 1))
		}
	}
	return bits
}

// A rule that is taken has one stored form, and its times move forward, each at the time of day that it names.
func FuzzRepeat(f *testing.F) {
	for zone, seed := range []string{
		`{"kind":"daily","time":"2:30"}`, `{"kind":"weekly","time":"7pm","days":["Sunday","mon"]}`, `{"kind":"monthly","time":"0030","day":31}`,
		`{"kind":"monthly","time":"23:59:59","day":-1}`, `{"kind":"once","date":"2030/3/10","time":"2.30 a.m."}`, `{"kind":"every","minutes":15}`,
		`{"kind":"cron","cron":"*/20 * 29 2 *"}`, `{"kind":"cron","cron":"@Daily"}`, `{"kind":"weekdays","time":"12am"}`,
	} {
		f.Add(seed, uint8(zone), uint32(1899356400))
	}
	var zones []*time.Location
	for _, name := range []string{"America/Chicago", "Australia/Lord_Howe", "America/Santiago", "Pacific/Apia", "Africa/Casablanca", "UTC"} {
		zone, err := time.LoadLocation(name)
		if err != nil {
			f.Fatal(err)
		}
		zones = append(zones, zone)
	}
	f.Fuzz(func(t *testing.T, typed string, place uint8, seconds uint32) {
		var rule Repeat
		json.Unmarshal([]byte(typed), &rule)
		zone := zones[int(place)%len(zones)]
		now := time.Unix(int64(seconds)+86400, 0).In(zone)
		rule, err := rule.tidy(now)
		if err != nil || rule.Kind == Untimed {
			return
		}
		if again, err := rule.tidy(now); err != nil || !reflect.DeepEqual(again, rule) || rule.String() == "" {
			t.Fatalf("it is stored as %#v, and then as %#v, %v", rule, again, err)
		}
		schedule := rule.schedule(zone)
		times := Upcoming(schedule, now, 4)
		if rule.Kind != Once && len(times) < 4 {
			t.Fatalf("it ends after %v", times)
		}
		for _, next := range times {
			if !next.After(now) || !schedule.Next(next.Add(-time.Second)).Equal(next) {
				t.Fatalf("after %v comes %v, but a second before that, %v", now, next, schedule.Next(next.Add(-time.Second)))
			}
			changed, _ := next.ZoneBounds() // the end of a gap stands in for the times in it
			if now = next; rule.Kind != Custom && rule.Kind != Every && !next.Equal(changed) && !strings.HasPrefix(next.Format(time.TimeOnly), rule.Time) {
				t.Errorf("%s runs at %v", rule, next)
			}
		}
	})
}

// A line on stdin gets one result, starts only the task that it names, and has its id echoed exactly.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{
		`TASK`, `"TASK"`, `{"task": "TASK", "request_id": "a", "variables": {"n": 1}}`, `"{\"task\": \"TASK\"}"`, `{"task": "TASK", "request_id": 17}`,
		`{"task": "TASK",`, `["TASK"]`, `{"task": "TASK", "mode": "auto"}`, `{"task": "TASK", "request_id": -9007199254740993}`, `{"task": "TASK", "request_id": -1e999}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.TrimSpace(line) == "" || strings.Contains(line, "\n") || !utf8.ValidString(line) {
			return
		}
		inWorld(t, chicago, monday, func(w *world) {
			w.ask(strings.ReplaceAll(line, "TASK", w.add(`{"automations": true}`)))
			results := read(w, &w.events)
			if len(results) != 1 || results[0]["code"] == "internal" {
				w.t.Fatalf("its results are %v", results)
			}
			if results[0]["status"] == "refused" {
				return
			} else if !strings.Contains(line, "TASK") {
				w.t.Fatal("it started a task that it does not name")
			}
			var sent map[string]any
			if json.Unmarshal([]byte(line), &sent) != nil || strings.Count(line, "request_id") != 1 || strings.Contains(line, `\`) || strings.Count(line, "TASK") > 1 {
				return
			}
			number, _ := sent["request_id"].(float64)
			if id := sent["request_id"]; id != "" && id != results[0]["request_id"] || math.Abs(number) >= 1<<53 {
				w.t.Errorf("its id came back as %v", results[0]["request_id"])
			}
		})
	})
}
