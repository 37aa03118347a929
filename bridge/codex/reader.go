package codex

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/sandbox"
)

// A HomeReader is a Codex that lists and reads the threads of a user's own home.
//
// Codex migrates and repairs the databases of any home that it starts on. So it
// runs in a mount namespace with no network, where the whole file system is
// read-only and a tmpfs covers the home. That holds read-only mounts of the
// rollouts and a copy of the state database, and no settings or sign-in.
type HomeReader struct {
	*Session
	stateDirectory string
	stateVersion   string
}

// rolloutEntries are mounted from the home, if it has them.
var rolloutEntries = []string{"sessions", "archived_sessions", "session_index.jsonl", "rollout-images"}

// statePatterns match the databases with the threads' names, projects and current rollouts, and their write-ahead logs.
var statePatterns = []string{"state_*.sqlite", "state_*.sqlite-wal"}

// OpenHomeReader starts a HomeReader on home. The caller must close it.
func (h *Host) OpenHomeReader(ctx context.Context, home string) (*HomeReader, error) {
	home, err := filepath.Abs(home)
	if err == nil {
		home, err = filepath.EvalSymlinks(home)
	}
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(home)
	if err != nil {
		return nil, err
	}
	var owner sandbox.User
	if os.Geteuid() == 0 { // root does not parse another user's files
		owner = sandbox.User(info.Sys().(*syscall.Stat_t).Uid)
	}
	bubblewrap, err := h.options.findBubblewrap()
	if err != nil {
		return nil, err
	}
	reader := &HomeReader{stateDirectory: findStateDirectory(home)}
	reader.stateVersion = describeStateFiles(reader.stateDirectory)
	stateFiles, closeStateFiles, err := openStateFiles(reader.stateDirectory, owner)
	if err != nil {
		return nil, fmt.Errorf("open the state database in %s: %w", reader.stateDirectory, err)
	}
	defer closeStateFiles() // bubblewrap has copied them when Codex answers

	args := []string{"--unshare-user", "--unshare-net", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev", "--tmpfs", home}
	// Codex's own package may be installed inside the home.
	args = append(args, "--ro-bind", installation(h.options.Binary), installation(h.options.Binary))
	for _, name := range rolloutEntries {
		args = append(args, "--ro-bind-try", filepath.Join(home, name), filepath.Join(home, name))
	}
	for index, file := range stateFiles {
		args = append(args, "--file", strconv.Itoa(3+index), filepath.Join(home, filepath.Base(file.Name())))
	}
	temporaryDirectory := filepath.Join(home, "reader-tmp")
	args = append(args, "--dir", temporaryDirectory, "--", h.options.Binary, "app-server",
		"-c", `cli_auth_credentials_store="ephemeral"`, "-c", "analytics.enabled=false",
		"-c", "features.plugins=false", "-c", "features.apps=false", "-c", "features.background_paginated_rollout_migration=false")
	p, err := launch(func(ctx context.Context) *exec.Cmd {
		cmd := owner.Command(ctx, []string{h.options.getInstallationDirectory(), filepath.Dir(bubblewrap), home}, bubblewrap, args...)
		cmd.Env = []string{"CODEX_HOME=" + home, "HOME=" + home, "TMPDIR=" + temporaryDirectory, "SQLITE_TMPDIR=" + temporaryDirectory, "NO_COLOR=1"}
		cmd.ExtraFiles = stateFiles
		return cmd
	})
	if err != nil {
		return nil, err
	}
	if reader.Session, err = startSession(ctx, h, p, deaf{}); err != nil {
		return nil, err
	}
	return reader, nil
}

// IsStale reports whether the reader has ended, or the state database has changed since it was copied.
func (r *HomeReader) IsStale() bool {
	return r.Ended() || describeStateFiles(r.stateDirectory) != r.stateVersion
}

// Close stops the reader and waits for it.
func (r *HomeReader) Close() { r.stop() }

type deaf struct{}

func (deaf) Started(*Session)          {}
func (deaf) Notified(*Session, *Event) {}

// findBubblewrap returns the real path of bubblewrap itself, without the shim.
func (o *Options) findBubblewrap() (string, error) {
	if err := o.Sandbox.Install(o.Binary); err != nil { // Codex may not have started yet
		return "", fmt.Errorf("install the sandbox shim: %w", err)
	}
	path, err := filepath.EvalSymlinks(o.Sandbox.Bubblewrap())
	if err != nil {
		return "", fmt.Errorf("find bubblewrap: %w", err)
	}
	return path, nil
}

// findStateDirectory returns the sqlite_home of the home's config.toml, or else home.
func findStateDirectory(home string) string {
	var config struct {
		SQLiteHome string `toml:"sqlite_home"`
	}
	content, err := os.ReadFile(filepath.Join(home, "config.toml"))
	if err != nil || toml.Unmarshal(content, &config) != nil {
		return home
	}
	if relative, found := strings.CutPrefix(config.SQLiteHome, "~/"); found {
		userHome, _ := os.UserHomeDir()
		return filepath.Join(userHome, relative)
	}
	if filepath.IsAbs(config.SQLiteHome) {
		return config.SQLiteHome
	}
	return filepath.Join(home, config.SQLiteHome)
}

func findStateFiles(directory string) (paths []string) {
	for _, pattern := range statePatterns {
		names, _ := fs.Glob(os.DirFS(directory), pattern) // fails only for a malformed pattern
		for _, name := range names {
			paths = append(paths, filepath.Join(directory, name))
		}
	}
	return paths
}

// describeStateFiles returns a string that changes whenever the state database does.
func describeStateFiles(directory string) string {
	var description strings.Builder
	for _, path := range findStateFiles(directory) {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&description, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return description.String()
}

// openStateFiles opens the state databases and their logs for reading. Until
// closeFiles is called, a Codex that runs on them cannot checkpoint, so copies are consistent.
func openStateFiles(directory string, owner sandbox.User) (files []*os.File, closeFiles func(), err error) {
	var opened []*os.File
	closeFiles = func() {
		for _, file := range opened {
			file.Close()
		}
	}
	for _, path := range findStateFiles(directory) {
		if sharedMemory, err := openOwnedFile(path+"-shm", owner); err == nil {
			opened = append(opened, sharedMemory)
			lockAsSQLiteReader(sharedMemory)
		}
		file, err := openOwnedFile(path, owner)
		if errors.Is(err, fs.ErrNotExist) {
			continue // Codex removes the log when it exits
		}
		if err != nil {
			closeFiles()
			return nil, nil, err
		}
		opened = append(opened, file)
		files = append(files, file)
	}
	return files, closeFiles, nil
}

// openOwnedFile opens a regular file for reading. Unless owner is 0 it must be
// that user's, so that a link cannot make root read another file for them.
func openOwnedFile(path string, owner sandbox.User) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && (!info.Mode().IsRegular() || owner != 0 && info.Sys().(*syscall.Stat_t).Uid != uint32(owner)) {
		err = fmt.Errorf("%s is not a regular file of the home's owner", path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// lockAsSQLiteReader takes the first two read locks of a database's -shm file,
// which keep its log from being checkpointed or reset. It gives up after a second.
func lockAsSQLiteReader(sharedMemory *os.File) {
	const firstReadLockOffset = 123
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: firstReadLockOffset, Len: 2}
	for attempt := 0; attempt < 100 && unix.FcntlFlock(sharedMemory.Fd(), unix.F_SETLK, &lock) != nil; attempt++ {
		time.Sleep(10 * time.Millisecond)
	}
}
