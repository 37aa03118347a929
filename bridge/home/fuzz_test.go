package home

import (
	"encoding/json"
	"reflect"
	"testing"
)

// YAML that is taken becomes valid JSON, and that survives being shown to the model and sent back.
func FuzzYAML(f *testing.F) {
	for _, seed := range []string{
		"alias: Café\nmode: single\n", "- id: '1'\n  to: 'on'\n  at: 07:30:00\n  code: 0123\n", "a: |\n    {{ 1 }}\n   b\n", "a: [1.5, ~, true, {}, []]",
		"a: &x 1\nb: *x", "a: !secret b", "a: 1\na: 2", `a: " \n\u2028"`, "a: 1\n---\nb: 2",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		document, err := fromYAML(text)
		if err != nil {
			return
		}
		var want, got any
		if err := json.Unmarshal([]byte(document.Raw), &want); err != nil && !json.Valid([]byte(document.Raw)) {
			t.Fatalf("it became %s: %v", document.Raw, err)
		}
		shown := toYAML(document)
		back, err := fromYAML(shown)
		if json.Unmarshal([]byte(back.Raw), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s is shown as %q, which reads as %s, %v", document.Raw, shown, back.Raw, err)
		}
	})
}
