package codex

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"codexbridge/bridge/store"
)

// PurgeCommand is the first argument with which this program runs package purge.
const PurgeCommand = "purge-codex-home"

// A PurgeRequest is that command's standard input, as JSON.
type PurgeRequest struct {
	Home         string
	LogDirectory string
	// DeletedThreads belong to deleted chats and may still exist, as one does that a fork refers to.
	DeletedThreads []string
}

const (
	// purgedMarker exists in the state directory while no purge is due. Removing
	// it works on a full disk, and it is absent after an upgrade and, since
	// backups exclude bridge.db.*, after a restore.
	purgedMarker = "bridge.db.codex-purged"
	// purgeIdleTimeout replaces a longer Options.SleepAfter while a purge waits for Codex to stop.
	purgeIdleTimeout = 30 * time.Second
	purgeTimeout     = 2 * time.Minute
)

func (h *Host) getPurgedMarkerPath() string {
	return filepath.Join(h.options.Places.State, purgedMarker)
}

// RequestPurge durably records that Codex's home holds text of a deleted chat.
// The host purges it when Codex next stops, or after a crash before Codex starts.
func (h *Host) RequestPurge() error {
	h.purgeMarker.Lock()
	defer h.purgeMarker.Unlock()
	h.purgeRequested.Store(true)
	h.Wake() // a sleeping Codex starts, deletes the threads, and stops again
	h.purgeSignal.Raise()
	err := os.Remove(h.getPurgedMarkerPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = store.SyncFolder(h.options.Places.State)
	}
	if err != nil {
		return fmt.Errorf("request a purge of Codex's home: %w", err)
	}
	return nil
}

func (h *Host) getIdleTimeout() time.Duration {
	if h.purgeRequested.Load() {
		return min(h.options.SleepAfter, purgeIdleTimeout)
	}
	return h.options.SleepAfter
}

// purgeIfDue must be called while Codex is stopped. After a failure, the purge stays due.
func (h *Host) purgeIfDue() {
	h.purgeMarker.Lock()
	h.purgeRequested.Store(false)
	_, err := os.Lstat(h.getPurgedMarkerPath())
	h.purgeMarker.Unlock()
	if err == nil {
		return
	}
	err = h.runPurgeProcess()
	if h.Purged != nil { // a failed purge may have removed files too
		err = errors.Join(err, h.Purged())
	}
	h.purgeMarker.Lock()
	defer h.purgeMarker.Unlock()
	if err == nil && !h.purgeRequested.Load() {
		err = os.WriteFile(h.getPurgedMarkerPath(), nil, 0o600)
	}
	if err != nil {
		slog.Warn("could not purge deleted chats from Codex's home; retrying when Codex next stops", "cause", err)
	}
}

// runPurgeProcess runs PurgeCommand as Codex's user, so that root parses none of Codex's files.
func (h *Host) runPurgeProcess() (err error) {
	places, user := h.options.Places, h.options.Sandbox.User
	if entries, err := os.ReadDir(places.CodexHome); err != nil || len(entries) == 0 {
		return err // Codex has never run
	}
	request := PurgeRequest{Home: places.CodexHome, LogDirectory: places.Run}
	if h.ListDeletedThreads != nil {
		if request.DeletedThreads, err = h.ListDeletedThreads(); err != nil {
			return fmt.Errorf("list the deleted threads: %w", err)
		}
	}
	input, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if err := user.Own(places.CodexHome); err != nil { // a restore may have changed the owner
		return fmt.Errorf("change the owner of %s: %w", places.CodexHome, err)
	}
	// It also runs at shutdown, so the host's context does not cancel it.
	ctx, cancel := context.WithTimeout(context.Background(), purgeTimeout)
	defer cancel()
	var stderr tail
	cmd := user.Command(ctx, []string{places.CodexHome, places.Run}, "/proc/self/exe", PurgeCommand)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr

	h.launching.Lock() // Paused waits, so a backup copies no half-written database
	defer h.launching.Unlock()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w%s", PurgeCommand, err, stderr.lastWords())
	}
	return nil
}
