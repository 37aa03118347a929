package transcript

import (
	"slices"
	"strings"
)

// Trust is what decides, beside a tool's own setting, whether a chat's call asks.
type Trust struct {
	HomeRead bool `json:"homeRead,omitempty"` // the model has been told of the home; a fork inherits this
	// HomeInherited means that HomeRead was set because of the workspace's home mark.
	HomeInherited bool   `json:"homeInherited,omitempty"`
	Granted       string `json:"granted,omitempty"` // the tools allowed for this chat, one to a line
}

// DescribeHomeMark returns the reason for HomeRead, as a clause for the user.
func (t Trust) DescribeHomeMark() string {
	if t.HomeInherited {
		return "This chat has had access to files that may hold data from your home"
	}
	return "This chat has read your home"
}

// Grants reports whether a person has allowed the tool for this chat.
func (t Trust) Grants(tool string) bool { return slices.Contains(strings.Split(t.Granted, "\n"), tool) }

// ListGrants returns the grants that start with prefix, without it.
func (t Trust) ListGrants(prefix string) []string {
	var grants []string
	for line := range strings.SplitSeq(t.Granted, "\n") {
		if grant, found := strings.CutPrefix(line, prefix); found {
			grants = append(grants, grant)
		}
	}
	return grants
}

// Grant allows the tool for this chat.
func (t *Trust) Grant(tool string) { t.Granted += tool + "\n" }
