package home

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestRedactionKeepsProse(t *testing.T) {
	for _, text := range []string{
		"Your zip code is 54321. Top secret: cake at six.", "The error code is 5001.", "Top secret: cake.", "Fortune cookie: Good luck today",
		"A secret: Anna is coming", "Password: ask Anna", "Token: expired", "cookie: []", "cookie: {}", `token: "{{ now().timestamp() }}"`,
	} {
		if actual := redact(text); actual != text {
			t.Errorf("redact(%q) = %q", text, actual)
		}
	}
}

func TestRedactionKeepsEmptyValuesAndComputedTemplates(t *testing.T) {
	for _, fields := range []string{
		`"cookie":[]`, `"credentials":{}`, `"credentials":{"token":""}`, `"token":"{{ now().timestamp() }}"`, `"token":"{{ (now().timestamp() * 1000) | int }}"`,
		`"code":"{{ states('input_text.alarm') }}"`, `"password":"{{ trigger.json['word'] | default('') }}"`, `"Authorization":"Bearer {{ reply.content.value }}"`,
		`"token":"{% set n = now() %}\n{{ n.timestamp() }}"`, `"token":"{{ state_attr(\"camera.door\", \"access_token\") }}"`,
	} {
		config := gjson.Parse(`{"data":{` + fields + `}}`)
		numbered, _ := numberSecrets(config)
		if shown := redact(toYAML(numbered)); shown != toYAML(config) {
			t.Errorf("%s is shown as:\n%s", fields, shown)
		}
	}
}

func TestSecretsThatResembleExemptValuesAreRedacted(t *testing.T) {
	for _, text := range []string{
		"Your code is 471139.", "The zip code is 54321 and the door code is 471139", "secret: swordfish", "My secret: swordfish.", "Password: swordfish for guests",
		"client secret: swordfish was refused", "token: sword471139 has expired", "Top secret: 471139", `token: "{{ 'swordfish' }}"`, `token: '{{ ''swordfish'' }}'`,
		`token: "{{ x }}swordfish"`, `token: "swordfish{{ x }}"`, `cookie: ["swordfish"]`, `password: "{{ x | default(471139) }}"`,
	} {
		if actual := redact(text); strings.Contains(actual, "swordfish") || strings.Contains(actual, "471139") {
			t.Errorf("redact(%q) = %q", text, actual)
		}
	}
	for _, config := range []string{
		`{"code":"{{ 471139 }}"}`, `{"pwd":"{{ 'swordfish' }}"}`, `{"token":"{{ x }}swordfish"}`, `{"cookie":[{"a":"swordfish"}]}`, `{"code":"{{ ['471139'][0] }}"}`,
		`{"variables":{"second":"swordfish"},"data":{"pwd":"{{ first ~ second }}"}}`, `{"token":"{% if x %}swordfish{% endif %}"}`,
	} {
		if actual, _ := numberSecrets(gjson.Parse(config)); strings.Contains(actual.Raw, "swordfish") || strings.Contains(actual.Raw, "471139") {
			t.Errorf("%s is shown as %s", config, actual)
		}
	}
}

func TestYAMLShowsEmojiUnescaped(t *testing.T) {
	config := parsed(map[string]any{"a🏠": "🌙 Night \uE000 👨\u200d👩\u200d👧", "b": "Good night 🌙\nSleep well 𠮷\n", "c": `\U0001F319`, "d": "x\U000E0041"})
	expected := "a🏠: 🌙 Night \uE000 👨\u200d👩\u200d👧\nb: |\n  Good night 🌙\n  Sleep well 𠮷\nc: \\U0001F319\nd: \"x\\U000E0041\"\n"
	if actual := toYAML(config); actual != expected {
		t.Errorf("toYAML = %q, expected %q", actual, expected)
	}
	if back, err := fromYAML(expected); err != nil || !same(back.Raw, config.Raw) {
		t.Errorf("fromYAML = %s, %v", back, err)
	}
}
