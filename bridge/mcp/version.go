package mcp

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"

	"codexbridge/bridge/problem"
)

const changedNote = "The server has changed this tool's description or schema since you set its policy. Review it under MCP servers."

// A toolVersion tracks a tool's definition across listings, including those that omit the tool.
type toolVersion struct {
	Digest   string `json:"digest,omitempty"`   // of the definition last listed; empty if that is unknown
	Revision string `json:"revision,omitempty"` // random, and new at each change; empty until the first
	Changed  bool   `json:"changed,omitempty"`  // the definition has changed since the policy was last set
}

// computeDigest covers what the model is given of the tool, and the claim that it only reads.
// Saving another secret changes what is redacted, but not the digest.
func (d definition) computeDigest() string {
	if d.UnredactedDigest != "" {
		return d.UnredactedDigest
	}
	encoded, _ := json.Marshal([]any{d.Title, d.Description, d.Schema, d.ReadOnly}) // Schema came from JSON
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// withListing returns a copy of r with the listing next. Each tool whose definition differs gets a new
// revision, which ends per-chat grants, and falls from Allow to Ask. Reverting the definition restores neither.
func (r record) withListing(next listing) record {
	previousDigests := map[string]string{}
	for _, tool := range r.Tools {
		previousDigests[tool.Name] = tool.computeDigest()
	}
	versions := map[string]toolVersion{}
	maps.Copy(versions, r.Versions)
	for name := range r.Policies {
		if _, tracked := versions[name]; !tracked {
			versions[name] = toolVersion{Digest: previousDigests[name]}
		}
	}

	policies := maps.Clone(r.Policies)
	for _, tool := range next.Tools {
		digest := tool.computeDigest()
		if version, tracked := versions[tool.Name]; !tracked || version.Digest == digest {
			continue
		}
		versions[tool.Name] = toolVersion{Digest: digest, Revision: rand.Text(), Changed: true}
		if policies[tool.Name] == Allow {
			policies[tool.Name] = Ask
		}
	}
	r.listing = next
	r.Policies = policies
	r.Versions = versions
	return r
}

// needsToolReview reports whether the tool is offered with a definition that the user has not reviewed.
func (r record) needsToolReview(name string) bool {
	return r.Versions[name].Changed && r.policy(name) != Deny
}

// markReviewed returns a copy of r.Versions with Changed cleared for each tool whose policy in sets.
func (r record) markReviewed(in McpPolicies) map[string]toolVersion {
	versions := maps.Clone(r.Versions)
	for name, version := range versions {
		if _, named := in.Tools[name]; named || in.All != "" {
			version.Changed = false
			versions[name] = version
		}
	}
	return versions
}

// computeToolsVersion hashes the names and definitions of r.Tools, independent of their order.
func (r record) computeToolsVersion() string {
	digests := map[string]string{}
	for _, tool := range r.Tools {
		digests[tool.Name] = tool.computeDigest()
	}
	encoded, _ := json.Marshal(digests) // sorts the keys, and cannot fail for strings
	hash := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", hash[:16])
}

// checkToolsVersion returns a conflict if in.ToolsVersion is set and outdated, unless in only denies tools.
func (r record) checkToolsVersion(in McpPolicies) error {
	onlyDenies := in.All == "" || in.All == Deny
	for _, policy := range in.Tools {
		onlyDenies = onlyDenies && policy == Deny
	}
	if onlyDenies || in.ToolsVersion == "" || in.ToolsVersion == r.computeToolsVersion() {
		return nil
	}
	return problem.New(problem.Conflict, "tools_changed", "No policy was set: the tools of %s have changed since they were shown. Review them again.", r.Name)
}
