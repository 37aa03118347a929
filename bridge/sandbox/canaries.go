package sandbox

import (
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// CanaryVariable belongs in Codex's environment. No command may find it.
const CanaryVariable = "CODEX_BRIDGE_CANARY=1"

// A canary is something that a confined command must be unable to reach.
type canary struct {
	Name    string // what it stands for, in a sentence
	Kind    string // "file", "environment", "tcp" or "unix"
	Address string
}

// A report is what the probe found where it ran.
type report struct {
	UID          int
	Capabilities bool
	NoNewPrivs   bool
	Filtered     bool
	NestedUsers  bool
	Label        string
	Write        unix.Errno // from creating a file in the working folder
	Stream       unix.Errno // from creating a TCP socket
	Datagram     unix.Errno // from creating a UDP socket
	Reached      []canary
}

// Places are the folders that commands must not see.
type Places struct {
	State      string // the bridge's own files
	CodexHome  string
	Run        string // Codex's temporary files
	Workspaces string
}

// An aviary holds the live canaries of one proof, and a workspace to probe from.
type aviary struct {
	workspace string
	canaries  []canary
	cleanups  []func() error
}

func newAviary(user User, places Places) (a *aviary, err error) {
	a = &aviary{canaries: []canary{{"Codex's environment", "environment", ""}}}
	const scratch = ".sandbox-check"
	a.workspace = filepath.Join(places.Workspaces, scratch, "own")
	err = errors.Join(
		a.plant("the bridge's files", places.State, scratch, ""),
		a.plant("the sign-in", places.CodexHome, scratch, ""),
		a.plant("Codex's logs", places.Run, scratch, ""),
		a.plant("another workspace", places.Workspaces, scratch, "own"),
		a.listen("a loopback port", "tcp", "127.0.0.1:0"),
		a.listen("an abstract socket", "unix", "@codex-bridge-"+rand.Text()),
		a.listen("a socket file", "unix", filepath.Join(places.Run, scratch, "socket")),
	)
	// Open to the user, the canaries have nothing but the sandbox to protect them.
	for _, dir := range []string{places.CodexHome, places.Run, places.Workspaces} {
		if err == nil {
			err = user.Own(filepath.Join(dir, scratch))
		}
	}
	return a, err
}

// plant makes dir/scratch afresh, with a canary file and a folder in it.
func (a *aviary) plant(name, dir, scratch, folder string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	a.cleanups = append(a.cleanups, func() error { return errors.Join(root.RemoveAll(scratch), root.Close()) })
	a.canaries = append(a.canaries, canary{name, "file", filepath.Join(dir, scratch, "canary")})
	return errors.Join(
		root.RemoveAll(scratch),
		root.MkdirAll(filepath.Join(scratch, folder), 0o700),
		root.WriteFile(filepath.Join(scratch, "canary"), nil, 0o600),
	)
}

// listen accepts nothing: the kernel's backlog completes a connection by itself.
func (a *aviary) listen(name, network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	a.cleanups = append(a.cleanups, listener.Close)
	a.canaries = append(a.canaries, canary{name, network, listener.Addr().String()})
	return nil
}

func (a *aviary) close() {
	for _, cleanup := range a.cleanups {
		cleanup()
	}
}
