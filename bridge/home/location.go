package home

import (
	"log/slog"
	"math"
	"slices"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/store"
)

// HomeLocationRule says whether the model gets exact coordinates.
type HomeLocationRule struct {
	Exact bool `json:"exact"`
}

// SetExactLocation switches between exact coordinates and coordinates rounded to 0.1°.
func (s *Service) SetExactLocation(isExact bool) error {
	return s.editRules(func(r *HomeRules) error {
		r.ExactLocation = isExact
		return nil
	})
}

// RoundCoordinates rounds the coordinates in JSON from the home, such as an event's data, unless
// the rules stored in db allow exact ones. It needs no Service, since tasks run without the home tools too.
func RoundCoordinates(db *store.DB, json []byte) []byte {
	var filter coordinateFilter
	err := db.View(func(tx store.Tx) error {
		rules, _, err := savedRules.Get(tx, subject)
		filter.isDisabled = err == nil && rules.ExactLocation
		return err
	})
	if err != nil {
		slog.Warn("could not read the home rules, so coordinates are rounded", "cause", err)
	}
	document := gjson.ParseBytes(json)
	return []byte(filter.withCoordinatesOf(document).roundDocument(document).Raw)
}

// locatedDomains are the domains whose latitude and longitude attributes locate the household.
var locatedDomains = []string{"zone", "person", "device_tracker"}

// roundEntityCoordinates builds v.coordinates, and rounds the state and the name of each entity, so that no filter sees an exact value.
func (v *view) roundEntityCoordinates() {
	v.coordinates = coordinateFilter{isDisabled: v.rules.ExactLocation, entityIDs: map[string]bool{}}
	if v.coordinates.isDisabled {
		return
	}
	addKnownValue := func(text string) {
		if value, isNumber := parseNumber(text); isNumber {
			v.coordinates.knownValues = append(v.coordinates.knownValues, math.Abs(value))
		}
	}
	addKnownValue(v.config.Get("latitude").String())
	addKnownValue(v.config.Get("longitude").String())
	for _, e := range v.entities {
		if slices.Contains(locatedDomains, e.domain()) {
			addKnownValue(e.Attributes.Get("latitude").String())
			addKnownValue(e.Attributes.Get("longitude").String())
		} else if v.coordinates.isCoordinateEntity(e.ID) {
			addKnownValue(e.State)
		}
	}
	for _, e := range v.visible {
		e.Name = v.coordinates.roundText(e.Name)
		state := v.coordinates.roundState(e.ID, e.State)
		if _, isNumber := parseNumber(state); isNumber && state != e.State && (e.Unit == "" || e.Unit == "°") {
			v.coordinates.entityIDs[e.ID] = true
		}
		e.State = state
	}
}

var (
	// coordinateAttributeCall matches state_attr(…, 'latitude').
	coordinateAttributeCall = pattern(`\bstate_attr\((?:[^()]|\([^()]*\))*,\s*["'](?:latitude|longitude)["']\s*\)`)
	// coordinateOperand matches ….attributes.latitude before an arithmetic operator. Elsewhere it may be undefined, which round rejects.
	coordinateOperand = pattern(`(\.attributes(?:\.(?:latitude|longitude)|\[["'](?:latitude|longitude)["']\]))(\s*[-+*/]+\s*[\w(])`)
)

// roundTemplateInputs rewrites template so that its arithmetic starts from rounded coordinates.
func (f coordinateFilter) roundTemplateInputs(template string) string {
	if f.isDisabled {
		return template
	}
	return templateBlock().ReplaceAllStringFunc(template, func(block string) string {
		block = coordinateAttributeCall().ReplaceAllString(block, "($0 | round(1, default=none))")
		return coordinateOperand().ReplaceAllString(block, "$1 | round(1)$2")
	})
}
