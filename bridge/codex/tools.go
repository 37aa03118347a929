package codex

import "strings"

// Tools tell a thread where the bridge serves its MCP servers. The zero value means none.
type Tools struct {
	URL, Token string
	Servers    string // their names, joined by spaces
	Edition    string // differs when their tools do, since Codex lists those only when it loads a thread
}

// toolTimeout outlasts any turn: a call may wait for a person.
const toolTimeout = 5 * 60 * 60

func (t Tools) config() table {
	servers := table{}
	for name := range strings.FieldsSeq(t.Servers) {
		servers[name] = table{
			"url": t.URL + "/" + name, "http_headers": table{"Authorization": "Bearer " + t.Token},
			"default_tools_approval_mode": "approve", // the bridge asks, not Codex
			"tool_timeout_sec":            toolTimeout,
			"required":                    true, // or a turn could begin before they are listed
		}
	}
	return servers
}
