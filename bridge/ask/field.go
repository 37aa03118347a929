package ask

import (
	"fmt"
	"math"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"time"
	"unicode/utf8"
)

// FieldType says what a field takes.
type FieldType string

const (
	Text     FieldType = "string"
	Number   FieldType = "number"
	Integer  FieldType = "integer"
	Boolean  FieldType = "boolean"
	PickOne  FieldType = "pickOne"
	PickMany FieldType = "pickMany"
)

// Values lists the types.
func (FieldType) Values() []FieldType {
	return []FieldType{Text, Number, Integer, Boolean, PickOne, PickMany}
}

// Field is one entry of a form.
type Field struct {
	Name        string    `json:"name"`
	Title       string    `json:"title"`
	Description string    `json:"description,omitempty"`
	Type        FieldType `json:"type"`
	Required    bool      `json:"required,omitempty"`
	Default     any       `json:"default,omitempty"`
	Format      string    `json:"format,omitempty" jsonschema:"email, uri, date or date-time"`
	Pattern     string    `json:"pattern,omitempty"`
	Min         *float64  `json:"min,omitempty" jsonschema:"of a number, a text's characters or the picks"`
	Max         *float64  `json:"max,omitempty"`
	Options     []Option  `json:"options,omitempty"`
}

// Option is a value that can be picked.
type Option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

var formats = map[string]func(string) bool{
	"email":     func(s string) bool { a, err := mail.ParseAddress(s); return err == nil && a.Address == s },
	"uri":       func(s string) bool { u, err := url.Parse(s); return err == nil && u.IsAbs() },
	"date":      func(s string) bool { _, err := time.Parse(time.DateOnly, s); return err == nil },
	"date-time": func(s string) bool { _, err := time.Parse(time.RFC3339, s); return err == nil },
}

// fill returns the content with the defaults of what it leaves out, if all of it keeps the rules.
func fill(fields []Field, content map[string]any) (map[string]any, error) {
	for name := range content {
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Name == name }) {
			return nil, invalid("The request has no field named %.80q.", name)
		}
	}
	filled := map[string]any{}
	for _, f := range fields {
		value := content[f.Name]
		if value == nil {
			value = f.Default
		}
		switch {
		case value == nil && f.Required:
			return nil, invalid("The field %q needs a value.", f.Title)
		case value == nil:
		case f.fault(value) != "":
			return nil, invalid("The field %q %s.", f.Title, f.fault(value))
		default:
			filled[f.Name] = value
		}
	}
	return filled, nil
}

// fault says which rule a decoded JSON value breaks, if any.
func (f Field) fault(value any) string {
	switch v := value.(type) {
	case bool:
		if f.Type == Boolean {
			return ""
		}
	case float64:
		if f.Type == Number || f.Type == Integer && v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return f.beyond(v, "must be", "")
		}
	case string:
		if f.Type == Text {
			return f.textFault(v)
		} else if f.Type == PickOne && f.offers(v) {
			return ""
		}
	case []any:
		fits := f.Type == PickMany && len(v) <= len(f.Options)
		for i := 0; fits && i < len(v); i++ {
			fits = f.offers(v[i]) && !slices.Contains(v[:i], v[i])
		}
		if fits {
			return f.beyond(float64(len(v)), "takes", " of its options")
		}
	}
	return "takes " + map[FieldType]string{
		Text: "text", Number: "a number", Integer: "a whole number", Boolean: "true or false",
		PickOne: "one of its options", PickMany: "a list of its options, each once",
	}[f.Type]
}

func (f Field) textFault(text string) string {
	if len(text) > maxAnswer {
		return fmt.Sprintf("holds up to %d KiB", maxAnswer>>10)
	}
	if fits := formats[f.Format]; fits != nil && !fits(text) {
		return "must be a valid " + f.Format
	}
	if matches, _ := regexp.MatchString(f.Pattern, text); !matches {
		return "must match the pattern " + f.Pattern
	}
	return f.beyond(float64(utf8.RuneCountInString(text)), "holds", " characters")
}

func (f Field) beyond(n float64, verb, unit string) string {
	switch {
	case f.Min != nil && n < *f.Min:
		return fmt.Sprintf("%s at least %v%s", verb, *f.Min, unit)
	case f.Max != nil && n > *f.Max:
		return fmt.Sprintf("%s at most %v%s", verb, *f.Max, unit)
	}
	return ""
}

func (f Field) offers(value any) bool {
	return slices.ContainsFunc(f.Options, func(o Option) bool { return o.Value == value })
}
