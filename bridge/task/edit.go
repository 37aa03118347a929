package task

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

// NewTask describes a task to be made.
type NewTask struct {
	RequestID string `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat returns the same task"`
	TaskSpec
}

// TaskPreview is what a rule would do.
type TaskPreview struct {
	Zone  string      `json:"zone"`
	When  string      `json:"when"`
	Times []time.Time `json:"times" jsonschema:"the next three"`
}

// Preview returns a rule's next times. Given the id of a task that has this
// very rule, it shows what is left of it, which may be nothing.
func (s *Service) Preview(id string, repeat Repeat) (TaskPreview, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	repeat, err := repeat.tidy(now)
	if err != nil {
		return TaskPreview{}, err
	}
	times := unspent{schedule: repeat.schedule(s.zone)}
	if e := s.tasks[id]; e != nil && reflect.DeepEqual(e.Settings.Repeat, repeat) {
		times.spent = e.Spent
	} else {
		err = repeat.begins(now)
	}
	return TaskPreview{s.zone.String(), repeat.String(), Upcoming(times, now, 3)}, err
}

// Create saves a new task.
func (s *Service) Create(ctx context.Context, in NewTask) (TaskDetail, error) {
	id := uuid.NewSHA1(uuid.Nil, []byte(cmp.Or(in.RequestID, uuid.NewString()))).String()
	err := s.checkEntities(ctx, TaskSettings{}, in.TaskSettings)
	if err != nil {
		return TaskDetail{}, err
	}
	s.mu.Lock()
	if len(s.tasks) >= maxTasks && s.tasks[id] == nil {
		err = problem.New(problem.Conflict, "too_many_tasks", "There are %d tasks already. Delete one first.", maxTasks)
	} else if s.tasks[id] == nil {
		err = s.save((&entry{id: id}).draft(), in.TaskSpec)
	}
	s.mu.Unlock()
	if err != nil {
		return TaskDetail{}, err
	}
	return s.Get(id)
}

// Replace changes a task. Unless its rule changes, so does none of its timing.
func (s *Service) Replace(ctx context.Context, id string, update TaskUpdate) (TaskDetail, error) {
	old, err := s.Get(id)
	if err != nil {
		return TaskDetail{}, err
	}
	entityErr := s.checkEntities(ctx, old.TaskSettings, update.TaskSettings)
	err = s.with(id, func(d *draft) error {
		// The conflict takes precedence: an outdated update may name an entity that has since been renamed.
		if err := s.checkVersionLocked(d.of, update); err != nil {
			return err
		}
		if entityErr != nil {
			return entityErr
		}
		return s.save(d, update.TaskSpec)
	})
	if err != nil {
		return TaskDetail{}, err
	}
	return s.Get(id)
}

func (s *Service) save(d *draft, spec TaskSpec) (err error) {
	now := s.now()
	if err := cmp.Or(spec.tidy(now), s.Notices.Check(spec.Destinations, d.Settings.Destinations)); err != nil {
		return err
	}
	if s.Core == nil && spec.needsHome() {
		return errNoHome
	}
	if !reflect.DeepEqual(spec.Repeat, d.Settings.Repeat) {
		d.cursor, err = cursor{Seen: now}, spec.Repeat.begins(now)
	}
	if err == nil && spec.Chat != "" {
		var target transcript.Record
		if target, err = s.target(spec.Chat); target.Provider != transcript.Codex {
			err = problem.New(problem.Conflict, "codex_only", "A task cannot run in a Claude Code chat, which is outside the sandbox.")
		} else if target.Shared {
			err = problem.New(problem.Conflict, "not_attached", "A task cannot run in a chat of an attached app-server, which is outside the sandbox.")
		}
	} else if err == nil {
		spec.Workspace, err = s.Workspaces.Ensure(spec.Workspace)
	}
	if err != nil {
		return err
	}
	if spec.Chat != d.Settings.Chat || spec.Workspace != d.Settings.Workspace {
		d.Problem = ""
	}
	if spec.Notify != d.Settings.Notify || !slices.Equal(spec.Destinations.To, d.Settings.Destinations.To) {
		d.Alerted = "" // whoever is to hear now has not been told
	}
	d.Settings, d.texts = spec.TaskSettings, &spec.TaskTexts
	return s.commit(d)
}

// Pause stops a task from starting by itself. A run under way goes on.
func (s *Service) Pause(id string) error {
	return s.with(id, func(d *draft) error {
		d.Paused = true
		return s.commit(d)
	})
}

// Resume undoes a pause, and looks only forward.
func (s *Service) Resume(id string) error {
	return s.with(id, func(d *draft) error {
		if !d.Paused {
			return nil
		}
		if d.Settings.Chat != "" {
			if _, err := s.target(d.Settings.Chat); err != nil {
				return err
			}
		}
		d.Paused, d.Problem, d.Failures, d.Alerted, d.Seen = false, "", 0, "", s.now()
		return s.commit(d)
	})
}

// Delete stops the task's run and removes the task with its history. Its chats stay.
func (s *Service) Delete(id string) error {
	return s.with(id, func(d *draft) error {
		if err := s.DB.Update(func(tx store.Tx) (err error) {
			if d.Claim != nil {
				err = s.keep(tx, d.ending(Cancelled, "task_deleted", "The task was deleted.").event(d))
			}
			return cmp.Or(err, erase(tx, id))
		}); err != nil {
			return err
		}
		delete(s.tasks, id)
		d.of.cancel()
		s.referencesStale.Raise()
		s.changed(d.Settings.Trigger != nil)
		return nil
	})
}
