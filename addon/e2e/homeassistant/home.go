// Package homeassistant runs the add-on inside a real Home Assistant, for tests
// under the build tag system. It needs root, and micromamba the first time.
//
// Core and its frontend are the releases pinned in counterpart/requirements.txt.
// The Supervisor is a stand-in, since the real one needs Docker. A test binary
// calls [Main] from TestMain, which moves it into network and process
// namespaces of its own, so that nothing it starts is reachable or outlives it.
// The tests of one binary share one [Home], and so must not run in parallel.
package homeassistant

import (
	"context"
	"crypto/rand"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"codexbridge/addon/e2e/rig"
)

// The addresses in the namespace.
const (
	CoreURL  = "http://172.30.32.1:8123"
	LANURL   = "http://192.168.1.10:8123" // the same Core, by another address
	AddonURL = "http://172.30.33.1:8099"  // not through ingress
)

// Slug is the add-on's, as installed.
const Slug = "local_codex_bridge"

// startTime bounds a start of Core, whose first also compiles its modules.
const startTime = 3 * time.Minute

// pythonVariable is set once the process is in its namespaces.
const pythonVariable = "HOMEASSISTANT_PYTHON"

// Home is a running Home Assistant with the add-on installed, started and signed in.
type Home struct {
	Owner *User
	Addon *Addon

	dir        string
	supervisor *rig.Command
}

// Main starts a home, runs the tests in it, and exits with their status. Core's
// configuration is counterpart/config.
func Main(run func(*Home) int) {
	rig.Main(func(t rig.T) int {
		if os.Getpid() != 1 || os.Getenv(pythonVariable) == "" {
			isolate(t)
		}
		if run(start(t)) != 0 {
			t.Fatalf("tests failed") // so that the logs are shown
		}
		return 0
	})
}

func counterpart(t rig.T, name string) string {
	return filepath.Join(rig.Checkout(t), "addon/e2e/homeassistant/counterpart", name)
}

// isolate fetches what is needed while there is a network, and replaces this process.
func isolate(t rig.T) {
	if os.Geteuid() != 0 {
		t.Fatalf("the tests with Home Assistant make namespaces and mounts, so they need root")
	}
	install := exec.Command(counterpart(t, "install.sh"))
	install.Stderr = os.Stderr
	python, err := install.Output()
	rig.Check(t, err)
	unshare, err := exec.LookPath("unshare")
	rig.Check(t, err)
	argv := append([]string{unshare, "--net", "--pid", "--mount-proc", "--kill-child"}, os.Args...)
	rig.Check(t, syscall.Exec(unshare, argv, append(os.Environ(), pythonVariable+"="+strings.TrimSpace(string(python)))))
}

func start(t rig.T) *Home {
	rig.Spawn(t, nil, strings.NewReader(`link set lo up
		address add 172.30.32.1/32 dev lo
		address add 172.30.32.2/32 dev lo
		address add 172.30.33.1/32 dev lo
		address add 192.168.1.10/32 dev lo`), "ip", "-batch", "-").Result()

	h := &Home{dir: rig.TempDir(t)}
	rig.Check(t, os.CopyFS(h.Path(""), os.DirFS(counterpart(t, "config"))))
	for name, content := range map[string]string{
		"automations.yaml": "[]", "scripts.yaml": "{}", "scenes.yaml": "[]",
		// The steps after the first would reach for the internet.
		".storage/onboarding": `{"version": 4, "key": "onboarding", "data": {"done": ["core_config", "analytics", "integration"]}}`,
	} {
		write(t, h.Path(name), content)
	}
	h.supervisor = h.Python(t, "-c", runSupervisor, counterpart(t, ""), h.dir, Slug, AddonToken)
	h.Addon = install(t, filepath.Join(h.dir, "stdin"))

	h.await(t, "onboarding", func() bool {
		reply, err := rig.NewClient(t, CoreURL).Try(http.MethodGet, "api/onboarding", nil)
		return err == nil && reply.StatusCode == http.StatusOK
	})
	h.Owner = onboard(t)
	h.awaitRunning(t)
	h.Addon.Start()
	h.Addon.CLI(t, "login").Result()
	return h
}

// runSupervisor keeps Python's bytecode out of the checkout, but not out of the installation.
const runSupervisor = "import sys; sys.dont_write_bytecode = True; sys.path[0] = sys.argv.pop(1); import supervisor"

// Path returns the path of a file in Core's configuration folder.
func (h *Home) Path(name string) string { return filepath.Join(h.dir, "core", name) }

// Python starts a script with Core's own Python and libraries.
func (h *Home) Python(t rig.T, args ...string) *rig.Command {
	t.Helper()
	return rig.Spawn(t, nil, nil, append([]string{os.Getenv(pythonVariable)}, args...)...)
}

// Serve prepares a `codex-bridge serve` that connects with a long-lived token of the user's. The caller starts it.
func (h *Home) Serve(t rig.T, user *User, flags ...string) *rig.Bridge {
	t.Helper()
	var token string
	user.Call(t, "auth/long_lived_access_token", rig.Body{"client_name": rand.Text(), "lifespan": 1}, &token)
	b := rig.New(t, h.Addon.programs, append([]string{"--home-url", CoreURL}, flags...)...)
	b.Env = []string{"CODEX_BRIDGE_HOME_TOKEN=" + token}
	return b
}

// RestartCore returns when Core is running again. The add-on may have yet to notice.
func (h *Home) RestartCore(t rig.T) {
	t.Helper()
	h.StopCore(t)()
}

// StopCore keeps Core stopped until start is called, which returns as RestartCore does.
func (h *Home) StopCore(t rig.T) (start func()) {
	t.Helper()
	hold, err := os.Open(h.dir) // the Supervisor waits for this lock
	rig.Check(t, err)
	t.Cleanup(func() { hold.Close() })
	rig.Check(t, syscall.Flock(int(hold.Fd()), syscall.LOCK_EX))
	before := rig.Descendants(h.supervisor.PID())[0]
	// Core may go before it answers.
	h.Owner.core.Call(context.Background(), "call_service", rig.Body{"domain": "homeassistant", "service": "restart"}, nil)
	h.await(t, "Core to stop", func() bool { return !before.Alive() })
	return func() {
		hold.Close()
		h.awaitRunning(t)
	}
}

func (h *Home) awaitRunning(t rig.T) {
	t.Helper()
	h.await(t, "Core to run", func() bool {
		var config struct{ State string }
		return h.Owner.core.Call(context.Background(), "get_config", nil, &config) == nil && config.State == "RUNNING"
	})
}

func (h *Home) await(t rig.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(startTime); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) || !h.supervisor.Running() {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func write(t rig.T, path, content string) {
	t.Helper()
	rig.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	rig.Check(t, os.WriteFile(path, []byte(content), 0o644))
}
