package task

import (
	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

func (s *Service) busy(workspace string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.tasks {
		if e.Claim != nil && e.Settings.Workspace == workspace {
			return problem.New(problem.Conflict, "busy", "The task %q is running in this workspace. Wait for it, or stop it first.", e.Settings.Title)
		}
	}
	return nil
}

// moved is the tasks' workspace.Dependent.Moved.
func (s *Service) moved(from, to string) error {
	switch {
	case workspace.IsTrashKey(to):
		return s.pauseTrashedWorkspace(from, to)
	case workspace.IsTrashKey(from):
		return s.restoreTrashedWorkspace(from, to)
	}
	return s.relocateTasks(from, to)
}

// relocateTasks has a workspace's tasks follow it to its new name, or pause if it has none.
func (s *Service) relocateTasks(from, to string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var drafts []*draft
	for _, e := range s.tasks {
		if e.Settings.Workspace != from {
			continue
		}
		d := e.draft()
		if drafts = append(drafts, d); to != "" {
			d.Settings.Workspace = to
		} else {
			d.Paused, d.Problem = true, formatDeletedWorkspaceProblem(from)
		}
	}
	return s.commit(drafts...)
}
