package codextest

import "net/http"

// Model is an entry of the catalogue.
type Model struct {
	ID          string   `json:"id"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Efforts     []string `json:"efforts"`  // the first is the default
	CodeMode    bool     `json:"codeMode"` // it reaches its tools through JavaScript, as most real ones do
	Tiers       []string `json:"tiers"`    // "priority" or "ultrafast"
	Programs    []string `json:"programs"` // "standard", "daybreak_blue" or "daybreak_red"
	Hidden      bool     `json:"hidden"`
	OldAgents   bool     `json:"oldAgents"` // it has the first version of the tools for sub-agents, as gpt-5.5 does
}

// DefaultModels is the catalogue until SetModels replaces it.
var DefaultModels = []Model{
	{ID: "demo-large", Name: "Demo Large", Description: "A scripted model for everyday work.", Efforts: []string{"low", "medium", "high"}, CodeMode: true, Tiers: []string{"priority", "ultrafast"}},
	{ID: "demo-small", Name: "Demo Small", Description: "A scripted model for quick questions.", Efforts: []string{"low", "medium"}, CodeMode: true, Tiers: []string{"priority"}},
	{ID: "demo-classic", Name: "Demo Classic", Description: "A scripted model that calls its tools directly.", Efforts: []string{"medium", "high"}},
}

// SetModels replaces the catalogue; the first is the default model. Codex
// caches the catalogue, so set it before signing in, or use PublishModels.
func (c *Cloud) SetModels(models ...Model) { c.locked(func() { c.models = models }) }

// PublishModels is SetModels for a Codex that runs: the next model response
// carries a new catalogue ETag, which makes Codex fetch the catalogue again.
func (c *Cloud) PublishModels(models ...Model) {
	c.locked(func() {
		c.models = models
		c.modelsETag = newID("etag")
	})
}

// reportModelsETag sets the header that announces a published catalogue, for one response.
func (c *Cloud) reportModelsETag(header http.Header) {
	c.locked(func() {
		if c.modelsETag != "" {
			header.Set("X-Models-Etag", c.modelsETag)
			c.modelsETag = ""
		}
	})
}

func (c *Cloud) listModels(Account) object {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := []object{}
	for i, model := range c.models {
		entries = append(entries, model.entry(i))
	}
	return object{"models": entries}
}

// entry follows what `codex debug models --bundled` prints.
func (m Model) entry(priority int) object {
	levels := []object{}
	for _, effort := range m.Efforts {
		levels = append(levels, object{"effort": effort, "description": "Reasons with " + effort + " effort"})
	}
	entry := object{
		"slug": m.ID, "display_name": m.Name, "description": m.Description, "priority": priority,
		"supported_reasoning_levels": levels, "default_reasoning_summary": "none",
		"visibility": "list", "supported_in_api": true, "support_verbosity": false,
		"shell_type": "unified_exec", "apply_patch_tool_type": "freeform", "web_search_tool_type": "text",
		"experimental_supported_tools": []string{"request_user_input_async"}, "multi_agent_version": "v2", "input_modalities": []string{"text", "image"},
		"truncation_policy": object{"mode": "tokens", "limit": 10000}, "context_window": 272000,
		"base_instructions": "Follow the script.",
	}
	if len(m.Efforts) > 0 {
		entry["default_reasoning_level"] = m.Efforts[0]
	}
	tiers := []object{}
	for _, tier := range m.Tiers {
		tiers = append(tiers, object{"id": tier, "name": map[string]string{"priority": "Fast", "ultrafast": "Ultrafast"}[tier], "description": "More speed, more usage"})
	}
	entry["service_tiers"] = tiers
	if m.Programs != nil {
		entry["available_access_programs"] = object{"cyber": m.Programs}
	}
	if m.OldAgents {
		entry["multi_agent_version"] = "v1"
	}
	if m.Hidden {
		entry["visibility"] = "hide"
	}
	if m.CodeMode {
		entry["tool_mode"], entry["use_responses_lite"], entry["supports_reasoning_effort_updates"] = "code_mode_only", true, true
	}
	return entry
}
