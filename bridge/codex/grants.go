package codex

import (
	"crypto/sha256"
	"fmt"

	"codexbridge/bridge/sandbox"
)

// profile names the permission profile for the terms. One with grants is named
// by its content, so a thread never finds that its profile has come to mean more.
func (t Terms) profile() string {
	if t.Grants == (sandbox.Grants{}) {
		return t.Profile
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", t.Grants))
	return fmt.Sprintf("%s-%x", t.Profile, sum[:12])
}

// define has the next config.toml hold the terms' profile.
func (h *Host) define(t Terms) {
	if t.profile() == t.Profile {
		return
	}
	files, edits := table{}, t.Profile == ProfileEdit
	for _, path := range t.Grants.Readable() {
		files[path] = "read"
	}
	if edits && t.Grants.LockGit {
		files[":workspace_roots"] = table{".": "write", ".git": "read"}
	}
	h.configuring.Lock()
	defer h.configuring.Unlock()
	if h.profiles == nil {
		h.profiles = table{}
	}
	// With the network, a turn that only observes could still act.
	h.profiles[t.profile()] = table{"extends": t.Profile, "filesystem": files, "network": table{"enabled": edits && t.Grants.Network}}
}

// Installation returns the folder or file of the Codex that the host runs, if it runs one.
func (h *Host) Installation() string {
	if h.options.Binary == "" {
		return ""
	}
	return installation(h.options.Binary)
}
