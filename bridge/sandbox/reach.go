//go:build linux

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox/shim"
)

// A reach lets a user at folders whose ancestors are closed to them, with no
// permission changed: in a mount namespace of its own, each closed ancestor is
// covered by an empty folder, into which only the wanted ones are bound.
type reach struct {
	User    User
	Covers  []string
	Folders []string
}

// Command returns a command that runs as the user, with an empty environment,
// in a process group of its own, and that is killed when the thread that
// starts it dies. It can reach the given folders even where they lie inside
// one that is closed to it, such as /root.
func (u User) Command(ctx context.Context, folders []string, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	// The whole group: a bubblewrap that is killed while it sets up leaves a child that waits for ever, holding our pipes.
	cmd.Cancel = func() error {
		if syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	if u == 0 {
		return cmd
	}
	plan := planReach(u, folders)
	if len(plan.Covers) == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(u), Gid: uint32(u)}
		return cmd
	}
	encoded, _ := json.Marshal(plan)
	cmd.Path, cmd.Args = self, append([]string{reachName, string(encoded)}, cmd.Args...)
	// The user namespace changes no id. It lets a root without CAP_SYS_ADMIN mount.
	ids := []syscall.SysProcIDMap{{Size: 1 << 16}}
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS
	cmd.SysProcAttr.UidMappings, cmd.SysProcAttr.GidMappings = ids, ids
	cmd.SysProcAttr.GidMappingsEnableSetgroups = true
	return cmd
}

func planReach(user User, folders []string) reach {
	plan := reach{User: user}
	for _, folder := range folders {
		outermost := ""
		for dir := filepath.Dir(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 && info.Sys().(*syscall.Stat_t).Uid != uint32(user) {
				outermost = dir
			}
		}
		if outermost != "" {
			plan.Covers, plan.Folders = append(plan.Covers, outermost), append(plan.Folders, folder)
		}
	}
	slices.Sort(plan.Covers)
	plan.Covers = slices.Compact(plan.Covers)
	return plan
}

// runReach carries out the plan in args[0], becomes its user and runs the rest of args.
func runReach(args []string) error {
	var plan reach
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &plan) != nil {
		return errors.New("expected a plan and a command")
	}
	if err := plan.mount(); err != nil {
		return err
	}
	parent, id := os.Getppid(), int(plan.User)
	if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(id), syscall.Setuid(id)); err != nil {
		return fmt.Errorf("become user %d: %w", id, err)
	}
	// Changing user cleared the signal that ends this process with its parent.
	if err := shim.DieWith(parent); err != nil {
		return err
	}
	return unix.Exec(args[1], args[1:], os.Environ())
}

func (plan reach) mount() error {
	defer unix.Umask(unix.Umask(0o022))
	sources := make([]*os.File, len(plan.Folders))
	for i, folder := range plan.Folders {
		source, err := os.Open(folder)
		if err != nil {
			return err
		}
		defer source.Close()
		sources[i] = source
	}
	for _, dir := range plan.Covers {
		if err := unix.Mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
			return fmt.Errorf("cover %s: %w", dir, err)
		}
	}
	for i, folder := range plan.Folders {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(fmt.Sprintf("/proc/self/fd/%d", sources[i].Fd()), folder, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
			return fmt.Errorf("bind %s: %w", folder, err)
		}
	}
	return nil
}
