package home

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// hiddenMark stands where something hidden was named.
const hiddenMark = "[hidden]"

// A veil is what the rules hide, worked out for one view.
type veil struct {
	hiddenIDs     map[string]bool // of entities, and the registry's ids of entities and devices
	hiddenAreas   map[string]bool
	hiddenDomains map[string]bool
	hiddenNames   []string // longest first
}

// holdsSecret matches the ids of entities whose state is a secret.
var holdsSecret = pattern(`[._](password|passcode|pin|` + codeWords + `|token|secret|api_key)(_\d+)?$`)

// hide marks the hidden entities. Those whose state is a secret are among them.
func (v *view) hide() {
	v.veil = veil{hiddenIDs: map[string]bool{}, hiddenAreas: map[string]bool{}, hiddenDomains: map[string]bool{}}
	for _, thing := range v.rules.Hidden {
		switch thing.Kind {
		case Area:
			v.hiddenAreas[thing.ID] = true
			v.hiddenNames = append(v.hiddenNames, v.areas[thing.ID].Name)
		case Domain:
			v.hiddenDomains[thing.ID] = true
		case Entity:
			v.hiddenIDs[thing.ID], v.hiddenIDs[thing.Key] = true, true
		}
	}
	delete(v.hiddenIDs, "")
	for _, e := range v.entities {
		e.Hidden = e.Hidden || v.hiddenIDs[e.ID] || v.hiddenIDs[e.Key] || v.hiddenAreas[e.Area] || v.hiddenDomains[e.domain()] || e.isSecret()
	}
	// A switch and what it is shown as are one thing.
	for _, e := range v.entities {
		if twin := v.entities[e.Wraps]; twin != nil && (twin.Hidden || e.Hidden) {
			twin.Hidden, e.Hidden = true, true
		}
	}
	shown := map[string]bool{} // by device
	for _, e := range v.entities {
		shown[e.Device] = shown[e.Device] || !e.Hidden && e.present()
		if e.Hidden {
			v.hiddenIDs[e.ID], v.hiddenIDs[e.Key], v.hiddenIDs[e.Device] = true, true, true
			v.hiddenNames = append(v.hiddenNames, e.Name)
		}
	}
	for id, d := range v.devices {
		if shown[id] {
			delete(v.hiddenIDs, id)
		} else if v.hiddenIDs[id] || v.hiddenAreas[v.areaOfDevice(id)] {
			v.hiddenIDs[id] = true
			v.hiddenNames = append(v.hiddenNames, d.Name)
		}
	}
	delete(v.hiddenIDs, "")
	v.hiddenNames = slices.DeleteFunc(v.hiddenNames, func(name string) bool { return len(name) < 3 })
	slices.SortFunc(v.hiddenNames, func(a, b string) int { return len(b) - len(a) })
}

func (e *entity) isSecret() bool {
	domain := e.domain()
	return (domain == "input_text" || domain == "text" || domain == "sensor" && e.Unit == "") && holdsSecret().MatchString(e.ID)
}

// hides also knows of entities that are gone, and have left a history.
func (v *view) hides(id string) bool {
	id = strings.ToLower(id)
	return v.hiddenIDs[id] || v.hiddenDomains[domainOf(id)]
}

func (v *view) hidesNothing() bool {
	return len(v.hiddenIDs)+len(v.hiddenAreas)+len(v.hiddenDomains) == 0
}

// reference matches what may hold an entity's id, as states.light.porch.state does, or be an id in the registry.
var reference = pattern(`\w+(\.\w+)+|\b[0-9a-f]{32}\b`)

// maskIDs replaces the ids of hidden things.
func (v *view) maskIDs(text string) string {
	if v.hidesNothing() {
		return text
	}
	return reference().ReplaceAllStringFunc(text, func(match string) string {
		parts := strings.Split(strings.ToLower(match), ".")
		hidden := v.hiddenIDs[match]
		for i := range len(parts) - 1 {
			// In trigger.event.data, "event" is no domain.
			leads := i == 0 || parts[i-1] == "states"
			hidden = hidden || v.hiddenIDs[parts[i]+"."+parts[i+1]] || leads && v.hiddenDomains[parts[i]]
		}
		if hidden {
			return hiddenMark
		}
		return match
	})
}

// mask replaces the ids of hidden things, and those of their names that nothing visible bears too.
func (v *view) mask(text string) string {
	text = v.maskIDs(text)
	for _, name := range v.hiddenNames {
		if strings.Contains(text, name) && !v.showsName(name) {
			text = replaceWord(text, name, hiddenMark)
		}
	}
	return text
}

func (v *view) showsName(name string) bool {
	for id, a := range v.areas {
		if !v.hiddenAreas[id] && strings.Contains(a.Name, name) {
			return true
		}
	}
	return slices.ContainsFunc(v.visible, func(e *entity) bool { return hasWord(e.Name, name) })
}

// conceal makes text fit for the model and the transcript.
func (v *view) conceal(text string) string { return v.coordinates.roundText(v.mask(redact(text))) }

// namesHiddenArea reports whether a string is a hidden area's id, where an area is meant.
func (v *view) namesHiddenArea(key string, value gjson.Result) bool {
	return v.hiddenAreas[value.Str] && strings.Contains(key, "area")
}

// mentions reports whether a document names something hidden, by what mask takes out.
func (v *view) mentions(document gjson.Result, mask func(string) string) (found bool) {
	walk(document, "", func(key string, value gjson.Result) {
		found = found || mask(key) != key || mask(value.Str) != value.Str || v.namesHiddenArea(key, value)
	})
	return found
}

// withoutHidden leaves out of attributes or a response whatever tells of a hidden entity.
// Masking the id would not do: its state may stand beside it.
func (v *view) withoutHidden(document gjson.Result) gjson.Result {
	return rewrite(document, "", func(key string, value gjson.Result) (string, bool) {
		about := v.maskIDs(key) != key || v.hides(value.Str) && reference().MatchString(value.Str) || v.namesHiddenArea(key, value)
		if value.IsObject() && value.Raw != document.Raw {
			for _, item := range value.All() {
				about = about || v.hiddenIDs[item.Str]
			}
		}
		return "", about
	})
}

func hasWord(text, word string) bool { return replaceWord(text, word, "") != text }

// replaceWord replaces word where it is not part of a longer one.
func replaceWord(text, word, with string) string {
	if !strings.Contains(text, word) {
		return text
	}
	// Scripts without case, such as Chinese, also do without spaces.
	joins := func(r rune, _ int) bool {
		return r == '_' || unicode.In(r, unicode.Upper, unicode.Lower, unicode.Digit)
	}
	parts := strings.Split(text, word)
	var out strings.Builder
	for i, part := range parts {
		if i > 0 && (joins(utf8.DecodeLastRuneInString(parts[i-1])) || joins(utf8.DecodeRuneInString(part))) {
			out.WriteString(word)
		} else if i > 0 {
			out.WriteString(with)
		}
		out.WriteString(part)
	}
	return out.String()
}
