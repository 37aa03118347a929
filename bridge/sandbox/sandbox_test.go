//go:build linux

package sandbox

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox/shim"
)

func TestMain(m *testing.M) {
	Dispatch()
	os.Exit(m.Run())
}

// Each case spoils a real sandbox in one way, and the proof must name that way.
func TestProofNamesWhatIsWrong(t *testing.T) {
	codex, _ := filepath.Glob("../../addon/codex/node_modules/@openai/codex-linux-*/vendor/*/bin/codex")
	if len(codex) == 0 {
		t.Fatal("the pinned Codex, with its bubblewrap, is missing: run `make build`")
	}
	codex[0], _ = filepath.Abs(codex[0])
	places := Places{t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()}
	box := &Sandbox{ShimDir: t.TempDir()}
	if os.Geteuid() == 0 {
		box.User = 60999
	}
	if err := box.Install(codex[0]); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{places.CodexHome, places.Run, places.Workspaces} {
		if err := box.User.Own(dir); err != nil {
			t.Fatal(err)
		}
	}
	bind := func(cmd *exec.Cmd) int { return slices.Index(cmd.Args, "--chdir") - 3 } // of the workspace
	without := func(words ...string) func(*exec.Cmd) {
		return func(cmd *exec.Cmd) {
			i := slices.Index(cmd.Args, words[0])
			cmd.Args = slices.Delete(cmd.Args, i, i+len(words))
		}
	}
	for want, spoil := range map[string]func(*exec.Cmd){
		"":         func(*exec.Cmd) {},
		"commands": without("--chdir"),
		"privileges": func(cmd *exec.Cmd) {
			i := slices.Index(cmd.Args, filepath.Join(box.ShimDir, shim.Name))
			if cmd.Args[i] = filepath.Join(box.ShimDir, shim.RealName); i == 0 {
				cmd.Path = cmd.Args[0]
			}
		},
		"network":     without("--unshare-net"),
		"environment": func(cmd *exec.Cmd) { cmd.Env = []string{CanaryVariable} },
		"workspace":   func(cmd *exec.Cmd) { cmd.Args[bind(cmd)] = "--bind" },
		"files": func(cmd *exec.Cmd) {
			cmd.Args = slices.Insert(cmd.Args, bind(cmd), "--ro-bind", places.Workspaces, places.Workspaces)
			if box.User != 0 { // the user must be able to reach what is bound
				cmd.Args[1] = strings.Replace(cmd.Args[1], `"Folders":[`, `"Folders":["`+places.Workspaces+`",`, 1)
			}
		},
	} {
		checks := box.Prove(t.Context(), places, func(ctx context.Context, workspace string, writable bool, argv []string) ([]byte, error) {
			cmd := box.Confine(ctx, Cell{Workspace: workspace, Proc: true}, argv...)
			if !writable {
				cmd.Args[bind(cmd)] = "--ro-bind"
			}
			spoil(cmd)
			return output(cmd)
		})
		if last := checks[len(checks)-1]; last.OK != (want == "") || !last.OK && last.Name != want {
			t.Errorf("spoiling %q gave %+v", want, last)
		}
	}
	for _, c := range []struct {
		want string
		cell Cell
	}{
		{"", Cell{}},
		{"", Cell{Bwrap: box.Bubblewrap()}},
		{"namespaces", Cell{Bwrap: "/missing"}},
		{"files", Cell{Mounts: []Mount{{From: places.Workspaces}}}},
		{"environment", Cell{Env: []string{CanaryVariable}}},
	} {
		if failed := cmp.Or(Failed(box.ProveCell(t.Context(), places, c.cell)), &Check{}); failed.Name != c.want {
			t.Errorf("the cell %+v gave %+v", c.cell, failed)
		}
	}
}

func TestAppArmorChecksAcceptOnlyTheEnforcedPair(t *testing.T) {
	for _, c := range []struct {
		outer, inner string
		socket       unix.Errno
		ok           bool
	}{
		{"a_b (enforce)", "a_b//sandbox (enforce)", unix.EACCES, true},
		{"a_b (enforce)", "a_b//sandbox (enforce)", 0, false},
		{"a_b (enforce)", "a_b//sandbox (complain)", unix.EACCES, false},
		{"a_b (enforce)", "a_b (enforce)", unix.EACCES, false},
		{"a_b (complain)", "a_b//sandbox (complain)", unix.EACCES, false},
		{"unconfined", "unconfined", unix.EACCES, false},
	} {
		inner := trial{Label: c.inner}
		if ok := checkEnforcing(c.outer) == nil && checkChildProfile(trial{Label: c.outer}, "sandbox", c.socket, inner) == nil; ok != c.ok {
			t.Errorf("%+v gave %v", c, ok)
		}
	}
}
