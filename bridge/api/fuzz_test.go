package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"codexbridge/bridge/problem"
)

// For every route's body: what is taken is one JSON object, read as a plain
// decoder reads it, and what is not taken is the caller's problem, never a fault.
func FuzzBody(f *testing.F) {
	var bodies []reflect.Type
	for _, r := range new(Server).routes() {
		if r.in != nil {
			bodies = append(bodies, r.in)
		}
	}
	for _, seed := range []string{
		`{}`, ` {"text": "é\ud83d\ude00", "requestId": "a"} `, `{"text": 7}`, `{"text": "a"} {}`, `{"text": "a"}]`, "{\"text\": \"\xff\"}", `null`, `[]`, `{"name":`,
		`{"repeat": {"kind": "daily"}, "schema": [[{}]]}`, `{"content": {"n": 1e999}}`, `{"at": "soon"}`, `{"text": "[\"[\\", "a": [[]]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if json.Valid(body) {
			depth, deepest := 0, 0
			tokens := json.NewDecoder(bytes.NewReader(body))
			tokens.UseNumber()
			for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
				if bracket, ok := token.(json.Delim); ok {
					depth += map[json.Delim]int{'{': 1, '[': 1, '}': -1, ']': -1}[bracket]
					deepest = max(deepest, depth)
				}
			}
			if got := nesting(body); got != deepest {
				t.Fatalf("it is nested %d deep, not %d", deepest, got)
			}
		}
		for _, kind := range bodies {
			got, want := reflect.New(kind).Interface(), reflect.New(kind).Interface()
			if err := decodeObject(body, got); err != nil {
				if p, ok := errors.AsType[*problem.Problem](err); !ok || p.Kind != problem.Invalid {
					t.Fatalf("as %v, it gave %v", kind, err)
				}
			} else if json.Unmarshal(body, new(map[string]json.RawMessage)) != nil || json.Unmarshal(body, want) != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("it was read as %#v", got)
			}
		}
	})
}
