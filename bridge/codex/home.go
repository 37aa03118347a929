package codex

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/store"
)

// Import copies a thread's record from another home into this session's, and
// returns a fork of it. The copies are never written to, so a later import can
// bring them up to date; bases names their threads.
func (s *Session) Import(ctx context.Context, home string, thread Thread, terms Terms) (fork string, bases []string, err error) {
	var newest string
	copied := map[string]bool{}
	for path := thread.Path; path != "" && !copied[path]; {
		copied[path] = true
		into, head, err := s.copyRollout(path)
		if err != nil {
			return "", bases, fmt.Errorf("copy %s: %w", path, err)
		}
		if bases = append(bases, head.Get("id").Str); newest == "" {
			newest = into
		}
		// A fork, or a thread that has been reverted, goes on from a part of another file.
		if path, err = findRollout(home, head.Get("history_base.thread_id").Str); err != nil {
			return "", bases, err
		}
	}
	if err := s.host.options.Sandbox.User.Own(filepath.Join(s.home, "sessions")); err != nil {
		return "", bases, err
	}
	fork, err = s.fork(ctx, table{"threadId": thread.ID, "path": newest, "excludeTurns": true}, terms)
	return fork, bases, err
}

// copyRollout returns where the copy is, and what its first line says of it.
func (s *Session) copyRollout(path string) (into string, head gjson.Result, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", head, err
	}
	defer file.Close()
	name := filepath.Base(path)
	line, _ := bufio.NewReader(file).ReadString('\n')
	date := strings.SplitN(strings.Replace(name, "T", "-", 1), "-", 5)
	if head = gjson.Get(line, "payload"); len(date) < 5 || !head.Get("id").Exists() {
		return "", head, errors.New("it is not a rollout of a kind that can be imported")
	}
	if _, err := file.Seek(0, 0); err != nil {
		return "", head, err
	}
	into = filepath.Join(s.home, "sessions", date[1], date[2], date[3], name)
	return into, head, store.WriteFile(into, file)
}

// findRollout returns the path of the rollout with this id, or nothing for no id.
func findRollout(home, id string) (string, error) {
	if id == "" {
		return "", nil
	}
	for _, pattern := range []string{"sessions/*/*/*/", "archived_sessions/"} {
		if found, _ := fs.Glob(os.DirFS(home), pattern+"rollout-*"+filepath.Base(id)+".jsonl"); len(found) > 0 {
			return filepath.Join(home, found[0]), nil
		}
	}
	return "", fmt.Errorf("the earlier part of the thread, %s, is missing from %s", id, home)
}
