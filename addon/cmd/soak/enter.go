package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"codexbridge/addon/e2e/rig"
)

// furnish mounts the disk that will be filled, then gives up the rights to do so, which bubblewrap would refuse.
const furnish = `mkdir "$0"; mount -t tmpfs -o size=320m,mode=755 none "$0"
PATH=$PATH:/usr/sbin:/sbin ip link set lo up
exec setpriv --inh-caps=-all --ambient-caps=-all "$@"`

// enter runs this program again in user, mount and network namespaces of its
// own. There the disk is a small one in memory, and every port is free.
func enter(t rig.T) (passed bool) {
	dir := rig.TempDir(t)
	self, err := os.Executable()
	rig.Check(t, err)
	cmd := exec.Command("unshare", "--map-user=1", "--map-group=1", "--keep-caps", "--mount", "--net", "sh", "-ec", furnish, diskIn(dir), self)
	cmd.Args = append(cmd.Args, os.Args[1:]...)
	cmd.Env = append(os.Environ(), folderVariable+"="+dir, bridgeVariable+"="+build(t, dir), codexVariable+"="+rig.PinnedCodex(t))
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdout, os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err = cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		rig.Check(t, err)
	}
	return err == nil
}

func diskIn(dir string) string { return filepath.Join(dir, "disk") }
