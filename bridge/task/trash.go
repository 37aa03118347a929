package task

import (
	"fmt"

	"codexbridge/bridge/store"
)

// A trashedTask is a task's state from before its workspace was moved to the trash.
type trashedTask struct {
	TaskID    string `json:"taskId"`
	TrashKey  string `json:"trashKey"`
	Workspace string `json:"workspace"`
	Paused    bool   `json:"paused,omitempty"`
	Problem   string `json:"problem,omitempty"`
}

const trashedTasks = store.Bucket[trashedTask]("trashed-tasks") // by task

func formatDeletedWorkspaceProblem(name string) string {
	return fmt.Sprintf("Its workspace %q was deleted. Choose another, or resume it in an empty one.", name)
}

// pauseTrashedWorkspace pauses a workspace's tasks, and records their state for restoreTrashedWorkspace.
func (s *Service) pauseTrashedWorkspace(name, trashKey string) error {
	if err := s.recordTrashedTasks(name, trashKey); err != nil {
		return fmt.Errorf("record the tasks of workspace %q: %w", name, err)
	}
	return s.relocateTasks(name, "")
}

// recordTrashedTasks skips a task that an earlier deletion has paused, which makes it idempotent.
func (s *Service) recordTrashedTasks(name, trashKey string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.DB.Update(func(tx store.Tx) error {
		for _, task := range s.tasks {
			if task.Settings.Workspace != name || task.Problem == formatDeletedWorkspaceProblem(name) {
				continue
			}
			state := trashedTask{TaskID: task.id, TrashKey: trashKey, Workspace: name, Paused: task.Paused, Problem: task.Problem}
			if err := trashedTasks.Put(tx, task.id, state); err != nil {
				return err
			}
		}
		return nil
	})
}

// restoreTrashedWorkspace returns the tasks recorded under trashKey to their earlier state, in the workspace name.
// A task that the user has resumed or moved since is left as it is. An empty name only drops the records.
func (s *Service) restoreTrashedWorkspace(trashKey, name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var states []trashedTask
	err := s.DB.View(func(tx store.Tx) error {
		return trashedTasks.Each(tx, "", "", func(_ string, state trashedTask) error {
			if state.TrashKey == trashKey {
				states = append(states, state)
			}
			return nil
		})
	})
	if err != nil {
		return fmt.Errorf("load the tasks of %s: %w", trashKey, err)
	}
	var drafts []*draft
	for _, state := range states {
		task := s.tasks[state.TaskID]
		if name == "" || task == nil || task.Settings.Workspace != state.Workspace || task.Problem != formatDeletedWorkspaceProblem(state.Workspace) {
			continue
		}
		restored := task.draft()
		restored.Settings.Workspace = name
		restored.Paused = state.Paused
		restored.Problem = state.Problem
		restored.Seen = s.now() // runs that fell due meanwhile are not caught up
		drafts = append(drafts, restored)
	}
	if err := s.commit(drafts...); err != nil {
		return fmt.Errorf("restore the tasks of workspace %q: %w", name, err)
	}
	return s.DB.Update(func(tx store.Tx) error {
		for _, state := range states {
			if err := trashedTasks.Delete(tx, state.TaskID); err != nil {
				return err
			}
		}
		return nil
	})
}
