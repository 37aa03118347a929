package home

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Configurations and attributes have no fixed shape, and the order of their
// keys matters to a reader, so they stay JSON text throughout.

func isNested(value gjson.Result) bool { return value.IsObject() || value.IsArray() }

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }

// walk visits a value and all within it. The items of a list come with the list's key.
func walk(value gjson.Result, key string, visit func(key string, value gjson.Result)) {
	visit(key, value)
	if isNested(value) {
		for inner, item := range value.All() {
			walk(item, keyOf(inner, key), visit)
		}
	}
}

func keyOf(key gjson.Result, ofList string) string {
	if key.Type == gjson.String {
		return key.Str
	}
	return ofList
}

// rewrite is walk that can replace a value with other JSON, or with none, which drops it.
func rewrite(value gjson.Result, key string, edit func(key string, value gjson.Result) (json string, replace bool)) gjson.Result {
	if other, replace := edit(key, value); replace {
		return gjson.Parse(other)
	}
	return gjson.Parse(rebuild(value, func(inner, item gjson.Result) string { return rewrite(item, keyOf(inner, key), edit).Raw }))
}

// rebuild returns an object or list with what each gives for its items, less the empty ones.
func rebuild(value gjson.Result, each func(key, item gjson.Result) string) string {
	if !isNested(value) {
		return value.Raw
	}
	var items []string
	for key, item := range value.All() {
		if text := each(key, item); text != "" && value.IsObject() {
			items = append(items, key.Raw+":"+text)
		} else if text != "" {
			items = append(items, text)
		}
	}
	if value.IsObject() {
		return "{" + strings.Join(items, ",") + "}"
	}
	return "[" + strings.Join(items, ",") + "]"
}

// without returns an object less some of its keys.
func without(object gjson.Result, keys ...string) gjson.Result {
	return gjson.Parse(rebuild(object, func(key, item gjson.Result) string {
		if slices.Contains(keys, key.Str) {
			return ""
		}
		return item.Raw
	}))
}

// canonical is the same for two documents that differ only in spelling or the order of keys.
func canonical(document gjson.Result) string {
	text, _ := json.Marshal(document.Value()) // it came from JSON
	return string(text)
}

func same(a, b string) bool { return canonical(gjson.Parse(a)) == canonical(gjson.Parse(b)) }
