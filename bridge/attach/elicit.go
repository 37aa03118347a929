package attach

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/retell"
)

// computerUse is the server of Codex's Computer Use. Any server can write the
// same _meta, so only this name, which Codex itself fills in, makes a card about an app.
const computerUse = "cua_repl"

// genuine reports whether that name is Codex's own in dir. Its Computer Use comes from
// a plugin; a server that a config.toml runs under the name could be any program.
func (l *link) genuine(dir string) bool {
	config, err := l.session.Configuration(l.ctx, dir)
	server := gjson.GetBytes(config, "mcp_servers."+computerUse)
	return err == nil && (!server.Exists() || server.Get("enabled").Type == gjson.False)
}

// lasting are Codex's words for the decisions that it remembers.
var lasting = map[ask.Decision]string{ask.AcceptForChat: "session", ask.AcceptAlways: "always"}

// elicitationOf returns the card for what one of the server's MCP servers asks.
func (l *link) elicitationOf(n *codex.News, dir string) (card ask.Request) {
	switch n.Mode {
	case "url":
		card = ask.LinkOf(n.Message, n.URL)
	case "form", "openai/form", "openaiForm":
		card = ask.FormOf(n.Message, n.RequestedSchema)
	default:
		card = ask.FormOf(n.Message, nil).Refused("It is of a kind that must be answered on the computer.")
	}
	card.Server = n.ServerName
	meta := gjson.ParseBytes(n.Meta)
	app := meta.Get("tool_params.app").Str
	approval := meta.Get("codex_approval_kind").Str == "mcp_tool_call" || meta.Get("persist").Exists()
	if card.Kind != ask.Form || len(card.Fields) > 0 || card.Offers != nil || !approval {
		return card
	}

	card.Kind, card.Tool, card.Reason, card.Message = ask.Tool, meta.Get("tool_name").Str, card.Message, ""
	card.Title, card.Arguments = "Use "+cmp.Or(card.Tool, "a tool"), retell.Indented(meta.Get("tool_params").Raw)
	card.Offers = []ask.Decision{ask.Accept}
	for _, decision := range []ask.Decision{ask.AcceptForChat, ask.AcceptAlways} {
		if slices.ContainsFunc(meta.Get("persist").Array(), func(word gjson.Result) bool { return word.Str == lasting[decision] }) {
			card.Offers = append(card.Offers, decision)
		}
	}
	card.Offers = append(card.Offers, ask.Decline)
	if n.ServerName == computerUse && meta.Get("connector_id").Str == "computer-use" && app != "" {
		if l.genuine(dir) {
			card.App = appOf(meta, app, l.keepIcon)
			card.Title, card.Reason, card.Arguments = "Let Computer Use see and control "+card.App.Name, app, ""
		} else {
			card.Notes = []string{"This server is set up in a config.toml, so it may not be Codex's Computer Use. It asks to see and control an app."}
			if warning := warningOf(meta); warning != "" {
				card.Reason += " " + warning
			}
		}
	}
	return card
}

func warningOf(meta gjson.Result) string {
	warning := meta.Get("subtitle").Str
	if risk := meta.Get("riskLevel").Str; risk != "" && risk != "low" {
		return strings.TrimSpace("The risk is rated as " + risk + ". " + warning)
	}
	return warning
}

func appOf(meta gjson.Result, id string, keepIcon func(url string) string) *ask.AppAccess {
	row := meta.Get(`tool_params_display.#(name=="app")`)
	app := &ask.AppAccess{Name: cmp.Or(row.Get("value").Str, id), Warning: warningOf(meta)}
	for _, holder := range []gjson.Result{meta, row} {
		for key, value := range holder.ForEach {
			if app.Icon == "" && strings.Contains(strings.ToLower(key.Str), "icon") && strings.HasPrefix(value.Str, "data:image/") {
				app.Icon = keepIcon(value.Str)
			}
		}
	}
	return app
}
