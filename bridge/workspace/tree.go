package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/system"
)

// maxCopyDepth bounds the recursion of copyTree, which holds two descriptors for each level.
const maxCopyDepth = 200

// A copiedNode records the state in which copyTree read a directory entry.
type copiedNode struct {
	name     string
	stat     unix.Stat_t
	children []copiedNode
}

type treeCopier struct{ remainingBytes int64 }

// copyTree copies a file, symlink or directory with its permissions and modification times, and as root its
// owners. It follows no symlink, skips pipes, sockets and devices, and fails beyond maxBytes of content.
func copyTree(source folder, sourceName string, target folder, targetName string, maxBytes int64) (copiedNode, error) {
	copier := treeCopier{remainingBytes: maxBytes}
	node, err := copier.copyNode(source, sourceName, target, targetName, 0)
	if err != nil {
		return node, err
	}
	if _, err := target.stat(targetName); err != nil {
		return node, errors.New("it is a pipe, socket or device")
	}
	return node, nil
}

func (c *treeCopier) copyNode(source folder, sourceName string, target folder, targetName string, depth int) (node copiedNode, err error) {
	node.name = sourceName
	if node.stat, err = source.stat(sourceName); err != nil {
		return node, err
	}
	switch node.stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		err = c.copyFile(source, node, target, targetName)
	case unix.S_IFLNK:
		err = copySymlink(source, sourceName, target, targetName)
	case unix.S_IFDIR:
		node.children, err = c.copyDirectory(source, node, target, targetName, depth)
	default:
		return node, nil
	}
	if err != nil {
		return node, err
	}
	// Both calls are best effort: FAT and network file systems refuse them.
	if os.Geteuid() == 0 {
		target.own(targetName, owner{int(node.stat.Uid), int(node.stat.Gid)})
	}
	unix.UtimesNanoAt(target.fd, targetName, []unix.Timespec{node.stat.Atim, node.stat.Mtim}, unix.AT_SYMLINK_NOFOLLOW)
	return node, nil
}

func (c *treeCopier) copyFile(source folder, node copiedNode, target folder, targetName string) error {
	input, _, err := Node{Path: node.name, in: source}.open()
	if err != nil {
		return err
	}
	defer input.Close()
	fd, err := unix.Openat(target.fd, targetName, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	output := os.NewFile(uintptr(fd), node.name)
	defer output.Close()
	byteCount, err := io.Copy(output, io.LimitReader(input, c.remainingBytes+1))
	if err != nil {
		return err
	}
	c.remainingBytes -= byteCount
	if c.remainingBytes < 0 {
		return fmt.Errorf("%q grew while it was copied", node.name)
	}
	if err := output.Chmod(fs.FileMode(node.stat.Mode).Perm()); err != nil {
		return err
	}
	return output.Close()
}

func copySymlink(source folder, sourceName string, target folder, targetName string) error {
	var buffer [unix.PathMax]byte
	length, err := unix.Readlinkat(source.fd, sourceName, buffer[:])
	if err != nil {
		return err
	}
	return unix.Symlinkat(string(buffer[:length]), target.fd, targetName)
}

func (c *treeCopier) copyDirectory(source folder, node copiedNode, target folder, targetName string, depth int) ([]copiedNode, error) {
	if depth == maxCopyDepth {
		return nil, fmt.Errorf("directories are nested more than %d deep", maxCopyDepth)
	}
	input, err := source.child(node.name)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	if err := unix.Mkdirat(target.fd, targetName, 0o700); err != nil {
		return nil, err
	}
	output, err := target.child(targetName)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	names, err := input.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	children := make([]copiedNode, len(names))
	for index, name := range names {
		if children[index], err = c.copyNode(input, name, output, name, depth+1); err != nil {
			return nil, err
		}
	}
	return children, output.Chmod(fs.FileMode(node.stat.Mode).Perm())
}

// removeSource removes what was copied from parent. It stops at a file that was written or added since.
func (node copiedNode) removeSource(parent folder) error {
	errModified := problem.New(problem.Conflict, "changed", "%q changed while it was moved to the trash, so it is still there. Try again.", node.name)
	stat, err := parent.stat(node.name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if node.stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		if stat.Ino != node.stat.Ino || stat.Size != node.stat.Size || stat.Mtim != node.stat.Mtim {
			return errModified
		}
		return unix.Unlinkat(parent.fd, node.name, 0)
	}
	directory, err := parent.child(node.name)
	if err != nil {
		return err
	}
	defer directory.Close()
	if stat.Mode&0o200 == 0 {
		system.ChmodFolder(parent.fd, node.name, 0o700) // a failure is reported by the unlink below
	}
	for _, child := range node.children {
		if err := child.removeSource(directory); err != nil {
			return err
		}
	}
	err = unix.Unlinkat(parent.fd, node.name, unix.AT_REMOVEDIR)
	if errors.Is(err, unix.ENOTEMPTY) {
		return errModified
	}
	return err
}

// removeTree is os.RemoveAll that also removes read-only directories. No command may have access to path.
func removeTree(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	fs.WalkDir(root.FS(), filepath.Base(path), func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			root.Chmod(name, 0o700) // a failure is reported by RemoveAll below
		}
		return nil
	})
	return os.RemoveAll(path)
}
