package home

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestCoordinatesInTextAreRounded(t *testing.T) {
	filter := coordinateFilter{knownValues: []float64{33.868819}}
	for text, expected := range map[string]string{
		"latitude: 52.37":                                 "latitude: 52.4",
		`{'homeLat': '-52.3731', 'lng': 151.2093}`:        `{'homeLat': '-52.4', 'lng': 151.2}`,
		"https://maps.example/?q=52.3731%2C%204.8922&z=9": "https://maps.example/?q=52.4%2C%204.9&z=9",
		"https://maps.example/@52.3731,-4.8922,15.25z":    "https://maps.example/@52.4,-4.9,15.25z",
		"52.3731° N, 4.8922° E":                           "52.4° N, 4.9° E",
		"{{ distance(52.37, 4.89, 'person.a') < 0.25 }}":  "{{ distance(52.4, 4.9, 'person.a') < 0.25 }}",
		"state_attr(p, 'longitude') | float(0) > 4.8922":  "state_attr(p, 'longitude') | float(0) > 4.9",
		`52°22'23.2"N 4°53'32.1"E`:                        "52.4N 4.9E",
		`{"gps":"52°22'23\"N,4°53'32\"E"}`:                `{"gps":"52.4N,4.9E"}`,
		`gps: '52°22''23"N'`:                              `gps: '52.4N'`,
		"-33° 52′ 7,7″, 151º 12’ 33’’":                    "-33.9, 151.2",
		"N52° 22.386 E004° 53.535":                        "N52.4 E4.9",
		"52°22.386', 4°53'32E, 48°08' N":                  "52.4, 4.9E, 48.1 N",
		"It is at -33.8688.":                              "It is at -33.9.",
	} {
		actual := filter.roundText(text)
		if actual != expected || filter.roundText(actual) != actual {
			t.Errorf("roundText(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func TestOtherNumbersAreNotRounded(t *testing.T) {
	filter := coordinateFilter{knownValues: []float64{33.868819}}
	for _, text := range []string{
		"33.87 kWh", "33.869 kWh", "hs_color: [28.3912, 65.6591]", "[0.3127, 0.3291]", "prices: [23.4567, 24.1234, 25.9876]", "flat: 12.55", "How long: 12.25",
		"distance: 12.345", "gps_accuracy: 12.25", "10.33.8688.1", "12:30:33.8688", "Dell Latitude battery | 52.37 %", "21.55, 48.25",
		"Bake at 180° 25'", "21° 45% Wet", "21° 12 N", "Wind 225° 12.5 W", "21.5° 12'30\"", "225°12'30\"",
	} {
		if actual := filter.roundText(text); actual != text {
			t.Errorf("roundText(%q) = %q", text, actual)
		}
	}
}

func TestReorderedStepsKeepTheirExactCoordinates(t *testing.T) {
	random := seeded()
	formats := []string{
		`{"data":{"latitude":%s,"longitude":%s,"above":4.9}}`, `{"data":{"gps":["%s","%s"],"code":"1234"}}`, `{"data":{"message":"At %s, %s with wind 4.9"}}`,
		`{"value_template":"{{ distance(%s, -%s) < 1 }}"}`, `{"data":{"url":"https://maps.example/?lat=%s&lon=%s"}}`,
	}
	for range 300 {
		var steps []string
		for range 1 + random.IntN(5) {
			steps = append(steps, fmt.Sprintf(oneOf(random, formats...), fmt.Sprintf("52.37%d1", random.IntN(4)), fmt.Sprintf("4.89%d2", random.IntN(4))))
		}
		original := gjson.Parse(`{"actions":[` + strings.Join(steps, ",") + `]}`)
		rounded := coordinateFilter{}.roundConfig(original)
		shown := viewOf(nil, nil).conceal(toYAML(rounded.document))
		if strings.Contains(shown, "52.3") || strings.Contains(shown, "4.8") {
			t.Fatalf("%s is shown as:\n%s", original, shown)
		}
		read, err := fromYAML(shown)
		requireNoError(t, err)
		var editedSteps, expectedSteps []string
		for _, index := range random.Perm(len(steps))[random.IntN(len(steps)):] {
			editedSteps = append(editedSteps, read.Get("actions").Array()[index].Raw)
			expectedSteps = append(expectedSteps, steps[index])
		}
		restored, err := rounded.restoreCoordinates(gjson.Parse(`{"actions":[` + strings.Join(editedSteps, ",") + `]}`))
		requireNoError(t, err)
		restored, err = restoreSecrets(restored, original)
		if expected := `{"actions":[` + strings.Join(expectedSteps, ",") + `]}`; err != nil || !same(restored.Raw, expected) {
			t.Fatalf("restored %s, %v; expected %s", restored, err, expected)
		}
	}
}

func TestEditKeepsDMSCoordinates(t *testing.T) {
	original := gjson.Parse(`{"message":"At 52°22'23.2\"N 4°53'32.1\"E, not 52°22'59\"N"}`)
	rounded := coordinateFilter{}.roundConfig(original)
	if shown := rounded.document.Get("message").Str; shown != "At 52.4N 4.9E, not 52.40N" {
		t.Errorf("the message is shown as %q", shown)
	}
	restored, err := rounded.restoreCoordinates(rounded.document)
	if err != nil || !same(restored.Raw, original.Raw) {
		t.Errorf("restored %s, %v; expected %s", restored, err, original)
	}
}

func TestRespelledOrMovedCoordinateIsRefused(t *testing.T) {
	rounded := coordinateFilter{}.roundConfig(gjson.Parse(`[{"latitude":52.3731},{"latitude":52.3812}]`))
	for _, edited := range []string{`[{"latitude":52.4},{"latitude":52.4}]`, `[{"message":"52.4"},{"latitude":52.40}]`} {
		if restored, err := rounded.restoreCoordinates(gjson.Parse(edited)); err == nil {
			t.Errorf("%s is stored as %s, expected an error", edited, restored)
		}
	}
	const replaced = `[{"latitude":48.1371},{"latitude":52.40},{"above":3.5}]`
	if restored, err := rounded.restoreCoordinates(gjson.Parse(replaced)); err != nil || restored.Raw != strings.Replace(replaced, "52.40", "52.3812", 1) {
		t.Errorf("%s is stored as %s, %v", replaced, restored, err)
	}
}

func TestVersionDoesNotDependOnExactCoordinates(t *testing.T) {
	first := coordinateFilter{}.roundConfig(gjson.Parse(`{"latitude":52.3731}`)).getVersion()
	second := coordinateFilter{}.roundConfig(gjson.Parse(`{"latitude":52.3812}`)).getVersion()
	if first != second {
		t.Errorf("versions %s and %s differ", first, second)
	}
}

func TestExactLocationRuleDisablesRounding(t *testing.T) {
	runWithTools(t, func(f toolFixture) {
		const triggerData = `{"entity_id":"sensor.car_latitude","to":"48.137154","data":{"gps":[52.373125,4.892254]}}`
		f.assertContains(string(RoundCoordinates(f.service.DB, []byte(triggerData))), `"to":"48.1","data":{"gps":[52.4,4.9]}`)

		requireNoError(f.T, f.service.SetExactLocation(true))
		requireNoError(f.T, f.service.SetUnasked("light", true))
		f.assertContains(string(RoundCoordinates(f.service.DB, []byte(triggerData))), triggerData)
		f.setLocationReplies()
		for name, text := range f.readAllLocationPaths() {
			if !pattern(`52\.37\d{4}|48\.1\d{5}`)().MatchString(text) {
				f.Errorf("%s: expected exact coordinates in:\n%s", name, text)
			}
		}
	})
}
