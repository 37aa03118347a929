// Package skills keeps what people teach Codex: skills, instructions and plugins.
// Only Brief is on a turn's way, and nothing here wakes Codex.
//
// The files are the record of skills and instructions, so they may be edited by
// any means. Of a plugin, Codex gets the skills and nothing else. Its own
// plugin feature stays off, so it never sees a server or hook to start.
package skills

import (
	"cmp"
	"context"
	"log/slog"
	"strings"
	"sync"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// Service keeps skills, instructions and plugins. Set its fields, call Follow, then Run.
type Service struct {
	DB         *store.DB
	Workspaces *workspace.Folders
	Changes    *feed.Changes
	CodexHome  string
	User       sandbox.User // who owns what is in CodexHome
	Copies     string       // the folder for copies of marketplaces, which can be fetched again

	saved chan string // workspaces whose AGENTS.md has been saved; what does not fit is seen at the next turn

	editing    sync.Mutex // held from the check of a version until the new text is in place
	installing sync.Mutex

	fetching sync.Mutex
	borrowed struct{ url, copy string } // the archive of the remote plugin that was last looked into
}

// Follow keeps up with renamed and deleted workspaces, and with the file editor.
func (s *Service) Follow() {
	s.saved = make(chan string, 16)
	s.Workspaces.Depend(workspace.Dependent{Moved: func(from, to string) error {
		return s.change("skills", func(tx store.Tx) error {
			return cmp.Or(rekey(tx, switchedOff, from, to), moveHistory(tx, from, to), moveMarketplaces(tx, from, to))
		})
	}})
	s.Workspaces.OnEdit(func(name, path string) {
		if path == instructionsFile {
			select {
			case s.saved <- name:
			default:
			}
		} else if strings.HasPrefix(path, ".agents") {
			s.Changes.Note("skills")
		}
	})
}

// Run keeps each version that the file editor saves, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case name := <-s.saved:
			if _, err := s.instructions(name); err != nil {
				slog.Warn("could not keep a workspace's instructions", "cause", err)
			}
		}
	}
}

// change writes to the store, and tells the open pages.
func (s *Service) change(subject string, write func(store.Tx) error) error {
	defer s.Changes.Note(subject)
	return s.DB.Update(write)
}

// get returns the zero value for a key that is not there.
func get[T any](db *store.DB, bucket store.Bucket[T], key string) (value T, err error) {
	err = db.View(func(tx store.Tx) error {
		value, _, err = bucket.Get(tx, key)
		return err
	})
	return value, err
}

func all[T any](db *store.DB, bucket store.Bucket[T]) (values []T, err error) {
	err = db.View(func(tx store.Tx) error {
		values, err = bucket.All(tx, "")
		return err
	})
	return values, err
}

// rekey moves a value, or with an empty to, deletes it.
func rekey[T any](tx store.Tx, bucket store.Bucket[T], from, to string) error {
	value, found, err := bucket.Get(tx, from)
	if err == nil && found && to != "" {
		err = bucket.Put(tx, to, value)
	}
	return cmp.Or(err, bucket.Delete(tx, from))
}
