package workspace

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// maxWatched leaves most of the user's allowance of watches to other programs.
	maxWatched = 2048
	// A write through a mapping shows only as the closing of its file.
	writes = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MOVE_SELF
)

// A Watch tells whether anything has been written in some folders of a workspace,
// so that they need not be searched for changes. In doubt, something has: always,
// for one that is nil or closed. It is for one goroutine at a time.
type Watch struct {
	fd  int // negative once it is closed
	top int // the watch on the first folder, which is the workspace's top
}

// NewWatch returns a watch on nothing yet. Close it after use.
func NewWatch() *Watch {
	fd, _ := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	return &Watch{fd: fd}
}

func (w *Watch) open() bool { return w != nil && w.fd >= 0 }

// Add watches the entries of a folder in dir, or with "." of dir itself. If it cannot, it closes the watch.
func (w *Watch) Add(dir Strict, name string) {
	if !w.open() {
		return
	}
	n, err := unix.InotifyAddWatch(w.fd, fmt.Sprintf("/proc/self/fd/%d/%s", dir.dir.fd, name), writes|unix.IN_ONLYDIR|unix.IN_DONT_FOLLOW)
	if err != nil || n > maxWatched {
		w.Close()
	} else if w.top == 0 {
		w.top = n
	}
}

// Stirred reports whether anything has been written since it was last asked. The
// protected folders, which the sandbox makes and removes for each command, do not count.
func (w *Watch) Stirred() (stirred bool) {
	var buffer [4096]byte
	for range 256 { // a writer can be quicker than this loop
		if !w.open() {
			break
		}
		n, err := unix.Read(w.fd, buffer[:])
		if err != nil {
			return stirred || err != unix.EAGAIN
		}
		for events := buffer[:n]; len(events) > 0 && !stirred; {
			from, end := int(binary.NativeEndian.Uint32(events)), unix.SizeofInotifyEvent+binary.NativeEndian.Uint32(events[12:])
			name := strings.TrimRight(string(events[unix.SizeofInotifyEvent:end]), "\x00")
			stirred, events = from != w.top || !slices.Contains(protected, name), events[end:]
		}
	}
	return true
}

// Close returns at once, though the kernel takes some milliseconds to let go.
func (w *Watch) Close() {
	if w.open() {
		go unix.Close(w.fd)
		w.fd = -1
	}
}
