package tools

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

// However a server echoes a secret, and whatever stands around it, it cannot be read back.
func FuzzRedact(f *testing.F) {
	for _, secret := range []string{"sk-0123456789", `a "b"\c/d <e>&f`, "pässwörd 100%"} {
		for _, before := range []string{"", "x", "user:"} {
			f.Add(before, secret, "\n")
		}
	}
	f.Fuzz(func(t *testing.T, before, secret, after string) {
		text := before + secret + after
		if len(secret) < 8 || !utf8.ValidString(before) || !utf8.ValidString(secret) || !utf8.ValidString(after) || strings.ContainsAny(secret, "[]") || strings.Contains(Redacted, secret) {
			return
		}
		quoted, _ := json.Marshal(text)
		for echo, readBack := range map[string]func(string) string{
			string(quoted):          func(s string) (out string) { json.Unmarshal([]byte(s), &out); return out },
			url.QueryEscape(text):   func(s string) string { out, _ := url.QueryUnescape(s); return out },
			html.EscapeString(text): html.UnescapeString,
			text:                    func(s string) string { return s },
			base64.StdEncoding.EncodeToString([]byte(text)): func(s string) string {
				out, _ := base64.StdEncoding.DecodeString(s)
				return string(out)
			},
		} {
			if clean := Redact(echo, []string{secret}); !strings.Contains(clean, Redacted) || strings.Contains(readBack(clean), secret) {
				t.Errorf("%q became %q", echo, clean)
			}
		}
	})
}
