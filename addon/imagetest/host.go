package imagetest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
)

// patience bounds every wait. An emulated processor needs far more than rig.Patience.
const patience = 4 * time.Minute

// Main is a TestMain that calls prepare and then runs the tests. They get
// namespaces of their own, so that no mount or process outlives them.
func Main(m *testing.M, prepare func(rig.T)) {
	rig.Main(func(t rig.T) int {
		if os.Geteuid() != 0 {
			t.Fatalf("these tests need root: run `make test-image`")
		}
		if os.Getpid() != 1 {
			unshare, err := exec.LookPath("unshare")
			rig.Check(t, err)
			args := append([]string{unshare, "--mount", "--pid", "--kill-child", "--mount-proc"}, os.Args...)
			rig.Check(t, syscall.Exec(unshare, args, os.Environ()))
		}
		prepare(t)
		return m.Run()
	})
}

// Run returns what a command printed to stdout, trimmed, and fails if the command does.
func Run(t rig.T, argv ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// Await polls until done. It rests for longer than a poll takes, since under
// emulation each one takes much from what it waits for.
func Await(t rig.T, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for began := time.Now(); !done(); began = time.Now() {
		if began.After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
		time.Sleep(100*time.Millisecond + 2*time.Since(began))
	}
}

// Mount runs mount with these arguments, the last being the folder, and undoes it at clean-up.
func Mount(t rig.T, args ...string) {
	t.Helper()
	dir := args[len(args)-1]
	rig.Check(t, os.MkdirAll(dir, 0o755))
	Run(t, append([]string{"mount"}, args...)...)
	t.Cleanup(func() { rig.Check(t, syscall.Unmount(dir, syscall.MNT_DETACH)) })
}

func cacheFolder(t rig.T, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	rig.Check(t, err)
	dir := filepath.Join(cache, "codex-bridge", "image", name)
	rig.Check(t, os.MkdirAll(dir, 0o755))
	return dir
}

// lock keeps other test processes out of dir until unlock is called.
func lock(t rig.T, dir string) (unlock func() error) {
	t.Helper()
	file, err := os.Open(dir)
	rig.Check(t, err)
	rig.Check(t, syscall.Flock(int(file.Fd()), syscall.LOCK_EX))
	return file.Close
}

// Cached returns the folder in which a shell script has been run. The script
// runs again only when it has changed.
func Cached(t rig.T, name, script string) string {
	t.Helper()
	parent := cacheFolder(t, name)
	defer lock(t, parent)()
	dir := filepath.Join(parent, digest(script))
	if _, err := os.Stat(dir); err != nil {
		began, draft := time.Now(), filepath.Join(parent, "draft")
		Run(t, "find", parent, "-xdev", "-mindepth", "1", "-delete")
		rig.Check(t, os.Mkdir(draft, 0o755))
		Run(t, "env", "--chdir", draft, "sh", "-euc", script)
		rig.Check(t, os.Rename(draft, dir))
		t.Logf("made the %s tree in %.0f s", name, time.Since(began).Seconds())
	}
	return dir
}

func digest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }
