package homeassistant

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// AddonToken is the add-on's SUPERVISOR_TOKEN.
const AddonToken = "rig-supervisor-token-5f1c9d"

// Addon is `codex-bridge addon`, in a mount namespace laid out like its container.
type Addon struct {
	Cloud       *codextest.Cloud
	Server      *rig.Command // Start sets it anew
	Environment []string     // the variables that the Supervisor sets

	t        rig.T // the home's, since the server outlives the test that restarts it
	dir      string
	stdin    string // a FIFO, which the Supervisor writes to
	programs rig.Programs
}

func install(t rig.T, stdin string) *Addon {
	a := &Addon{t: t, stdin: stdin, programs: rig.Build(t)}
	a.Environment = []string{
		"SUPERVISOR_TOKEN=" + AddonToken, "HASSIO_TOKEN=" + AddonToken,
		"SUPERVISOR_SOCKET=/opt/rig/run/supervisor.sock", "HOMEASSISTANT_API_SOCKET=/opt/rig/run/missing.sock",
	}
	rig.Check(t, syscall.Mkfifo(stdin, 0o600))
	a.dir = filepath.Dir(a.programs.Bridge)
	var err error
	a.Cloud, err = codextest.Start(a.dir)
	rig.Check(t, err)
	t.Cleanup(func() { a.Cloud.Close() })
	write(t, a.Path("/data/options.json"), `{"log_level": "debug"}`)
	for _, dir := range []string{"config", "layers", "run"} {
		rig.Check(t, os.Mkdir(a.Path(dir), 0o755))
	}
	return a
}

// Path returns where the add-on's path, under /data or /config, is seen from outside.
func (a *Addon) Path(inside string) string { return filepath.Join(a.dir, inside) }

// Start runs the add-on with the options in /data/options.json, and waits until it serves.
func (a *Addon) Start() {
	a.t.Helper()
	stdin, err := os.OpenFile(a.stdin, os.O_RDWR, 0) // for writing too, so that it never ends
	rig.Check(a.t, err)
	defer stdin.Close()
	a.Server = rig.Spawn(a.t, a.Environment, stdin,
		"unshare", "--mount", counterpart(a.t, "container.sh"), a.dir, filepath.Dir(filepath.Dir(a.programs.Codex)), filepath.Dir(a.stdin),
		"/opt/rig/codex-bridge", "addon", "--without-apparmor", "--codex", "/opt/codex/bin/codex",
		"--cloud-url", a.Cloud.URL, "--cloud-ca", "/opt/rig/"+filepath.Base(a.Cloud.CAFile))
	rig.Eventually(a.t, "the add-on's health check", func() bool {
		reply, err := rig.NewClient(a.t, "http://127.0.0.1:8099").Try(http.MethodGet, "healthz", nil)
		return err == nil && reply.StatusCode == http.StatusOK
	})
}

// Stop ends the add-on as the Supervisor does, and expects a clean exit.
func (a *Addon) Stop() {
	a.t.Helper()
	a.Server.Signal(syscall.SIGTERM)
	a.Server.Result()
}

// Configure restarts the add-on with these options.
func (a *Addon) Configure(options rig.Body) {
	a.t.Helper()
	text, err := json.Marshal(options)
	rig.Check(a.t, err)
	a.Stop()
	write(a.t, a.Path("/data/options.json"), string(text))
	a.Start()
}

// CLI starts a client command.
func (a *Addon) CLI(t rig.T, args ...string) *rig.Command {
	t.Helper()
	return rig.Spawn(t, []string{"CODEX_BRIDGE_DATA=" + a.Path("/data")}, nil, append([]string{a.programs.Bridge}, args...)...)
}

// Log returns what the add-on's Log tab would show since the last Start.
func (a *Addon) Log() string { return a.Server.Stderr.String() + a.Server.Stdout.String() }
