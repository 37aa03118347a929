package ask

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/unicode/norm"

	"codexbridge/bridge/problem"
)

// What a server may put before a person.
const (
	maxForm   = 64 << 10
	maxFields = 32
)

// credential matches the words by which a form would ask for one.
var credential = regexp.MustCompile(`(?i)pass[ _-]?(word|wd|phrase|code)|credential|(api|access|private|auth|ssh)[ _-]?key|(api|access|auth|bearer|refresh|session)[ _-]?token|` +
	`(card|security|recovery|verification|one.time)[ _-]?(number|code)|(^|[^a-z])(secrets?|pwd|pin|otp|totp|2fa|mfa|cvv|cvc|token)($|[^a-z])`)

// FormOf returns the request for a server's form, described by the schema of an
// MCP elicitation. One that cannot be shown safely says why, and can only be declined.
func FormOf(message string, schema json.RawMessage) Request {
	request := Request{Kind: Form, Title: "A server asks for details", Message: message}
	if len(message)+len(schema) > maxForm {
		request.Message = ""
		return request.Refused(fmt.Sprintf("Its form is larger than %d KiB.", maxForm>>10))
	}
	form := gjson.ParseBytes(schema) // which keeps the fields in the server's order
	if kind := form.Get("type"); kind.Exists() && kind.Str != "object" {
		return request.Refused("Its form is of a kind that is not supported.")
	}
	var required []string
	json.Unmarshal([]byte(form.Get("required").Raw), &required)
	for name, property := range form.Get("properties").ForEach {
		field, ok := fieldOf(name.Str, property)
		field.Required = slices.Contains(required, name.Str)
		switch {
		case !ok || slices.ContainsFunc(request.Fields, func(f Field) bool { return f.Name == field.Name }):
			return request.Refused(fmt.Sprintf("Its field %s is of a kind that is not supported.", problem.Quote(name.Str)))
		case field.takesCredential(message):
			return request.Refused(fmt.Sprintf("Its field %s seems to ask for a password or the like, which must never be given in a form.", problem.Quote(field.Title)))
		case len(request.Fields) == maxFields:
			return request.Refused(fmt.Sprintf("Its form has more than %d fields.", maxFields))
		}
		request.Fields = append(request.Fields, field)
	}
	return request
}

// LinkOf returns the request for a server that wants a page opened.
func LinkOf(message, address string) Request {
	request := Request{Kind: Link, Title: "A server asks you to open a page", Message: message}
	link, err := url.Parse(address)
	switch {
	case len(message)+len(address) > maxForm:
		request.Message = ""
		return request.Refused(fmt.Sprintf("Its request is larger than %d KiB.", maxForm>>10))
	case err != nil || link.Scheme != "https" && link.Scheme != "http" || link.Hostname() == "" || link.User != nil:
		return request.Refused("Its link is not a plain web address.")
	}
	request.URL = link.String()
	return request
}

// Refused returns the request as one that can only be declined.
func (r Request) Refused(why string) Request {
	r.Fields, r.Notes, r.Offers = nil, []string{why + " It can only be declined."}, []Decision{Decline}
	return r
}

// fieldOf reports false for any rule that it would not apply.
func fieldOf(name string, property gjson.Result) (Field, bool) {
	var rules struct {
		Type, Title, Description, Format, Pattern string
		Minimum, Maximum                          *float64
		MinLength, MaxLength, MinItems, MaxItems  *float64
		Default                                   any
	}
	options, ok := optionsOf(property)
	ok = ok && json.Unmarshal([]byte(property.Raw), &rules) == nil &&
		hasOnly(property, "type title description format pattern minimum maximum minLength maxLength minItems maxItems default enum enumNames oneOf items uniqueItems examples")
	f := Field{
		Name: name, Title: cmp.Or(rules.Title, name), Description: rules.Description, Type: FieldType(rules.Type),
		Format: rules.Format, Pattern: rules.Pattern, Default: rules.Default,
	}
	switch f.Type {
	case Text:
		if f.Min, f.Max = rules.MinLength, rules.MaxLength; options != nil {
			f.Options = slices.DeleteFunc(options, func(o Option) bool { return f.textFault(o.Value) != "" })
			f.Type, ok = PickOne, ok && len(f.Options) > 0
		}
	case Number, Integer:
		f.Min, f.Max = rules.Minimum, rules.Maximum
	case "array":
		items := property.Get("items")
		picks, plain := optionsOf(items)
		f.Type, f.Min, f.Max, f.Options = PickMany, rules.MinItems, rules.MaxItems, picks
		ok = ok && plain && picks != nil && hasOnly(items, "type title description enum enumNames oneOf anyOf") && isText(items)
	case Boolean:
	default:
		ok = false
	}
	_, err := regexp.Compile(f.Pattern)
	ok = ok && err == nil && (options == nil || f.Type == PickOne) && (f.Format == "" || f.Format == "password" || formats[f.Format] != nil)
	if ok && f.Default != nil && f.fault(f.Default) != "" {
		f.Default = nil
	}
	return f, ok
}

// optionsOf reports false unless the choices, if there are any, are one list of different texts.
func optionsOf(property gjson.Result) (options []Option, ok bool) {
	lists, seen := 0, map[string]bool{}
	names := property.Get("enumNames").Array()
	for _, key := range []string{"enum", "oneOf", "anyOf"} {
		if property.Get(key).Exists() {
			lists++
		}
		for i, choice := range property.Get(key).Array() {
			value, label := choice, choice.Str
			if key != "enum" {
				value, label = choice.Get("const"), choice.Get("title").Str
			} else if i < len(names) {
				label = names[i].String()
			}
			if value.Type != gjson.String || seen[value.Str] || key != "enum" && !(hasOnly(choice, "const type title description") && isText(choice)) {
				return nil, false
			}
			options, seen[value.Str] = append(options, Option{value.Str, cmp.Or(label, value.Str)}), true
		}
	}
	return options, lists == min(len(options), 1)
}

// hasOnly reports whether all of a schema's keys are among the words.
func hasOnly(schema gjson.Result, words string) bool {
	for key := range schema.ForEach {
		if !slices.Contains(strings.Fields(words), key.Str) {
			return false
		}
	}
	return true
}

func isText(schema gjson.Result) bool {
	return !schema.Get("type").Exists() || schema.Get("type").Str == string(Text)
}

// takesCredential looks only at what is typed freely, which alone could hold one.
func (f Field) takesCredential(message string) bool {
	words := strings.Join([]string{camelBreak.ReplaceAllString(f.Name, "$1 $2"), f.Title, f.Description, f.Format, message}, " ")
	small := f.Max != nil && *f.Max < 1000 // too small for a PIN
	return (f.Type == Text || f.Type == Number || f.Type == Integer && !small) && credential.MatchString(unseen.ReplaceAllString(norm.NFKC.String(words), ""))
}

var (
	camelBreak = regexp.MustCompile(`([a-z])([A-Z])`)
	unseen     = regexp.MustCompile(`\p{Cf}`)
)
