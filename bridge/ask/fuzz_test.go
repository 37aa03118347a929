package ask

import (
	"encoding/json"
	"regexp"
	"slices"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

// Whatever a server's form says, an answer that reaches the server keeps that form's rules.
func FuzzFormAnswer(f *testing.F) {
	for _, seed := range [][2]string{
		{`{"type": "string", "minLength": 2, "maxLength": 4, "pattern": "^[^0-9]*$"}`, `"Zoë"`},
		{`{"type": "integer", "minimum": 1, "maximum": 9, "default": 3}`, `null`},
		{`{"type": "number", "maximum": 1.5}`, `2`},
		{`{"type": "boolean", "default": "yes"}`, `null`},
		{`{"type": "boolean", "enum": [true]}`, `false`},
		{`{"type": "string", "oneOf": [{"const": "s", "title": "Small"}, {"const": "l"}]}`, `"l"`},
		{`{"type": "string", "enum": [1, 2]}`, `"1"`},
		{`{"type": "string", "enum": []}`, `"a"`},
		{`{"type": "string", "enum": ["a", "bb"], "minLength": 2}`, `"a"`},
		{`{"type": "string", "oneOf": [{"pattern": "a"}]}`, `""`},
		{`{"type": "array", "maxItems": 2, "items": {"type": "string", "enum": ["s", "l"]}}`, `["l", "s"]`},
		{`{"type": "array", "items": {"type": "integer", "enum": [1, 2]}}`, `["1"]`},
		{`{"type": "string", "maxLength": 1, "minimum": 0, "maxItems": 9}`, `"abc"`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, property, given string) {
		var rules jsonschema.Schema
		var value any
		if json.Unmarshal([]byte(property), &rules) != nil || json.Unmarshal([]byte(given), &value) != nil {
			return
		}
		var plain any // with each key once, since readers differ on which of two counts
		json.Unmarshal([]byte(property), &plain)
		schema, _ := json.Marshal(map[string]any{"type": "object", "required": []string{"field"}, "properties": map[string]any{"field": plain}})
		var whole jsonschema.Schema
		json.Unmarshal(schema, &whole)
		validator, err := whole.Resolve(nil)
		form := FormOf("", schema)
		if err != nil || slices.Equal(form.Offers, []Decision{Decline}) {
			return
		}
		form.Offers = form.usualOffers()
		if answer, err := form.check(Answer{Decision: Accept, Content: map[string]any{"field": value}}); err == nil {
			if err := validator.Validate(answer.Content); err != nil {
				t.Errorf("the server would get %v: %v", answer.Content, err)
			}
		}
	})
}

// A server's link is shown only if a browser would take it for a web address.
func FuzzLink(f *testing.F) {
	for _, seed := range []string{"https://example.com/a?b#c", "HTTP://example.com", "javascript:alert(1)", "https://example.com@example.net", `https://example.com\@example.net`, "https:example.com"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		if link := LinkOf("", address).URL; link != "" && !plainLink.MatchString(link) {
			t.Errorf("it is shown as %q", link)
		}
	})
}

var plainLink = regexp.MustCompile(`^https?://[^/\\@\s?#]+([/?#]|$)`)
