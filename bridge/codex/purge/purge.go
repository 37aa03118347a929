// Package purge removes what deleted chats leave in the home of a stopped Codex:
// rows and free pages in its SQLite databases, and the parts of rollouts that no remaining thread refers to.
//
// Codex's user can write those files, so Run belongs in a process of that user.
// Each step can be repeated, so an interrupted Run is completed by the next.
package purge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"codexbridge/bridge/codex"
)

// cachePatterns match what Codex rebuilds on demand or the bridge never reads.
// A write-ahead log goes before its database, to which it would otherwise be applied when that is recreated.
var cachePatterns = []string{
	"thread_history_*.sqlite-*", "thread_history_*.sqlite", "logs_*.sqlite-*", "logs_*.sqlite",
	"turn_metadata_*.sqlite-*", "turn_metadata_*.sqlite", "session_index.jsonl", "generated_images", "db-backups",
}

// Main reads a codex.PurgeRequest from input, runs it and returns the exit status.
func Main(input io.Reader, errorOutput io.Writer) int {
	var request codex.PurgeRequest
	err := json.NewDecoder(input).Decode(&request)
	if err == nil {
		err = Run(request)
	}
	if err != nil {
		fmt.Fprintln(errorOutput, err)
		return 1
	}
	return 0
}

// Run purges request.Home, which no Codex may have open.
func Run(request codex.PurgeRequest) error {
	// The history cache holds byte offsets into the rollouts, so it goes before they are truncated.
	for _, directory := range []string{request.Home, request.LogDirectory} {
		if err := removeCaches(directory); err != nil {
			return fmt.Errorf("remove the caches in %s: %w", directory, err)
		}
	}
	index, err := readThreadIndex(request.Home, request.DeletedThreads)
	if err != nil {
		return fmt.Errorf("read the thread index: %w", err)
	}
	// The two are independent: on a full disk, the first frees space for the second.
	trimErr := trimRollouts(request.Home, index)
	vacuumErr := vacuumDatabases(request.Home, index)
	return errors.Join(trimErr, vacuumErr)
}

func removeCaches(directory string) error {
	for _, pattern := range cachePatterns {
		for _, path := range findFiles(directory, pattern) {
			if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// findFiles returns the paths under directory that match pattern, in lexical order.
func findFiles(directory, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(directory), pattern) // fails only for a malformed pattern
	for _, name := range names {
		paths = append(paths, filepath.Join(directory, name))
	}
	return paths
}

// requireRegularFile refuses a symbolic link, and a named pipe that would block an open.
func requireRegularFile(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	return nil
}
