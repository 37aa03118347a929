package shim

import (
	"strings"
	"testing"
)

func TestShimAddsItsOptionsBeforeTheBindsAndLeavesTheCommandAlone(t *testing.T) {
	const added = "--add-seccomp-fd 7 --size 268435456 --tmpfs /tmp --size 33554432 --tmpfs /dev/shm"
	for _, c := range []struct {
		args string
		proc procVerdict
		want string
	}{
		{"--tmpfs / --dev /dev --bind /tmp/w /tmp/w --proc /proc -- ls --dev", procAllowed, "--tmpfs / --dev /dev " + added + " --bind /tmp/w /tmp/w --proc /proc -- ls --dev"},
		{"--dev /dev --proc /proc -- ls", procUnsure, "--dev /dev " + added + " --proc /proc -- ls"},
		{"--dev /dev --proc /proc --unshare-net -- ls --proc /proc", procRefused, "--dev /dev " + added + " --ro-bind /proc /proc --unshare-net -- ls --proc /proc"},
		{"--dev /dev -- echo --proc", procAllowed, "--dev /dev " + added + " --ro-bind /proc /proc -- echo --proc"},
		{args: "--bind / / -- sh --dev /dev"},
		{args: "--dev /dev"},
		{args: "--dev -- ls"},
	} {
		if got, err := tighten(strings.Fields(c.args), 7, c.proc); strings.Join(got, " ") != c.want || (err != nil) != (c.want == "") {
			t.Errorf("tighten(%s) = %q, %v", c.args, got, err)
		}
	}
}

func TestOnlyCodexsTrialIsTakenForOne(t *testing.T) {
	for args, want := range map[string]bool{
		"--dev /dev --proc /proc -- /usr/bin/true":                                    true,
		"--dev /dev -- /usr/bin/true":                                                 false,
		"--dev /dev --proc /proc -- codex --apply-seccomp-then-exec -- /usr/bin/true": false,
		"--proc /usr/bin/true":                                                        false,
	} {
		if isTrial(strings.Fields(args)) != want {
			t.Errorf("isTrial(%s) is not %v", args, want)
		}
	}
}

func TestTrialIsSparedOnlyWhereItsOutcomeIsPlain(t *testing.T) {
	const (
		root   = "28 1 254:0 / / rw,relatime shared:1 - ext4 /dev/vda rw\n"
		proc   = "22 28 0:21 / /proc rw,nosuid,nodev,noexec,relatime shared:12 - proc proc rw\n"
		binfmt = "37 22 0:32 / /proc/sys/fs/binfmt_misc rw,relatime - autofs systemd-1 rw\n"
		docker = "40 22 0:21 /sys /proc/sys ro,relatime - proc proc rw\n41 22 0:5 /null /proc/kcore rw - tmpfs tmpfs rw\n"
	)
	for name, c := range map[string]struct {
		mounts string
		want   procVerdict
	}{
		"a desktop":         {root + proc + binfmt, procAllowed},
		"Docker":            {root + proc + docker, procRefused},
		"LXC, with nesting": {root + proc + docker + "50 28 0:60 / /dev/.lxc/proc rw,relatime - proc proc rw\n", procUnsure},
		"an NFS server":     {root + proc + "51 22 0:61 / /proc/fs/nfsd rw,relatime - nfsd nfsd rw\n", procUnsure},
		"WSL":               {root + strings.Replace(proc, "relatime", "noatime", 1), procUnsure},
		"no table":          {"", procUnsure},
	} {
		if got := judgeProc(c.mounts); got != c.want {
			t.Errorf("%s: verdict %d, want %d", name, got, c.want)
		}
	}
}
