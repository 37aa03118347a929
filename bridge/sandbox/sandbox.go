// Package sandbox confines what the model runs, and proves that it does.
//
// Codex builds each command's bubblewrap sandbox itself; package shim tightens it.
// The launcher builds one for the bridge's own workers. Prove runs a probe in
// both against live canaries. The probe and its like are this same binary
// under other names, so every main that uses the package calls Dispatch first.
package sandbox

import (
	"path/filepath"
	"sync"

	"codexbridge/bridge/sandbox/shim"
)

// The names under which the binary does a job of this package.
const (
	probeName  = "sandbox-probe"
	reachName  = "sandbox-reach"
	outletName = "sandbox-outlet"
)

// self is the running binary, even after its file has been replaced.
const self = "/proc/self/exe"

// exclusive is held by a proof and by Install, since all use the same paths.
var exclusive sync.Mutex

// Sandbox describes how commands are confined on this machine.
type Sandbox struct {
	// ShimDir is all of Codex's PATH and the start of every command's.
	ShimDir string
	// User owns Codex, its commands and the workspaces.
	User User
	// NeedAppArmor makes the enforcing profile a part of the proof.
	NeedAppArmor bool
}

// Path is the PATH of confined commands.
func (s *Sandbox) Path() string { return s.ShimDir + ":/usr/local/bin:/usr/bin:/bin" }

// Bubblewrap leads to the program itself, past the shim.
func (s *Sandbox) Bubblewrap() string { return filepath.Join(s.ShimDir, shim.RealName) }
