package tools

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"codexbridge/bridge/ask"
)

func TestNoEchoOfASecretSurvives(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(3, 4)), []rune(`abcXYZ019 /+=&<"\é%`)
	for range 500 {
		var runes []rune
		for range 8 + random.IntN(30) {
			runes = append(runes, letters[random.IntN(len(letters))])
		}
		secret := string(runes)
		door := &Door{Secrets: func() Redactor { return NewRedactor([]string{string(runes[:8]), secret}) }}
		quoted, _ := json.Marshal(secret)
		for _, echo := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret))} {
			if got := door.Redact("[" + echo + "]"); got != "["+Redacted+"]" {
				t.Fatalf("%q, echoed as %q, became %q", secret, echo, got)
			}
		}
		for _, before := range []string{"", "Bearer ", "api-key=", "token:"} {
			echo := base64.StdEncoding.EncodeToString([]byte(before + secret + "\r\n"))
			if left := strings.Replace(door.Redact(echo), Redacted, "", 1); len(left) > (len(before)+2)*4/3+5 {
				t.Fatalf("of %q in base64 after %q, %q is left", secret, before, left)
			}
		}
		request, err := redacted(door, ask.Request{Fields: []ask.Field{{Title: "(" + secret + ")"}}})
		if err != nil || !strings.HasPrefix(request.Fields[0].Title, "("+Redacted) {
			t.Fatalf("%q in a form gave %+v, %v", secret, request.Fields, err)
		}
	}
}
