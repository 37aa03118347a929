package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// User is the uid, and gid, to which a bridge that is root hands Codex and its
// commands. The zero User stands for the bridge's own.
type User int

// Own gives the user everything in dir that is not yet theirs. It follows no
// link, and passes over files with several names, since another of those may
// lie outside dir.
func (u User) Own(dir string) error {
	if u == 0 {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = u.own(root, name, entry)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) || errors.Is(err, syscall.EROFS) {
			return nil // gone meanwhile, not named in UTF-8, or mounted read-only
		}
		return err
	})
}

func (u User) own(root *os.Root, name string, entry fs.DirEntry) error {
	info, err := entry.Info()
	if err != nil {
		return err
	}
	stat := info.Sys().(*syscall.Stat_t)
	if stat.Uid == uint32(u) || !info.IsDir() && stat.Nlink > 1 {
		return nil
	}
	return root.Lchown(name, int(u), int(u))
}
