package sandbox

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"codexbridge/bridge/sandbox/shim"
)

// OutletAddress is where a program started by StartWithOutlet finds its one way out.
const OutletAddress = "127.0.0.1:3128"

// A Cell describes a sandbox for one of the bridge's own workers. The zero
// Cell holds the system's programs and a private /tmp: no workspace, no /proc
// and no network. It is made by the shim, and so has the same system call
// filter and resource limits as the model's commands.
type Cell struct {
	// Workspace is writable, and is the working folder. Without one, that is /tmp.
	Workspace string
	// Mounts are made in order, after the workspace.
	Mounts []Mount
	// Env holds NAME=value pairs, besides PATH and HOME. Other processes can
	// read them in bubblewrap's command line, so they are no place for a secret.
	Env []string
	// Grants are the workspace's.
	Grants Grants
	// Proc shows the machine's /proc, read-only.
	Proc bool
	// Bwrap names a bubblewrap to run in place of the shim, for a worker that
	// needs user namespaces of its own. That leaves out the filter, the limits and Proc.
	Bwrap string
}

// A Mount shows a folder inside a Cell. An Optional one may also be a file, but
// must lie where the user can reach it.
type Mount struct {
	From     string
	To       string // From, if empty
	Writable bool
	Optional bool // it is passed over if From does not exist
}

func (m Mount) args() []string {
	option := "--ro-bind"
	if m.Writable {
		option = "--bind"
	}
	if m.Optional {
		option += "-try"
	}
	return []string{option, m.From, cmp.Or(m.To, m.From)}
}

// Confine returns a command that runs argv in the cell. Killing it ends
// everything in there. Its ExtraFiles reach argv under their usual numbers.
func (s *Sandbox) Confine(ctx context.Context, cell Cell, argv ...string) *exec.Cmd {
	args := strings.Fields(`--unshare-user --unshare-pid --unshare-ipc --unshare-uts
		--die-with-parent --new-session --cap-drop ALL --dev /dev`)
	if !cell.Grants.Network {
		args = append(args, "--unshare-net")
	}
	if cell.Bwrap != "" {
		args = append(args, shim.PrivateTmp...)
	} else if !cell.Proc {
		args = append(args, "--tmpfs", "/proc", "--remount-ro", "/proc") // covers the one that the shim adds
	}
	for _, dir := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib64", s.ShimDir} {
		args = append(args, Mount{From: dir, Optional: true}.args()...)
	}
	reached := []string{s.ShimDir}
	if bwrap, err := filepath.EvalSymlinks(cmp.Or(cell.Bwrap, filepath.Join(s.ShimDir, shim.RealName))); err == nil {
		reached = append(reached, filepath.Dir(bwrap)) // if it is missing, starting it says so
	}
	mounts := cell.Mounts
	if cell.Workspace != "" {
		mounts = slices.Concat([]Mount{{From: cell.Workspace, Writable: true}}, mounts, cell.Grants.mounts(cell.Workspace))
	}
	for _, mount := range mounts {
		args = append(args, mount.args()...)
		if !mount.Optional {
			reached = append(reached, mount.From)
		}
	}
	args = append(args, "--chdir", cmp.Or(cell.Workspace, "/tmp"), "--remount-ro", "/dev", "--remount-ro", "/")
	for _, pair := range append([]string{"HOME=/tmp", "PATH=" + s.PathWith(cell.Grants)}, cell.Env...) {
		name, value, _ := strings.Cut(pair, "=")
		args = append(args, "--setenv", name, value)
	}
	args = append(append(args, "--"), argv...)
	return s.User.Command(ctx, reached, cmp.Or(cell.Bwrap, filepath.Join(s.ShimDir, shim.Name)), args...)
}
