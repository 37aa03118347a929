package codex

import "encoding/json"

// The methods that only a shared server's guest acts on.
const (
	StatusChanged      = "thread/status/changed"
	NameChanged        = "thread/name/updated"
	RequestResolved    = "serverRequest/resolved"
	Elicitation        = "mcpServer/elicitation/request"
	PermissionApproval = "item/permissions/requestApproval"
)

// News is an event or a request of a shared server.
type News struct {
	Event
	Item    *Step
	Status  ThreadStatus
	Request string          `json:"-"`         // its id, if it is a request
	Settles json.RawMessage `json:"requestId"` // the request that has been resolved

	GrantRoot              string
	Permissions            json.RawMessage
	AdditionalPermissions  json.RawMessage
	NetworkApprovalContext *struct{ Host, Protocol string }

	// Of an elicitation. Meta is the MCP server's own, and so proves nothing.
	ServerName, Mode, URL string
	RequestedSchema       json.RawMessage
	Meta                  json.RawMessage `json:"_meta"`

	wire *sharedWire
}

func (n *News) reply(result table) error {
	return n.wire.WriteObject(table{"id": json.RawMessage(n.Request), "result": result})
}

// Decide answers an approval. Permissions are granted as asked, for the turn.
func (n *News) Decide(accept bool) error {
	switch {
	case n.Method == PermissionApproval && accept:
		return n.reply(table{"permissions": n.Permissions, "scope": "turn"})
	case n.Method == PermissionApproval:
		return n.reply(table{"permissions": table{}})
	case accept:
		return n.reply(table{"decision": "accept"})
	}
	return n.reply(table{"decision": "decline"})
}

// Answer answers questions, by their ids.
func (n *News) Answer(texts map[string]string) error { return n.reply(answersOf(texts)) }

// Elicited answers an elicitation. If persist is "session" or "always", Codex remembers the consent so long.
func (n *News) Elicited(accept bool, content map[string]any, persist string) error {
	if !accept {
		return n.reply(table{"action": "decline"})
	}
	result := table{"action": "accept"}
	if content != nil {
		result["content"] = content
	} else if n.Mode != "url" {
		result["content"] = table{}
	}
	if persist != "" {
		result["_meta"] = table{"persist": persist}
	}
	return n.reply(result)
}
