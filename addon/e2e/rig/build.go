package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Programs are the binaries to run.
type Programs struct {
	Bridge string
	Codex  string

	// plain is a Bridge without the race detector, if that one has it. The detector
	// makes each start five times as dear, and the sandbox's helpers, which are the
	// same binary, start several times for each proof and each command.
	plain string
}

// Build compiles codex-bridge as it ships, from the checkout that holds the
// working directory, and finds the pinned Codex.
func Build(t T) Programs {
	t.Helper()
	return Programs{Codex: PinnedCodex(t), Bridge: Compile(t, "codex-bridge", TempDir(t))}
}

// BuildRacing is Build with the race detector in the server, whether or not the test itself has it.
func BuildRacing(t T) Programs {
	t.Helper()
	p := Build(t)
	p.plain, p.Bridge = p.Bridge, compile(t, "codex-bridge", TempDir(t), true)
	// A server keeps a shim that has its own size and time.
	info, err := os.Stat(p.Bridge)
	Check(t, err)
	Check(t, errors.Join(os.Truncate(p.plain, info.Size()), os.Chtimes(p.plain, info.ModTime(), info.ModTime())))
	return p
}

// PinnedCodex returns the path of the checkout's Codex.
func PinnedCodex(t T) string {
	t.Helper()
	codex, _ := filepath.Glob(filepath.Join(Checkout(t), "addon/codex/node_modules/@openai/codex-linux-*/vendor/*/bin/codex"))
	if len(codex) == 0 {
		t.Fatalf("the pinned Codex is missing from addon/codex/node_modules: run `make build`")
	}
	return codex[0]
}

// Compile builds one of the programs under addon/cmd into dir, and returns its path.
func Compile(t T, name, dir string) string {
	t.Helper()
	return compile(t, name, dir, false)
}

func compile(t T, name, dir string, race bool) string {
	t.Helper()
	path := filepath.Join(dir, name)
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", fmt.Sprint("-race=", race), "-o", path, "codexbridge/addon/cmd/"+name)
	build.Env = append(os.Environ(), map[bool]string{false: "CGO_ENABLED=0", true: "CGO_ENABLED=1"}[race])
	output(t, build)
	return path
}

// Checkout returns the repository's top folder.
func Checkout(t T) string {
	t.Helper()
	return filepath.Dir(Go(t, "env", "GOMOD"))
}

// Go runs the go command, and returns what it printed.
func Go(t T, args ...string) string {
	t.Helper()
	return output(t, exec.Command("go", args...))
}

func output(t T, cmd *exec.Cmd) string {
	t.Helper()
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, printed)
	}
	return strings.TrimSpace(string(printed))
}
