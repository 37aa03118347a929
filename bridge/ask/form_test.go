package ask

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
)

const everyKind = `{"type": "object", "required": ["name", "count"], "properties": {
	"name": {"type": "string", "minLength": 2, "maxLength": 4, "pattern": "^[^0-9]*$"},
	"count": {"type": "integer", "minimum": 1, "maximum": 9, "default": 3},
	"ratio": {"type": "number", "maximum": 1.5},
	"agree": {"type": "boolean"},
	"size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]},
	"rooms": {"type": "array", "minItems": 1, "maxItems": 2, "uniqueItems": true, "items": {"type": "string", "enum": ["s", "l", "xl"]}}}}`

// answered posts the request and answers it. It returns what the asker got.
func answered(request Request, answer Answer) (got *Answer, err error) {
	var board Board
	board.Post(request, func(a Answer) error {
		got = &a
		return nil
	})
	err = board.Answer(board.List()[0].ID, answer)
	return got, err
}

func TestFormTakesWhatASchemaValidatorTakes(t *testing.T) {
	var schema jsonschema.Schema
	json.Unmarshal([]byte(everyKind), &schema)
	rules, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	form := FormOf("", []byte(everyKind))
	good := map[string]any{"name": "Zoë", "count": 9.0, "ratio": -2.5, "agree": false, "size": "l", "rooms": []any{"xl", "s"}}
	odd := []any{"", "é", "éééé", "five5", "a1", "s", "xl", 0.0, 1.0, 1.5, 10.0, true, []any{}, []any{"s"}, []any{"s", "s"}, []any{"s", "l", "xl"}, []any{1.0}, []any{[]any{}}, map[string]any{}}
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		content := map[string]any{}
		for _, field := range form.Fields {
			if n := random.IntN(8); n == 0 {
				content[field.Name] = odd[random.IntN(len(odd))]
			} else if n > 1 {
				content[field.Name] = good[field.Name]
			}
		}
		got, err := answered(form, Answer{Decision: Accept, Content: content})
		if content["count"] == nil {
			content["count"] = 3.0
		}
		if want := rules.Validate(content); (want == nil) != (err == nil) || (got != nil) != (err == nil) {
			t.Fatalf("%v: got %v, and the validator says %v", content, err, want)
		} else if err == nil {
			if taken++; !cmp.Equal(got.Content, content) {
				t.Fatalf("%v arrived as %v", content, got.Content)
			}
		}
	}
	if taken < 500 || taken > 2500 {
		t.Errorf("%d of 3000 were taken, which tests one side only", taken)
	}
}

func TestFormats(t *testing.T) {
	for format, values := range map[string][2]string{
		"email": {"a@example.com", "A <a@example.com>"}, "uri": {"https://example.com", "example"},
		"date": {"2027-02-28", "2027-02-29"}, "date-time": {"2027-01-04T07:00:00.000Z", "2027-01-04 07:00"},
	} {
		field := Field{Type: Text, Format: format}
		if field.fault(values[0]) != "" || !strings.Contains(field.fault(values[1]), format) {
			t.Errorf("%s: %q and %q", format, field.fault(values[0]), field.fault(values[1]))
		}
	}
}

func TestUnsafeRequestsCanOnlyBeDeclined(t *testing.T) {
	one := func(name, field string) Request {
		return FormOf("Please tell us.", fmt.Appendf(nil, `{"type": "object", "properties": {%q: %s}}`, name, field))
	}
	for name, request := range map[string]Request{
		"nested":        one("a", `{"type": "object"}`),
		"unknown rule":  one("a", `{"type": "number", "multipleOf": 2}`),
		"free list":     one("a", `{"type": "array", "items": {"type": "string"}}`),
		"odd pattern":   one("a", `{"type": "string", "pattern": "(?=a)"}`),
		"password":      one("a", `{"type": "string", "format": "password"}`),
		"key by name":   one("openaiApiKey", `{"type": "string"}`),
		"pin by name":   one("alarmPin", `{"type": "integer"}`),
		"by its title":  one("a", `{"type": "string", "title": "Long-lived token"}`),
		"by its words":  FormOf("Enter your password", []byte(`{"properties": {"a": {"type": "string"}}}`)),
		"hidden letter": one("a", `{"type": "string", "title": "Pass\u200bword"}`),
		"too large":     FormOf(strings.Repeat("x", maxForm+1), nil),
		"script":        LinkOf("", "javascript:alert(1)"),
		"false host":    LinkOf("", "https://example.com@example.org/"),
	} {
		if got, err := answered(request, Answer{Decision: Accept}); err == nil || got != nil || len(request.Notes) != 1 || request.Fields != nil || request.URL != "" {
			t.Errorf("%s: %+v was accepted", name, request)
		}
		if got, _ := answered(request, Answer{Decision: Decline}); got == nil {
			t.Errorf("%s cannot be declined", name)
		}
	}
	for _, name := range []string{"shipping", "passengers", "maxTokens", "keyword", "secretary"} {
		if request := one(name, `{"type": "string"}`); len(request.Fields) != 1 {
			t.Errorf("%s: %v", name, request.Notes)
		}
	}
}

func TestOnlyOfferedDecisionsCount(t *testing.T) {
	for _, request := range []Request{{Kind: Command}, {Kind: Tool}, FormOf("", nil), {Kind: Tool, Offers: []Decision{AcceptAlways}}} {
		want := map[Kind][]Decision{Command: {Accept, AcceptForTurn, Decline}}[request.Kind]
		if want = append(want, request.Offers...); want == nil {
			want = []Decision{Accept, Decline}
		}
		for _, decision := range Accept.Values() {
			if got, _ := answered(request, Answer{Decision: decision}); (got != nil) != slices.Contains(want, decision) {
				t.Errorf("%s on a %s gave %v", decision, request.Kind, got)
			}
		}
	}
}
