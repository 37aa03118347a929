package mcp

import (
	"encoding/json"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"codexbridge/bridge/store"
)

const records = store.Bucket[record]("mcp")

// A record is a saved server. Its slices, maps and pointers are replaced, never changed.
type record struct {
	Name      string `json:"name"`
	RequestID string `json:"requestId,omitempty"`
	Paused    bool   `json:"paused,omitempty"`

	// A remote server.
	URL        string        `json:"url,omitempty"`
	Pins       []netip.Addr  `json:"pins,omitempty"` // of a local one
	Credential McpCredential `json:"credential,omitzero"`
	Grant      *grant        `json:"grant,omitempty"`

	// A worker.
	Package  string `json:"package,omitempty"`
	Revision string `json:"revision,omitempty"`
	Digest   string `json:"digest,omitempty"`

	// Identity is new whenever the policies start afresh, so that no approval passes to another server of the same name.
	Identity string `json:"identity,omitempty"`

	listing
	Policies map[string]McpPolicy   `json:"policies,omitempty"` // by tool; they outlast a tool's absence from a listing
	Versions map[string]toolVersion `json:"versions,omitempty"` // by tool, for each that has ever had a policy
}

// A listing is what a server last said of itself, with no secret in it.
type listing struct {
	Instructions string       `json:"instructions,omitempty"`
	Tools        []definition `json:"tools,omitempty"`
}

type definition struct {
	Name        string          `json:"name"`
	Title       string          `json:"title,omitempty"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"readOnly,omitempty"`
	Destructive bool            `json:"destructive,omitempty"`

	UnredactedDigest string `json:"unredactedDigest,omitempty"` // set only if a secret was removed from the definition
}

// McpPolicy says whether a tool may be called.
type McpPolicy string

const (
	Allow McpPolicy = "allow"
	Ask   McpPolicy = "ask"
	Deny  McpPolicy = "deny"
)

// Values lists the policies.
func (McpPolicy) Values() []McpPolicy { return []McpPolicy{Allow, Ask, Deny} }

func (l listing) has(tool string) bool {
	return slices.ContainsFunc(l.Tools, func(d definition) bool { return d.Name == tool })
}

func (r record) policy(tool string) McpPolicy {
	if policy, chosen := r.Policies[tool]; chosen {
		return policy
	}
	return Deny
}

// address is the URL, which was checked when it was saved.
func (r record) address() *url.URL {
	address, _ := url.Parse(r.URL)
	return address
}

// origin is all of the URL that is ever shown.
func (r record) origin() string {
	if r.URL == "" {
		return ""
	}
	address := r.address()
	return address.Scheme + "://" + address.Host
}

func (r record) secrets() []string {
	all := append(pathSecrets(r.address()), r.Credential.Token, r.Credential.ClientSecret)
	for _, header := range r.Credential.Headers {
		_, afterScheme, _ := strings.Cut(header.Value, " ")
		all = append(all, header.Value, afterScheme)
	}
	if r.Grant != nil {
		all = append(all, r.Grant.Access, r.Grant.Refresh, r.Grant.ClientSecret)
	}
	all = slices.DeleteFunc(all, func(secret string) bool { return len(secret) < minSecret })
	slices.Sort(all)
	return slices.Compact(all)
}

// pathSecrets leaves out /api/mcp and its like, and the steps that are plain
// words, since those would be struck from every innocent result too.
func pathSecrets(address *url.URL) (all []string) {
	for _, path := range []string{address.Path, address.EscapedPath()} {
		if path = strings.TrimRight(path, "/"); len(path) > minSecret {
			all = append(all, path)
		}
		for step := range strings.SplitSeq(path, "/") {
			if len(step) >= 20 || strings.Trim(step, "abcdefghijklmnopqrstuvwxyz-_.") != "" {
				all = append(all, step)
			}
		}
	}
	return all
}
