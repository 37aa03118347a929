package system

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Each name is described in system_linux.go.

const (
	NoReplace      = unix.RENAME_EXCL
	GetTermios     = unix.TIOCGETA
	UnlinkedFolder = unix.EPERM
)

func Rename(fromDir int, from string, toDir int, to string, flags uint) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, uint32(flags))
}

func Changed(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

func ChmodFolder(dir int, name string, perm fs.FileMode) error {
	return unix.Fchmodat(dir, name, uint32(perm), unix.AT_SYMLINK_NOFOLLOW)
}

func StartWriting(*os.File, int64, int64) {}

func Flush(int) error { return unix.Sync() }

func Allocate(*os.File, int64) {}

func AllocateKeepingSize(*os.File, int64) {}

func Wipe(file *os.File, offset, size int64) (err error) {
	zeros := make([]byte, min(size, 1<<20))
	for end := offset + size; offset < end && err == nil; offset += int64(len(zeros)) {
		_, err = file.WriteAt(zeros[:min(end-offset, int64(len(zeros)))], offset)
	}
	return err
}

// AwaitStop has nothing to wait for, since the bridge starts no Codex here.
func AwaitStop(int) {}
