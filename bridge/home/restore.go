package home

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var errSecretMoved = errors.New("[redacted] stands for a secret, which can only stay where it is: keep the whole trigger, condition or step " +
	"that holds it exactly as get_config gave it, or remove that step. To change it, the user can use Home Assistant's editor")

// restoreSecrets returns edited with the secrets of original in the place of their marks. A secret
// comes back only within an unchanged part, so it cannot be moved to where it would be read or sent.
func restoreSecrets(edited, original gjson.Result) (gjson.Result, error) {
	redacted, _ := numberSecrets(original)
	parts := map[string]string{}
	collectParts(redacted, original, "", parts)
	restored := gjson.Parse(restoreParts(edited, "", parts))
	if strings.Contains(strings.ToLower(restored.Raw), redactedMark) {
		return gjson.Result{}, errSecretMoved
	}
	return restored, nil
}

// isPart reports whether what lies at a place, such as /actions/*/then/*, stands by itself:
// a step in a list, or near the top, a variable or a scene's entity.
func isPart(place string, value gjson.Result) bool {
	if strings.Contains(place, "/*") {
		return strings.HasSuffix(place, "/*") && value.IsObject() && !strings.Contains(place, "/data")
	}
	depth := strings.Count(place, "/")
	return depth == 1 || depth > 1 && (strings.HasPrefix(place, "/entities/") && depth == 2 || strings.HasPrefix(place, "/variables/") && depth == 2 ||
		strings.HasPrefix(place, "/use_blueprint/") && depth == 3)
}

// placeOf leaves out a list's index, so that steps may be reordered, and takes a section's older name for its newer.
func placeOf(parent string, key gjson.Result) string {
	switch {
	case key.Type != gjson.String:
		return parent + "/*"
	case parent == "" && slices.Contains(sections, key.Str+"s"):
		return "/" + key.Str + "s"
	}
	return parent + "/" + strings.ReplaceAll(key.Str, "/", "//")
}

func collectParts(redacted, original gjson.Result, place string, parts map[string]string) {
	if !strings.Contains(redacted.Raw, redactedMark) {
		return
	}
	if isPart(place, redacted) {
		parts[place+canonical(redacted)] = original.Raw
	}
	if isNested(redacted) {
		originals, i := slices.Collect(original.Values()), 0
		for key, value := range redacted.All() {
			collectParts(value, originals[i], placeOf(place, key), parts)
			i++
		}
	}
}

func restoreParts(edited gjson.Result, place string, parts map[string]string) string {
	if !strings.Contains(edited.Raw, redactedMark) {
		return edited.Raw
	}
	if original, kept := parts[place+canonical(edited)]; kept {
		return original
	}
	return rebuild(edited, func(key, value gjson.Result) string { return restoreParts(value, placeOf(place, key), parts) })
}
