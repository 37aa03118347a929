package tools

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strings"
)

// Redacted stands where a secret was.
const Redacted = "[redacted]"

// Redact removes the door's secrets from text.
func (d *Door) Redact(text string) string {
	if d.Secrets == nil {
		return text
	}
	return d.Secrets().Redact(text)
}

// Redact removes the secrets from one text. For many, keep a Redactor.
func Redact(text string, secrets []string) string { return NewRedactor(secrets).Redact(text) }

// A Redactor knows some secrets as they are and as servers commonly echo them:
// escaped for JSON, a URL or HTML, or in base64.
type Redactor struct{ forms []string }

var escapeQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// NewRedactor works out the forms of the secrets.
func NewRedactor(secrets []string) Redactor {
	var forms []string
	for _, secret := range secrets {
		quoted, _ := json.Marshal(secret)
		plain := escapeQuotes.Replace(secret)
		forms = append(forms, secret, string(quoted[1:len(quoted)-1]), plain, strings.ReplaceAll(plain, "/", `\/`),
			url.QueryEscape(secret), url.PathEscape(secret), html.EscapeString(secret))
		forms = append(forms, inBase64(base64.RawStdEncoding, secret)...)
		forms = append(forms, inBase64(base64.RawURLEncoding, secret)...)
	}
	// The longest go first, since one may hold another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return Redactor{slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == "" })}
}

// inBase64 returns the secret encoded alone, and the letters that it alone
// decides within a longer text, at each of the three places where it can begin.
func inBase64(encoding *base64.Encoding, secret string) []string {
	forms := []string{encoding.EncodeToString([]byte(secret))}
	for before := range 3 {
		text := append(make([]byte, before), secret...)
		if from, to := (before*8+5)/6, len(text)*8/6; to-from >= 8 { // fewer would turn up by chance
			forms = append(forms, encoding.EncodeToString(text)[from:to])
		}
	}
	return forms
}

// Redact removes the secrets from text.
func (r Redactor) Redact(text string) string {
	for _, form := range r.forms {
		text = strings.ReplaceAll(text, form, Redacted)
	}
	return text
}

// redacted returns the value, or if any string in it holds a secret, a copy without.
func redacted[T any](d *Door, value T) (clean T, err error) {
	text, err := json.Marshal(value)
	if without := d.Redact(string(text)); err == nil && without != string(text) {
		err = json.Unmarshal([]byte(without), &clean)
		return clean, err
	}
	return value, err
}
