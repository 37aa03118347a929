package api

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"codexbridge/bridge/problem"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

func TestDescriptionIsCurrent(t *testing.T) {
	const path = "../../docs/openapi.json"
	want, err := json.MarshalIndent(describe(t), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	want = append(want, '\n')
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(got), string(want)); diff != "" {
		t.Errorf("docs/openapi.json is stale; run `go test ./bridge/api -update`:\n%s", diff)
	}
}

type object = map[string]any

var pathParameter = regexp.MustCompile(`:(\w+)`)

func describe(t *testing.T) object {
	c := components{t, map[string]*jsonschema.Schema{}, map[string]reflect.Type{}}
	content := func(body reflect.Type) object { return object{"application/json": object{"schema": c.schema(body)}} }
	c.schema(reflect.TypeFor[Event]())
	c.schema(reflect.TypeFor[Watch]())

	paths := map[string]object{}
	for _, r := range new(Server).routes() {
		responses := object{"default": object{"description": "A problem", "content": content(reflect.TypeFor[problem.Problem]())}}
		operation := object{"summary": r.summary, "responses": responses}
		switch {
		case r.out != nil:
			responses["200"] = object{"description": "OK", "content": content(r.out)}
		case r.media != "":
			responses["200"] = object{"description": "OK", "content": object{r.media: object{}}}
		default:
			responses["2XX"] = object{"description": "Done"}
		}
		if r.in != nil {
			operation["requestBody"] = object{"required": true, "content": content(r.in)}
		}
		if r.audience != paired {
			operation["description"] = map[audience]string{anyone: "Needs no pairing.", socketOnly: "On the control socket only."}[r.audience]
		}
		var parameters []object
		for _, match := range pathParameter.FindAllStringSubmatch(r.path, -1) {
			parameters = append(parameters, object{"name": match[1], "in": "path", "required": true, "schema": object{"type": "string"}})
		}
		for _, name := range strings.FieldsFunc(r.query, func(r rune) bool { return r == '&' }) {
			parameters = append(parameters, object{"name": name, "in": "query", "schema": object{"type": "string"}})
		}
		if parameters != nil {
			operation["parameters"] = parameters
		}
		path := pathParameter.ReplaceAllString(r.path, "{$1}")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(r.method)] = operation
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "Codex Bridge", "version": "1"},
		"paths":      paths,
		"components": object{"schemas": c.schemas},
	}
}

// components names each struct and enumeration, which jsonschema.For would inline.
type components struct {
	t       *testing.T
	schemas map[string]*jsonschema.Schema
	owners  map[string]reflect.Type
}

func (c components) schema(t reflect.Type) *jsonschema.Schema {
	values, enumerated := t.MethodByName("Values")
	switch {
	case t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.RawMessage]():
		return &jsonschema.Schema{}
	case t.Kind() == reflect.Pointer:
		return c.schema(t.Elem())
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: c.schema(t.Elem())}
	case t.Kind() != reflect.Struct && !enumerated:
		return c.infer(t)
	}
	if owner, seen := c.owners[t.Name()]; seen && owner != t {
		c.t.Fatalf("%v and %v would share a name", owner, t)
	} else if !seen {
		schema := c.infer(t)
		c.owners[t.Name()], c.schemas[t.Name()] = t, schema
		if enumerated {
			for _, value := range values.Func.Call([]reflect.Value{reflect.Zero(t)})[0].Seq2() {
				schema.Enum = append(schema.Enum, value.String())
			}
		} else {
			c.nameFields(t, schema)
		}
	}
	return &jsonschema.Schema{Ref: "#/components/schemas/" + t.Name()}
}

func (c components) nameFields(t reflect.Type, schema *jsonschema.Schema) {
	schema.AdditionalProperties = nil // later versions may add fields
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if inlined := schema.Properties[name]; inlined != nil {
			schema.Properties[name] = c.schema(field.Type)
			schema.Properties[name].Description = inlined.Description
		}
	}
}

func (c components) infer(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{})
	if err != nil {
		c.t.Fatal(err)
	}
	return schema
}
