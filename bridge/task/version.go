package task

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"codexbridge/bridge/problem"
)

var errVersionConflict = problem.New(problem.Conflict, "changed", "The task was changed after you read it, so nothing was saved. Read it again and repeat your edit.")

// TaskUpdate replaces a task's settings and texts.
type TaskUpdate struct {
	Version string `json:"version,omitempty" jsonschema:"of the task that was edited; if given and no longer current, the update is refused with 409 changed"`
	TaskSpec
}

// computeVersion hashes the editable fields, so runs and pauses do not change the version.
func computeVersion(spec TaskSpec) (string, error) {
	encoded, err := json.Marshal(spec)
	if err != nil {
		return "", fmt.Errorf("encode the task for its version: %w", err)
	}
	hash := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", hash[:12]), nil
}

// checkVersionLocked returns errVersionConflict if update is based on an outdated version.
// It accepts an update that equals the stored task, so that a request can be repeated.
func (s *Service) checkVersionLocked(e *entry, update TaskUpdate) error {
	if update.Version == "" {
		return nil
	}
	storedTexts, err := s.textsOf(e.id)
	if err != nil {
		return fmt.Errorf("read the texts of task %s: %w", e.id, err)
	}
	currentVersion, err := computeVersion(TaskSpec{e.Settings, storedTexts})
	if err != nil || update.Version == currentVersion {
		return err
	}
	if err := update.tidy(s.now()); err != nil {
		return err
	}
	updatedVersion, err := computeVersion(update.TaskSpec)
	if err != nil || updatedVersion == currentVersion {
		return err
	}
	return errVersionConflict
}
