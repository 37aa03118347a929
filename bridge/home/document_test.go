package home

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/transcript"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func awkwardText(r *rand.Rand) (text string) {
	for range r.IntN(5) {
		text += oneOf(r, "on", "No", "null", "~", "true", "0123", "1e3", "1.50", "0x1F", "07:30:00", "2026-01-01", "é", "温", "🌅", " ", "\n", "\t", "\r", "\u2028", "\u0085",
			"\ufeff", "\x00", "#", ": ", "- ", "{{ x }}", `"`, "'", `\`, "*", "&", "!", "|", "<<", "---", "=", "+", "@", ";", ",", "-5")
	}
	return text
}

func anyValue(r *rand.Rand, depth int) any {
	switch n := r.IntN(8); {
	case depth > 0 && n < 2:
		return anyObject(r, depth-1)
	case depth > 0 && n < 4:
		return []any{anyValue(r, depth-1), anyValue(r, depth-1)}[:r.IntN(3)]
	case n == 4:
		return oneOf[any](r, nil, true, false, 0, -3, 2.5, 1e21, 1e-7, 1700000000000)
	}
	return awkwardText(r)
}

func anyObject(r *rand.Rand, depth int) map[string]any {
	object := map[string]any{}
	for range r.IntN(4) {
		object[awkwardText(r)] = anyValue(r, depth)
	}
	return object
}

func parsed(value any) gjson.Result {
	text, _ := json.Marshal(value)
	return gjson.ParseBytes(text)
}

func TestAnyConfigurationSurvivesYAML(t *testing.T) {
	r := seeded()
	for range 5000 {
		config := parsed(anyObject(r, 3))
		back, err := fromYAML(toYAML(config))
		if err != nil || !same(back.Raw, config.Raw) {
			t.Fatalf("%s came back as %s (%v) from:\n%s", config, back, err, toYAML(config))
		}
	}
}

func TestYAMLIsReadAsItIsMeant(t *testing.T) {
	for text, want := range map[string]string{
		"to: on\nat: 07:30:00\ncode: 0123\nday: 2026-01-01\nn: 1.5": `{"to":"on","at":"07:30:00","code":"0123","day":"2026-01-01","n":1.5}`,
		"\ufeff- alias: A\r\n  enabled: False\r\n":                  `{"alias":"A","enabled":false}`,
		"# nothing":              "empty",
		"- a: 1\n- a: 2":         "one automation",
		"a: 1\n---\na: 2":        "one automation",
		"a: 1\na: 2":             "line 2 of the YAML: the key \"a\" is there twice",
		"a: !secret door":        "tags such as !secret",
		"a: &x [1]\nb: *x":       "aliases",
		"a: {{ states('x.y') }}": "needs quotes",
		"a: " + strings.Repeat("[", 99) + strings.Repeat("]", 99): "too deeply",
	} {
		if got, err := fromYAML(text); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestAlikeForgivesOnlyOlderSpellings(t *testing.T) {
	const config = `{"triggers":[{"trigger":"sun"}],"actions":[{"action":"a.b"},{"delay":1}]}`
	for other, want := range map[string]bool{
		`{"action":[{"service":"a.b"},{"delay":1.0}],"trigger":[{"platform":"sun"}]}`: true,
		`{"triggers":[{"trigger":"sun"}],"actions":[{"delay":1},{"action":"a.b"}]}`:   false,
		`{"triggers":[{"trigger":"sun"}],"actions":[{"action":"a.b"},{"delay":"1"}]}`: false,
		`{"triggers":[{"trigger":"sun"}],"actions":[{"action":"a.b"}]}`:               false,
		``: false,
	} {
		if alike(config, other) != want {
			t.Errorf("alike is %v for %s", !want, other)
		}
	}
}

func TestNoCellBecomesAFormula(t *testing.T) {
	r := seeded()
	for range 5000 {
		var line strings.Builder
		out := csv.NewWriter(&line)
		out.Write([]string{"a", inertCell(awkwardText(r))})
		out.Flush()
		for _, separator := range ",;" {
			in := csv.NewReader(strings.NewReader(line.String()))
			in.Comma, in.LazyQuotes = separator, true
			cells, _ := in.Read()
			for _, cell := range cells {
				if cell = strings.TrimSpace(cell); strings.IndexAny(cell, "=+-@") == 0 && !number().MatchString(cell) {
					t.Fatalf("%q has the cell %q", line.String(), cell)
				}
			}
		}
	}
	if got := inertCell("-3.5"); got != "-3.5" {
		t.Errorf("a negative number became %s", got)
	}
}

func TestAThinnedSeriesKeepsItsEndsAndPeaks(t *testing.T) {
	r := seeded()
	for range 100 {
		var series transcript.ChartSeries
		at := time.Unix(0, 0)
		for range 1 + r.IntN(4000) {
			at = at.Add(time.Duration(r.IntN(3000)) * time.Millisecond)
			addPoint(&series, at, oneOf(r, nil, new(r.NormFloat64()), new(r.NormFloat64())))
		}
		marks := func(s transcript.ChartSeries) [4]float64 {
			values := []float64{0}
			for _, value := range s.Values {
				if value != nil {
					values = append(values, *value)
				}
			}
			return [4]float64{float64(s.Times[0]), float64(s.Times[len(s.Times)-1]), slices.Min(values), slices.Max(values)}
		}
		thinned := thin(series)
		rising := slices.IsSorted(thinned.Times) && len(slices.Compact(slices.Clone(thinned.Times))) == len(thinned.Times)
		if len(thinned.Times) > maxPoints || !rising || marks(thinned) != marks(series) {
			t.Fatalf("%d points with %v became %d with %v; rising: %v", len(series.Times), marks(series), len(thinned.Times), marks(thinned), rising)
		}
	}
}

func TestSpansAreInTheHomesTime(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Berlin")
	now := time.Date(2026, 3, 30, 9, 0, 0, 0, zone) // the day after the clocks went forward
	for span, want := range map[Span]string{
		{}:                      "2026-03-29T09:00:00+02:00 2026-03-30T09:00:00+02:00",
		{"Yesterday ", "today"}: "2026-03-29T00:00:00+01:00 2026-03-30T00:00:00+02:00",
		{"-7d", "2027-01-01"}:   "2026-03-23T09:00:00+01:00 2026-03-30T09:00:00+02:00",
		{"2026-03-28T18:30", "2026-03-29T06:00:00.5Z"}: "2026-03-28T18:30:00+01:00 2026-03-29T08:00:00+02:00",
		{"today", "yesterday"}:                         "must be before",
		{"-5w", ""}:                                    "up to 31 days",
		{"2026-02-30", ""}:                             "is not a time",
	} {
		start, end, err := span.resolve(now, longestHistory)
		if got := fmt.Sprint(start.Format(time.RFC3339), " ", end.Format(time.RFC3339), " ", err); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", span, got, want)
		}
	}
}

func TestALongTemplateStaysOnOneLine(t *testing.T) {
	template := strings.Repeat("{{ states(light) }} and ", 10) + "so on"
	if got, want := toYAML(gjson.Parse(`{"value":"`+template+`"}`)), "value: '"+template+"'\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
