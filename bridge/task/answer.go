package task

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
)

// TaskAnswer is the form in which the result event carries a run's answer.
type TaskAnswer string

const (
	NoAnswer   TaskAnswer = "none"
	TextAnswer TaskAnswer = "text"
	JSONAnswer TaskAnswer = "json"
)

// Values lists the forms.
func (TaskAnswer) Values() []TaskAnswer { return []TaskAnswer{NoAnswer, TextAnswer, JSONAnswer} }

const (
	// maxAnswer, in bytes of JSON, keeps the whole event within the 32 KiB that Core's recorder stores.
	maxAnswer = 28 << 10
	// maxSchema keeps a schema below OpenAI's limits on properties and text. The other two are OpenAI's own.
	maxSchema     = 16 << 10
	maxNesting    = 10
	maxEnumValues = 1000
)

// keywords are those that OpenAI's strict mode takes.
var keywords = strings.Fields(`type title description enum const anyOf $ref $defs properties required additionalProperties
	items minItems maxItems pattern format minLength maxLength multipleOf minimum maximum exclusiveMinimum exclusiveMaximum`)

var reference = regexp.MustCompile(`^#(/\$defs/[\w.-]+)?$`)

// A shape is a task's schema in the strict form that Codex asks OpenAI for.
type shape struct {
	strict   json.RawMessage
	resolved *jsonschema.Resolved
	values   int // of enumerations
}

// newShape closes each object and requires all of its properties, which only
// narrows the schema, and refuses what OpenAI would refuse at every run.
func newShape(typed json.RawMessage) (*shape, error) {
	var root map[string]any
	switch {
	case len(typed) > maxSchema:
		return nil, invalid("schema", "The answer's schema holds %d KiB.", maxSchema>>10)
	case json.Unmarshal(typed, &root) != nil || root["type"] != "object" || root["anyOf"] != nil:
		return nil, invalid("schema", `The answer's schema must be a JSON Schema with "type": "object".`)
	}
	delete(root, "$schema")
	s := new(shape)
	err := s.tighten(root, "the top", 0)
	if err == nil {
		var schema jsonschema.Schema
		s.strict, _ = json.Marshal(root)
		if err = json.Unmarshal(s.strict, &schema); err == nil {
			s.resolved, err = schema.Resolve(nil)
		}
	}
	if err != nil {
		return nil, invalid("schema", "The answer's schema cannot be used: %v.", err)
	}
	return s, nil
}

// tighten visits a schema that lies depth objects and arrays below the top, or below a definition.
func (s *shape) tighten(value any, name string, depth int) (err error) {
	node, _ := value.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(node)) {
		if !slices.Contains(keywords, keyword) {
			return fmt.Errorf("OpenAI does not take %.40q, at %s", keyword, name)
		}
	}
	kinds, _ := node["type"].([]any)
	if kind, ok := node["type"].(string); ok {
		kinds = []any{kind}
	}
	choices, _ := node["anyOf"].([]any)
	values, _ := node["enum"].([]any)
	properties, _ := node["properties"].(map[string]any)
	definitions, _ := node["$defs"].(map[string]any)
	others := node["additionalProperties"]
	target, refers := node["$ref"].(string)
	unknown := func(kind any) bool {
		return !slices.Contains([]any{"object", "array", "string", "number", "integer", "boolean", "null"}, kind)
	}
	switch s.values += len(values); {
	case refers && (depth == 0 || len(node) > 1 || !reference.MatchString(target)): // at depth 0 it could loop without end
		return fmt.Errorf("a $ref stands alone, for a property or an item, and names # or one of $defs, unlike that at %s", name)
	case !refers && len(choices) == 0 && len(kinds) == 0, slices.ContainsFunc(kinds, unknown):
		return fmt.Errorf("%s needs a type: object, array, string, number, integer, boolean or null", name)
	case depth > maxNesting:
		return fmt.Errorf("%s lies more than %d levels deep", name, maxNesting)
	case s.values > maxEnumValues:
		return fmt.Errorf("it has more than %d enum values", maxEnumValues)
	case others != nil && others != false, slices.Contains(kinds, "object") && len(properties) == 0:
		return fmt.Errorf("the object at %s must list its properties, and allow no others", name)
	case slices.Contains(kinds, "object"):
		node["required"], node["additionalProperties"] = slices.Sorted(maps.Keys(properties)), false
	}
	if slices.Contains(kinds, "array") || node["items"] != nil {
		err = s.tighten(node["items"], "each item of "+name, depth+1)
	}
	for _, choice := range choices {
		err = cmp.Or(err, s.tighten(choice, name, depth))
	}
	for key, property := range properties {
		err = cmp.Or(err, s.tighten(property, fmt.Sprintf("%.40q", key), depth+1))
	}
	for key, definition := range definitions {
		err = cmp.Or(err, s.tighten(definition, fmt.Sprintf("%.40q", key), 0))
	}
	return err
}

// check returns why an answer cannot be passed on as JSON, or nil.
func (s *shape) check(answer string) error {
	var value any
	if len(answer) > maxAnswer {
		return fmt.Errorf("it is larger than the %d KiB that an event carries", maxAnswer>>10)
	} else if json.Unmarshal([]byte(answer), &value) != nil {
		return errors.New("it is not JSON")
	} else if s.resolved.Validate(value) != nil { // whose message would quote the answer
		return errors.New("it does not fit the task's schema")
	}
	return nil
}

// fitted returns as much of a text as an event carries, as JSON.
func fitted(text string) (encoded json.RawMessage, cut bool) {
	for size := min(len(text), maxAnswer); ; size -= max((len(encoded)-maxAnswer)/6, 1) {
		if encoded, _ = json.Marshal(strings.ToValidUTF8(text[:size], "")); len(encoded) <= maxAnswer {
			return encoded, size < len(text)
		}
	}
}

const nothingToReport = "Nothing to report."

// saysNothing reports whether the answer is that phrase and no more, however it is dressed.
func saysNothing(answer string) bool {
	words := strings.FieldsFunc(answer, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.EqualFold(strings.Join(words, " ")+".", nothingToReport)
}
