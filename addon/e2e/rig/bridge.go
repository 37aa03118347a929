package rig

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"codexbridge/bridge/codex/codextest"
)

// Bridge is a data folder, a cloud, and the server that is started on them.
type Bridge struct {
	Programs
	Data  string
	Cloud *codextest.Cloud
	Flags []string // added to `serve`
	Env   []string // added to the server's environment

	// Start sets these anew.
	Server  *Command
	*Client // a browser that has paired

	t T
}

// New prepares a bridge and starts its cloud, but not the server.
func New(t T, programs Programs, flags ...string) *Bridge {
	t.Helper()
	dir := TempDir(t)
	cloud, err := codextest.Start(dir)
	Check(t, err)
	t.Cleanup(func() { cloud.Close() })
	return &Bridge{Programs: programs, Data: filepath.Join(dir, "data"), Cloud: cloud, Flags: flags, t: t}
}

// Serve runs `serve` and returns at once. Most callers want Start.
func (b *Bridge) Serve() *Command {
	b.t.Helper()
	// Codex's user may pass through this folder, which spares it two more helpers.
	if shim := b.Path("shim"); b.plain != "" && os.Mkdir(b.Data, 0o711) == nil {
		Check(b.t, errors.Join(os.Mkdir(shim, 0o755), os.Link(b.plain, shim+"/bwrap")))
	}
	server := Spawn(b.t, b.Env, nil, append([]string{
		b.Bridge, "serve", "--data", b.Data, "--listen", "127.0.0.1:0",
		"--codex", b.Codex, "--cloud-url", b.Cloud.URL, "--cloud-ca", b.Cloud.CAFile,
	}, b.Flags...)...)
	b.t.Cleanup(func() { // a clean stop also removes what the server keeps outside Data
		server.Signal(syscall.SIGTERM)
		server.Wait()
	})
	return server
}

// Start runs the server and pairs with it. The sandbox may still be unproved.
func (b *Bridge) Start() *Bridge {
	b.t.Helper()
	b.Server = b.Serve()
	b.Server.AwaitOutput("#pair=")
	b.Client = Pair(b.t, b.Server.Stdout.String())
	return b
}

// SignIn completes a device login as the cloud's current account.
func (b *Bridge) SignIn() *Bridge {
	b.t.Helper()
	b.CLI("login").Result()
	return b
}

// Stop ends the server cleanly.
func (b *Bridge) Stop() {
	b.t.Helper()
	b.Server.Signal(syscall.SIGTERM)
	b.Server.Result()
}

// Kill ends the server, and only the server, with SIGKILL.
func (b *Bridge) Kill() {
	b.t.Helper()
	b.Server.Signal(syscall.SIGKILL)
	b.Server.Wait()
}

// CLI starts a client command, which finds the server through CODEX_BRIDGE_DATA.
func (b *Bridge) CLI(args ...string) *Command {
	b.t.Helper()
	return Spawn(b.t, []string{"CODEX_BRIDGE_DATA=" + b.Data}, nil, append([]string{cmp.Or(b.plain, b.Bridge)}, args...)...)
}

// Path joins elem to the data folder.
func (b *Bridge) Path(elem ...string) string { return filepath.Join(b.Data, filepath.Join(elem...)) }

// Processes lists everything that runs under the server.
func (b *Bridge) Processes() []Process { return Descendants(b.Server.PID()) }

// AwaitProcess waits for a process under the server for which Is(program, args...) holds.
func (b *Bridge) AwaitProcess(program string, args ...string) (found Process) {
	b.t.Helper()
	Eventually(b.t, "a process named "+program, func() bool {
		all := b.Processes()
		i := slices.IndexFunc(all, func(p Process) bool { return p.Is(program, args...) })
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	return found
}

var link = regexp.MustCompile(`(https?://\S+)/#pair=([\w-]+)`)

// ParseLink finds a pairing link in what the bridge printed.
func ParseLink(t T, printed string) (url, code string) {
	t.Helper()
	match := link.FindStringSubmatch(printed)
	if match == nil {
		t.Fatalf("no pairing link in %q", printed)
	}
	return match[1], match[2]
}
