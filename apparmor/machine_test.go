//go:build system

// Package apparmor proves the profile, apparmor.txt, in a virtual machine,
// where the test is free to load profiles and to change the kernel's settings.
package apparmor

import (
	"context"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/addon/imagetest"
)

// job is where the guest finds the image, the profile and this test program.
const job = "/job"

// makeGuest leaves a kernel and a root disk. Debian 12 has the kernel series of
// Home Assistant OS, and an AppArmor parser no newer than the one there.
const makeGuest = `
cat >init <<'END'
#!/bin/sh
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t securityfs securityfs /sys/kernel/security
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t devtmpfs devtmpfs /dev 2>/dev/null
mkdir -p /dev/pts /dev/shm /job
mount -t devpts -o ptmxmode=0666 devpts /dev/pts
mount -t tmpfs tmpfs /run
for module in /modules/*.ko; do insmod $module; done
mount -o ro /dev/vda /job
echo 0 >/proc/sys/kernel/printk_ratelimit
/job/test -test.v -test.timeout=0
echo "guest exit $?"
echo o >/proc/sysrq-trigger
sleep 10
END
chmod +x init
mmdebstrap --quiet --variant=apt --include=apparmor,e2fsprogs,iproute2,kmod,mount,runc,tini \
	--customize-hook='chroot "$1" sh -c "apt-cache depends linux-image-6.12-cloud-amd64 | sed -n s/.*Depends:.//p | xargs apt-get download -qq"' \
	bookworm root 'deb http://deb.debian.org/debian bookworm main' 'deb http://deb.debian.org/debian-security bookworm-security main'
dpkg-deb --extract root/linux-image-*.deb package
mv package/boot/vmlinuz-* kernel
mkdir root/modules
for module in loop overlay virtio_blk; do xz -dc $(find package -name $module.ko.xz) >root/modules/$module.ko; done
mv init root/init
rm root/linux-image-*.deb
mkfs.ext4 -q -d root root.img 4G
rm -r root package
`

var (
	inGuest = os.Getenv("CODEX_BRIDGE_GUEST") != ""
	guest   string // on the host: the folder with the kernel and the root disk
	image   *imagetest.Image
)

func TestMain(m *testing.M) {
	if inGuest {
		chosen, _ := os.ReadFile(job + "/run")
		os.Args = append(os.Args, "-test.run="+string(chosen))
		os.Exit(m.Run())
	}
	imagetest.Main(m, func(t rig.T) {
		guest = imagetest.Cached(t, "guest", makeGuest)
		image = imagetest.Build(t)
	})
}

// inMachine runs test in a virtual machine. On the host it boots one, in which
// this same program comes here again.
func inMachine(t *testing.T, test func(*testing.T)) {
	if inGuest {
		description, err := os.ReadFile(job + "/image.json")
		rig.Check(t, err)
		rig.Check(t, json.Unmarshal(description, &image))
		image.Root = job + "/image"
		// Cached from here, Codex's code is not charged to a container, to be evicted and translated again.
		imagetest.Run(t, "sh", "-c", `cat "$0"/usr/lib/codex/bin/* >/dev/null`, image.Root)
		test(t)
		return
	}

	dir := rig.TempDir(t)
	imagetest.Mount(t, "--bind", "--read-only", image.Root, dir+job+"/image")
	imagetest.WriteJSON(t, dir+job+"/image.json", image)
	rig.Check(t, os.WriteFile(dir+job+"/run", []byte(flag.Lookup("test.run").Value.String()), 0o644))
	imagetest.Run(t, "cp", "../apparmor.txt", dir+job)
	imagetest.Run(t, "env", "CGO_ENABLED=0", "go", "test", "-c", "-tags=system", "-o", dir+job+"/test", ".")
	imagetest.Run(t, "mkfs.ext4", "-q", "-O", "^has_journal", "-d", dir+job, dir+"/job.img", "2G")

	ctx, cancel := context.WithTimeout(t.Context(), 22*time.Minute)
	defer cancel()
	// One processor, since two can crash the guest under emulation. With
	// norandmaps, QEMU translates each program once and not at every start.
	qemu := exec.CommandContext(ctx, "qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-smp", "1", "-m", "2048",
		"-nic", "none", "-display", "none", "-monitor", "none", "-serial", "stdio", "-no-reboot", "-snapshot",
		"-kernel", guest+"/kernel",
		"-append", "console=ttyS0 quiet root=/dev/nvme0n1 rootwait rw init=/init lsm=apparmor panic=-1 mitigations=off norandmaps log_buf_len=8M CODEX_BRIDGE_GUEST=1",
		"-drive", "file="+guest+"/root.img,format=raw,if=none,id=root", "-device", "nvme,drive=root,serial=root",
		"-drive", "file="+dir+"/job.img,format=raw,if=virtio")
	var console strings.Builder
	qemu.Stdout = io.MultiWriter(&console, t.Output())
	qemu.Stderr = qemu.Stdout
	rig.Check(t, qemu.Run())
	if !strings.Contains(console.String(), "--- PASS: "+t.Name()) || !strings.Contains(console.String(), "guest exit 0") {
		t.Error("the test failed in the virtual machine")
	}
}
