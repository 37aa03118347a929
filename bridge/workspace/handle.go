package workspace

import (
	"slices"
	"sync"

	"codexbridge/bridge/problem"
)

const (
	maxBatchCount    = 256
	maxBatchIDLength = 64
)

// A handle identifies a workspace across renames.
type handle struct {
	name string // guarded by handleTable.mu; empty once the workspace is deleted or trashed
}

type uploadBatch struct {
	id     string
	handle *handle
}

// handleTable maps workspace names and upload batches to handles.
type handleTable struct {
	mu      sync.Mutex
	byName  map[string]*handle
	batches []uploadBatch // least recently used first
}

func (t *handleTable) getHandle(name string) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName == nil {
		t.byName = map[string]*handle{}
	}
	if t.byName[name] == nil {
		t.byName[name] = &handle{name: name}
	}
	return t.byName[name]
}

func (t *handleTable) getName(h *handle) (string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if h.name == "" {
		return "", problem.New(problem.NotFound, "no_workspace", "The workspace has been deleted.")
	}
	return h.name, nil
}

// renameHandle invalidates the handle if to is empty or a trash key.
func (t *handleTable) renameHandle(from, to string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	h := t.byName[from]
	if h == nil {
		return
	}
	delete(t.byName, from)
	h.name = ""
	if to != "" && !IsTrashKey(to) {
		h.name = to
		t.byName[to] = h
	}
}

// findBatch returns nil for an unknown batchID.
func (t *handleTable) findBatch(batchID string) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, batch := range t.batches {
		if batch.id == batchID {
			return batch.handle
		}
	}
	return nil
}

// touchBatch makes batchID the most recently used, and drops the least recently used beyond maxBatchCount.
func (t *handleTable) touchBatch(batchID string, h *handle) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.batches = slices.DeleteFunc(t.batches, func(batch uploadBatch) bool { return batch.id == batchID })
	t.batches = append(t.batches, uploadBatch{batchID, h})
	if len(t.batches) > maxBatchCount {
		t.batches = slices.Delete(t.batches, 0, 1)
	}
}

// getCurrentName returns the workspace's name after any rename since it was opened.
func (r *Root) getCurrentName() (string, error) { return r.folders.handles.getName(r.handle) }

// OpenForBatch opens the workspace that the first call with batchID named, under its current name,
// so that a rename does not interrupt a multi-file upload. It waits for a rename in progress.
func (f *Folders) OpenForBatch(name, batchID string) (*Root, error) {
	if len(batchID) > maxBatchIDLength {
		return nil, problem.New(problem.Invalid, "bad_batch", "The batch parameter holds up to %d bytes.", maxBatchIDLength)
	}
	f.changing.Lock()
	defer f.changing.Unlock()
	var err error
	if h := f.handles.findBatch(batchID); h != nil {
		name, err = f.handles.getName(h)
	} else {
		name, err = f.Existing(name)
	}
	if err != nil {
		return nil, err
	}
	root, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	f.handles.touchBatch(batchID, root.handle)
	return root, nil
}
