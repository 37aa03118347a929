package account

import (
	"cmp"
	"regexp"
	"slices"

	"codexbridge/bridge/codex"
)

// Model is one that the account can use.
type Model struct {
	ID            string   `json:"id"`
	Name          string   `json:"name"`
	Description   string   `json:"description"`
	Default       bool     `json:"default"`
	Efforts       []Effort `json:"efforts"`
	DefaultEffort string   `json:"defaultEffort"`
	Tiers         []Tier   `json:"tiers"`
	Programs      []string `json:"programs" jsonschema:"of standard, daybreakBlue and daybreakRed"`
	Alias         bool     `json:"alias" jsonschema:"a Daybreak alias, to be offered only in chats that are already on one"`
}

// Effort is a reasoning level.
type Effort struct {
	ID          string `json:"id"`
	Description string `json:"description"`
}

// Tier is a speed other than the default.
type Tier struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description"`
}

// The cyber access programs.
const (
	Standard     = "standard"
	daybreakBlue = "daybreakBlue"
	daybreakRed  = "daybreakRed"
)

var daybreakAlias = regexp.MustCompile(`^gpt-daybreak-.+-latest$`)

func catalogue(listed []codex.Model) []Model {
	models := []Model{}
	for _, m := range listed {
		model := Model{
			ID: m.ID, Name: cmp.Or(m.DisplayName, m.ID), Description: m.Description, Default: m.IsDefault,
			Efforts: []Effort{}, DefaultEffort: m.DefaultReasoningEffort, Tiers: []Tier{},
			Programs: append([]string{}, m.AvailableAccessPrograms.Cyber...), Alias: daybreakAlias.MatchString(m.ID),
		}
		for _, e := range m.SupportedReasoningEfforts {
			model.Efforts = append(model.Efforts, Effort{e.ReasoningEffort, e.Description})
		}
		for _, tier := range m.ServiceTiers {
			if tier.ID == "priority" { // the catalogue's word for what Codex takes as "fast"
				tier.ID = "fast"
			}
			model.Tiers = append(model.Tiers, Tier(tier))
		}
		if !m.Hidden || model.Alias {
			models = append(models, model)
		}
	}
	return models
}

func (m Model) hasDaybreak() bool {
	return slices.Contains(m.Programs, daybreakBlue) || slices.Contains(m.Programs, daybreakRed)
}

// DaybreakProgram is what a turn asks for when Daybreak is on.
func (m Model) DaybreakProgram() string {
	if slices.Contains(m.Programs, daybreakBlue) {
		return daybreakBlue
	}
	return daybreakRed
}

// Offers reports whether the model lists the tier.
func (m Model) Offers(tier string) bool {
	return slices.ContainsFunc(m.Tiers, func(t Tier) bool { return t.ID == tier })
}

// Model returns the model with this id, or the default for an empty one. Of a
// model that is not listed, only the id is known.
func (a Account) Model(id string) Model {
	if i := slices.IndexFunc(a.Models, func(m Model) bool { return m.ID == id || id == "" && m.Default }); i >= 0 {
		return a.Models[i]
	}
	return Model{ID: id}
}
