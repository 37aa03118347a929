package chat

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/workspace"
)

const (
	// homeMarks holds the names of the workspaces that may contain home data, and backfillKey.
	homeMarks = store.Bucket[bool]("home-marks")
	// backfillKey is set once the data from before this bucket existed has been examined. It is no valid workspace name.
	backfillKey = "/backfilled"
)

func (s *Service) hasWorkspaceMark(name string) (marked bool, err error) {
	err = s.DB.View(func(tx store.Tx) error {
		marked, _, err = homeMarks.Get(tx, name)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("read the home mark of workspace %q: %w", name, err)
	}
	return marked, nil
}

func (s *Service) saveWorkspaceMark(name string) error {
	if marked, err := s.hasWorkspaceMark(name); marked || err != nil {
		return err
	}
	if err := s.DB.Update(func(tx store.Tx) error { return homeMarks.Put(tx, name, true) }); err != nil {
		return fmt.Errorf("save the home mark of workspace %q: %w", name, err)
	}
	return nil
}

// refreshWorkspaceMark reports whether the workspace is marked, or must be because it holds an
// exported CSV, as after a restore or a rename outside the bridge.
func (s *Service) refreshWorkspaceMark(name string) (bool, error) {
	if err := s.backfillWorkspaceMarks(); err != nil {
		return false, err
	}
	if marked, err := s.hasWorkspaceMark(name); marked || err != nil {
		return marked, err
	}
	return s.containsHomeCSV(name), nil
}

// containsHomeCSV is false if the directory cannot be read.
func (s *Service) containsHomeCSV(name string) bool {
	root, err := s.Workspaces.Open(name)
	if err != nil {
		return false
	}
	defer root.Close()
	entries, _ := root.ReadDir(tools.HomeDataDirectory)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return strings.HasSuffix(entry.Name(), ".csv") })
}

// backfillWorkspaceMarks marks, once, the workspaces to which a release without marks has written home data.
func (s *Service) backfillWorkspaceMarks() error {
	if done, err := s.hasWorkspaceMark(backfillKey); done || err != nil {
		return err
	}
	written, err := s.Transcripts.FindHomeDataWorkspaces()
	if err != nil {
		return err
	}
	directories, err := s.Workspaces.List()
	if err != nil {
		return fmt.Errorf("list workspaces to backfill home marks: %w", err)
	}
	for _, directory := range directories {
		if !written[directory.Name] && !s.containsHomeCSV(directory.Name) {
			continue
		}
		if err := s.saveWorkspaceMark(directory.Name); err != nil {
			return err
		}
	}
	return s.saveWorkspaceMark(backfillKey)
}

// setWorkspaceMark sets or clears the mark at the user's request. Chats that have inherited it keep it.
func (s *Service) setWorkspaceMark(typedName string, marked bool) error {
	name, err := s.Workspaces.Existing(typedName)
	if err != nil {
		return err
	}
	if marked {
		return s.markWorkspace(s.life, name)
	}
	if s.containsHomeCSV(name) {
		return problem.New(problem.Conflict, "home_data", "Workspace %q still has CSV files of home data. Delete those in %s first.", name, tools.HomeDataDirectory)
	}
	s.mu.Lock() // so that no turn starts between the check and the deletion
	defer s.mu.Unlock()
	if err := s.checkIdleLocked(name); err != nil {
		return err
	}
	if err := s.DB.Update(func(tx store.Tx) error { return homeMarks.Delete(tx, name) }); err != nil {
		return fmt.Errorf("clear the home mark of workspace %q: %w", name, err)
	}
	return nil
}

// HomeMarkDependent has the home mark follow a workspace that is renamed, trashed or restored.
func (s *Service) HomeMarkDependent() workspace.Dependent {
	return workspace.Dependent{
		Moved:         s.moveWorkspaceMark,
		HoldsHomeData: s.refreshWorkspaceMark,
		MarkHomeData:  func(name string) error { return s.markWorkspace(s.life, name) },
	}
}

func (s *Service) moveWorkspaceMark(from, to string) error {
	return s.DB.Update(func(tx store.Tx) error {
		marked, _, err := homeMarks.Get(tx, from)
		if err != nil || !marked {
			return err
		}
		if to != "" {
			if err := homeMarks.Put(tx, to, true); err != nil {
				return err
			}
		}
		return homeMarks.Delete(tx, from)
	})
}
