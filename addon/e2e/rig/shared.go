package rig

import (
	"net"
	"path/filepath"

	"codexbridge/bridge/codex/codextest"
)

// Shared is an app-server that a desktop's user has started, for any client to join.
type Shared struct {
	URL     string   // ws://127.0.0.1:PORT
	Home    string   // its Codex home
	Env     []string // with which Codex uses that home
	Process *Command

	t     T
	codex string
}

// StartShared starts the real Codex, signed in to the cloud.
func StartShared(t T, codex string, cloud *codextest.Cloud) *Shared {
	t.Helper()
	s := PrepareShared(t, codex, cloud)
	s.Start()
	return s
}

// PrepareShared makes its home, and starts nothing.
func PrepareShared(t T, codex string, cloud *codextest.Cloud) *Shared {
	t.Helper()
	s := &Shared{URL: "ws://" + FreeAddress(t), Home: filepath.Join(TempDir(t), "codex"), t: t, codex: codex}
	var err error
	s.Env, err = cloud.Furnish(s.Home)
	Check(t, err)
	return s
}

// Start runs the server, always at the same address.
func (s *Shared) Start(flags ...string) {
	s.t.Helper()
	s.Process = Spawn(s.t, s.Env, nil, append([]string{s.codex, "app-server", "--listen", s.URL}, flags...)...)
	AwaitListener(s.t, s.URL[len("ws://"):])
}

// FreeAddress returns a loopback address for a program that cannot pick its own port.
func FreeAddress(t T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// AwaitListener waits until the address takes connections.
func AwaitListener(t T, address string) {
	t.Helper()
	Eventually(t, "a listener at "+address, func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
}
