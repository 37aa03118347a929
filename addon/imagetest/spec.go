package imagetest

import (
	"path/filepath"
	"slices"
	"strings"
)

// Token is the Supervisor's token in every container.
const Token = "canary-in-place-of-the-supervisor-token"

// Docker's defaults, less the capabilities that the Supervisor drops: AUDIT_WRITE, MKNOD, NET_RAW and SETFCAP.
var (
	capabilities = strings.Fields(`CAP_CHOWN CAP_DAC_OVERRIDE CAP_FSETID CAP_FOWNER CAP_SETGID
		CAP_SETUID CAP_SETPCAP CAP_NET_BIND_SERVICE CAP_SYS_CHROOT CAP_KILL`)
	maskedPaths = strings.Fields(`/proc/acpi /proc/asound /proc/interrupts /proc/kcore /proc/keys /proc/latency_stats
		/proc/sched_debug /proc/scsi /proc/timer_list /proc/timer_stats /sys/firmware /sys/devices/virtual/powercap`)
	readOnlyPaths = strings.Fields(`/proc/bus /proc/fs /proc/irq /proc/sys /proc/sysrq-trigger`)
)

type object = map[string]any

// spec is what Docker hands runc for the Supervisor: no seccomp filter, no
// no_new_privs, no added capability. The caps and the cloud are our additions.
func (c *Container) spec() object {
	const cloudCA = "/run/cloud-ca.pem"
	var mounts []object
	mount := func(kind, source, destination, options string) {
		mounts = append(mounts, object{"type": kind, "source": source, "destination": destination, "options": strings.Split(options, ",")})
	}
	mount("proc", "proc", "/proc", "nosuid,noexec,nodev")
	mount("sysfs", "sysfs", "/sys", "nosuid,noexec,nodev,ro")
	mount("cgroup", "cgroup", "/sys/fs/cgroup", "nosuid,noexec,nodev,ro")
	if c.profile != "" {
		mount("bind", "/dev", "/dev", "rbind,ro")
	} else { // not in a virtual machine, so the devices would be this computer's
		mount("tmpfs", "tmpfs", "/dev", "nosuid,mode=755")
		mount("devpts", "devpts", "/dev/pts", "nosuid,noexec,newinstance,ptmxmode=0666")
	}
	mount("tmpfs", "tmpfs", "/dev/shm", "nosuid,noexec,nodev")
	mount("bind", c.Data, "/data", "rbind")
	mount("bind", c.Config, "/config", "rbind")
	mount("bind", c.bundle+"/hosts", "/etc/hosts", "bind")
	mount("bind", "/dev/null", "/etc/resolv.conf", "bind")
	mount("bind", c.Cloud.CAFile, cloudCA, "bind,ro")
	mount("bind", c.supervisor.directory, filepath.Dir(supervisorSocketPath), "bind,ro")
	if c.Manifest.Tmpfs {
		mount("tmpfs", "tmpfs", "/tmp", "nosuid,noexec,nodev")
	}
	args := slices.Concat(c.Image.Config.Cmd, []string{"--cloud-url", c.Cloud.URL, "--cloud-ca", cloudCA})
	if c.profile == "" {
		args = append(args, "--without-apparmor")
	}
	if c.Manifest.Init {
		mount("bind", "/usr/bin/tini-static", "/sbin/docker-init", "bind,ro")
		args = append([]string{"/sbin/docker-init", "--"}, args...)
	}
	environment := []string{
		"TZ=Europe/Amsterdam", "SUPERVISOR_TOKEN=" + Token, "HASSIO_TOKEN=" + Token,
		"SUPERVISOR_SOCKET=" + supervisorSocketPath, "HOMEASSISTANT_API_SOCKET=/run/supervisor/core/core.sock",
	}

	return object{
		"ociVersion": "1.0.2",
		"hostname":   strings.ReplaceAll(c.Manifest.InstalledSlug(), "_", "-"),
		"root":       object{"path": "root"},
		"mounts":     mounts,
		"process": object{
			"args": args, "cwd": "/", "user": object{"uid": 0, "gid": 0},
			"env":             append(environment, c.Image.Config.Env...),
			"capabilities":    object{"bounding": capabilities, "effective": capabilities, "permitted": capabilities},
			"oomScoreAdj":     200,
			"apparmorProfile": c.profile,
		},
		"linux": object{
			"namespaces": []object{
				{"type": "mount"}, {"type": "uts"}, {"type": "pid"}, {"type": "ipc"}, {"type": "cgroup"},
				{"type": "network", "path": c.network},
			},
			"maskedPaths":   maskedPaths,
			"readonlyPaths": readOnlyPaths,
			"resources": object{
				"memory":  object{"limit": c.MemoryCap, "swap": c.MemoryCap},
				"pids":    object{"limit": c.ProcessCap},
				"devices": []object{{"allow": false, "access": "rwm"}},
			},
		},
	}
}
