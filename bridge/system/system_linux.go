// Package system holds the system calls that Linux and macOS spell differently.
package system

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// NoReplace makes Rename fail if the new name is taken.
	NoReplace = unix.RENAME_NOREPLACE
	// GetTermios is the request for a terminal's settings.
	GetTermios = unix.TCGETS
	// UnlinkedFolder is the error from unlinking a folder as if it were a file.
	UnlinkedFolder = unix.EISDIR
)

// Rename moves an entry between two open folders.
func Rename(fromDir int, from string, toDir int, to string, flags uint) error {
	return unix.Renameat2(fromDir, from, toDir, to, flags)
}

// Changed returns when a file or its attributes last changed, in nanoseconds.
func Changed(stat *syscall.Stat_t) int64 { return stat.Ctim.Nano() }

// ChmodFolder sets the permissions of a folder in an open one, and follows no link.
func ChmodFolder(dir int, name string, perm fs.FileMode) error {
	// A folder that is closed to the bridge can be opened only as a path, which fchmod refuses.
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return os.Chmod(fmt.Sprintf("/proc/self/fd/%d", fd), perm)
}

// StartWriting has the disk begin on a part of a file, and does not wait for it.
func StartWriting(file *os.File, offset, size int64) {
	unix.SyncFileRange(int(file.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE)
}

// Flush puts all that has been written to fd's file system on disk.
func Flush(fd int) error { return unix.Syncfs(fd) }

// Allocate sets space aside for a file without writing to it, where the file system can.
func Allocate(file *os.File, size int64) { unix.Fallocate(int(file.Fd()), 0, 0, size) }

// AllocateKeepingSize is Allocate without a change to the file's size.
func AllocateKeepingSize(file *os.File, size int64) {
	unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, size)
}

// Wipe makes a part of a file read as zeros, and frees its space where it can.
func Wipe(file *os.File, offset, size int64) error {
	return unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
}

// AwaitStop returns once every thread of a child stands still, or it has gone.
func AwaitStop(pid int) {
	unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WSTOPPED|unix.WEXITED|unix.WNOWAIT, nil)
}
