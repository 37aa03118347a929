package imagetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// What a device allows the add-on. The disk is a nearly full SD card; what fills
// it is never written, and takes no room on this computer.
const (
	diskSize = "24G"
	diskFree = 1100 << 20
)

// supervisorAddress is the only peer that the add-on serves its panel to. Here
// it is one more address of the device's loopback interface.
const supervisorAddress = "172.30.32.2"

// Device is a small machine with the add-on installed: the add-on's two folders
// on a disk, and a network namespace whose only servers are the scripted cloud and a test's own.
type Device struct {
	*Image
	Cloud        *codextest.Cloud
	Options      map[string]any // what the Configuration tab holds
	MemoryCap    int            // at first less than any board has that runs Home Assistant
	ProcessCap   int            // at first above what the bridge lets a command start
	Data, Config string         // the folders behind /data and /config

	t          rig.T
	dir        string
	network    string // the namespace's file
	supervisor *supervisorSocket
}

// Install makes a device on which the add-on has never run.
func (image *Image) Install(t rig.T) *Device {
	t.Helper()
	d := &Device{Image: image, Options: maps.Clone(image.Manifest.Options), MemoryCap: 512 << 20, ProcessCap: 1000, t: t, dir: rig.TempDir(t)}
	d.network = filepath.Join(d.dir, "network")
	d.supervisor = serveSupervisorSocket(t)
	disk := filepath.Join(d.dir, "disk")
	Run(t, "mkfs.ext4", "-q", "-m0", "-N8192", "-O^has_journal,^resize_inode", disk+".img", diskSize)
	Mount(t, "-o", "loop", disk+".img", disk)
	var empty unix.Statfs_t
	rig.Check(t, unix.Statfs(disk, &empty))
	Run(t, "fallocate", "--length", fmt.Sprint(int64(empty.Bavail)*empty.Bsize-diskFree), disk+"/other-files")
	d.Data = filepath.Join(disk, "apps/data", image.Manifest.InstalledSlug())
	d.Config = filepath.Join(disk, "app_configs", image.Manifest.InstalledSlug())
	Run(t, "mkdir", "-p", d.Data, d.Config)

	Run(t, "touch", d.network)
	Run(t, "unshare", "--net="+d.network, "sh", "-ec", "ip link set lo up; ip address add "+supervisorAddress+" dev lo; ip route add local "+shopAddress+" dev lo; ip route add local "+routerAddress+" dev lo")
	t.Cleanup(func() { unix.Unmount(d.network, unix.MNT_DETACH) })
	rig.Check(t, d.inNetwork(func() (err error) {
		d.Cloud, err = codextest.Start(d.dir)
		return err
	}))
	t.Cleanup(func() { d.Cloud.Close() })
	return d
}

// inNetwork calls do, whose sockets then belong to the device's network.
func (d *Device) inNetwork(do func() error) error {
	runtime.LockOSThread()
	home, errHome := os.Open("/proc/thread-self/ns/net")
	device, errDevice := os.Open(d.network)
	defer home.Close()
	defer device.Close()
	err := errors.Join(errHome, errDevice)
	if err == nil {
		err = unix.Setns(int(device.Fd()), unix.CLONE_NEWNET)
	}
	if err == nil {
		err = errors.Join(do(), unix.Setns(int(home.Fd()), unix.CLONE_NEWNET))
	}
	if err == nil { // otherwise the thread may be astray, and ends with this goroutine
		runtime.UnlockOSThread()
	}
	return err
}

// Get asks the add-on's ingress port for a path, as the Supervisor does.
func (d *Device) Get(path string) *http.Response {
	d.t.Helper()
	dial := func(ctx context.Context, network, address string) (conn net.Conn, err error) {
		err = d.inNetwork(func() (err error) {
			conn, err = new(net.Dialer).DialContext(ctx, network, address)
			return err
		})
		return conn, err
	}
	client := http.Client{Timeout: patience, Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true}}
	response, err := client.Get(fmt.Sprintf("http://%s:%d%s", supervisorAddress, d.Manifest.IngressPort, path))
	rig.Check(d.t, err)
	d.t.Cleanup(func() { response.Body.Close() })
	return response
}

// Workspace returns the path on the device of a file under /config/workspaces.
func (d *Device) Workspace(file string) string { return filepath.Join(d.Config, "workspaces", file) }
