package task

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"codexbridge/bridge/prose"
)

const maxCron = 512

var cronFields = []struct {
	name, takes string
	size        int
}{
	{"minute", "0 to 59", 60},
	{"hour", "0 to 23", 24},
	{"day of the month", "1 to 31", 31},
	{"month", "1 to 12 or JAN to DEC", 12},
	{"day of the week", "0 to 7 or SUN to SAT", 7},
}

var (
	shorthands = map[string]string{
		"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0",
		"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *",
	}
	looseMark = regexp.MustCompile(` ?([,/-]) ?`)
	cronTerm  = regexp.MustCompile(`^(?:[*?]|(\w+)(?:-(\w+))?)(?:/(\d+))?$`)
	cronWord  = regexp.MustCompile(`[a-z]+`)
)

// ParseCron reads a five-field line, to be followed by the zone's clocks.
func ParseCron(line string, zone *time.Location) (cron.Schedule, error) {
	if len(line) > maxCron {
		return nil, invalid("cron", "A cron line holds %d characters.", maxCron)
	}
	line = looseMark.ReplaceAllString(prose.OneLine(strings.ReplaceAll(strings.ToLower(line), "–", "-")), "$1")
	fields := strings.Fields(cmp.Or(shorthands[line], line))
	switch {
	case strings.Contains(line, "tz="):
		return nil, invalid("cron", "A cron line cannot name a time zone. Leave that part out.")
	case strings.HasPrefix(line, "@") && shorthands[line] == "":
		return nil, invalid("cron", "A cron line's shorthands are @hourly, @daily, @weekly, @monthly and @yearly, each by itself.")
	case len(fields) != len(cronFields):
		return nil, invalid("cron", "A cron line has five fields (minute, hour, day of the month, month, day of the week), and this has %d.", len(fields))
	}
	for i, typed := range fields {
		var ok bool
		if fields[i], ok = cronField(i, typed); !ok {
			return nil, invalid("cron", "The cron line's %s field cannot be %q. It takes %s, as a list, a rising range or with a step.",
				cronFields[i].name, typed, cronFields[i].takes)
		}
	}
	parsed, err := cron.ParseStandard("TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		return nil, err
	}
	spec := parsed.(*cron.SpecSchedule)
	if spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, invalid("cron", "The cron line never fires: its day of the month does not occur in its month.")
	}
	const allHours = 1<<24 - 1
	return local{farSighted{spec}, zone, spec.Hour&allHours == allHours}, nil
}

// cronField returns one field as the library takes it, and whether it does.
func cronField(i int, typed string) (string, bool) {
	var terms []string
	for term := range strings.SplitSeq(cronWord.ReplaceAllStringFunc(typed, shortName), ",") {
		parts := cronTerm.FindStringSubmatch(term)
		if parts == nil {
			return "", false
		}
		step, _ := strconv.Atoi(cmp.Or(parts[3], "1"))
		if step < 1 || step > cronFields[i].size { // */90 is not every 90 minutes
			return "", false
		}
		if i == 4 {
			term = foldSunday(term, parts[1], parts[2], step)
		}
		terms = append(terms, term)
	}
	alone := slices.Repeat([]string{"*"}, len(cronFields))
	alone[i] = strings.Join(terms, ",")
	_, err := cron.ParseStandard(strings.Join(alone, " "))
	return alone[i], err == nil
}

// foldSunday rewrites a term that has Sunday at the end of the week, since the library knows it only as 0.
func foldSunday(term, from, to string, step int) string {
	first, err := strconv.Atoi(from)
	if err != nil {
		first = (slices.Index(weekdays, Weekday(from)) + 1) % 7
	}
	switch {
	case from == "7":
		if to == "7" {
			return "0"
		}
		return "0" + term[1:]
	case to != "7" && (to != "sun" || first == 0):
		return term
	case (7-first)%step == 0:
		return from + "-6/" + strconv.Itoa(step) + ",0"
	}
	return from + "-6/" + strconv.Itoa(step)
}

// shortName gives the three letters of a day or a month that is spelled at more length.
func shortName(word string) string {
	for n := range 12 {
		for _, name := range []string{time.Month(n + 1).String(), time.Weekday(n % 7).String()} {
			if len(word) > 3 && strings.HasPrefix(strings.ToLower(name), word) {
				return word[:3]
			}
		}
	}
	return word
}

// farSighted looks past the library's five years, as 29 February can need.
type farSighted struct{ spec *cron.SpecSchedule }

func (f farSighted) Next(after reading) reading {
	if next := f.spec.Next(after); !next.IsZero() {
		return next
	}
	return f.spec.Next(after.AddDate(4, 0, 0))
}
