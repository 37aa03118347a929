package undo

import (
	"cmp"
	"slices"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/workspace"
)

// ConflictChoice is what becomes of files that hold another's work. With none, a conflict changes nothing.
type ConflictChoice string

const (
	Keep      ConflictChoice = "keep"
	Overwrite ConflictChoice = "overwrite"
)

// Values lists the choices.
func (ConflictChoice) Values() []ConflictChoice { return []ConflictChoice{"", Keep, Overwrite} }

// UndoRequest asks for a turn's changes to be taken back, or made again.
type UndoRequest struct {
	Redo      bool           `json:"redo,omitempty"`
	Later     bool           `json:"later,omitempty" jsonschema:"include every later turn of the chat"`
	Preview   bool           `json:"preview,omitempty" jsonschema:"only list what would be done"`
	Conflicts ConflictChoice `json:"conflicts,omitempty" jsonschema:"keep those files and restore the rest, or overwrite them, which the opposite request takes back"`
}

// syncEach is how many files are synced one by one. For more, syncing the whole file system is quicker.
const syncEach = 16

// Apply undoes or redoes the changes that are recorded under id, for a chat. It
// can be repeated, and after a failure or a crash, doing so finishes the job.
func (h *History) Apply(name, id, chat string, request UndoRequest) (report ChangeReport, err error) {
	if err := request.validateFields(); err != nil {
		return report, err
	}
	err = h.space(name).use(false, func(l *ledger) error {
		report, err = l.applyRecord(id, chat, request)
		return err
	})
	return report, err
}

func (request UndoRequest) validateFields() error {
	if !slices.Contains(request.Conflicts.Values(), request.Conflicts) {
		return problem.New(problem.Invalid, "bad_choice", "The choice for conflicts must be keep or overwrite.")
	}
	return nil
}

// checkConflicts returns an error if preview has conflicts and request makes no choice for them.
func (request UndoRequest) checkConflicts(preview ChangeReport) error {
	conflicts := slices.DeleteFunc(slices.Clone(preview.Files), func(f ChangedFile) bool { return f.Conflict == "" })
	if len(conflicts) > 0 && request.Conflicts == "" {
		return problem.New(problem.Conflict, "undo_conflict", "Nothing was changed, because other work is in the way: %s.", Names(conflicts, 5, Quoted))
	}
	return nil
}

func (l *ledger) applyRecord(id, chat string, request UndoRequest) (report ChangeReport, err error) {
	root, err := l.workspaces.Open(l.name)
	if err != nil {
		return report, err
	}
	defer root.Close()
	if err := l.sweep(root, nil); err != nil {
		return report, err
	}
	list, err := l.load(id)
	if err != nil {
		return report, err
	}
	var steps []step
	err = l.db.View(func(tx store.Tx) (err error) {
		steps, err = plan(tx, list, request.Redo, request.Conflicts == Overwrite)
		return err
	})
	if report = l.report(list, steps); err != nil || request.Preview {
		return report, err
	}
	if err := request.checkConflicts(report); err != nil {
		return report, err
	}
	if steps = slices.DeleteFunc(steps, func(s step) bool { return !s.chosen }); len(steps) == 0 {
		return report, nil
	}
	if err := l.take(root, id, chat, steps); err != nil {
		return report, err
	}
	list, err = l.load(id)
	report.Undone = slices.ContainsFunc(list, func(c listed) bool { return c.Undone })
	return report, err
}

// take carries out the steps, and records those that succeeded.
func (l *ledger) take(root *workspace.Root, id, chat string, steps []step) error {
	if l.Restored != nil {
		defer l.Restored()
	}
	var paths []string
	var displacing []step
	for i, s := range steps {
		if paths = append(paths, s.path); !s.alike(s.from) && !s.alike(s.to) {
			steps[i].from = s.found.version
			displacing = append(displacing, steps[i])
		}
	}
	l.edited(paths...)
	// What is about to be overwritten is in the record first, so that no crash can lose it.
	if err := l.note(id, "", displacing, false); err != nil {
		return err
	}
	var taken []step
	err := l.db.View(func(tx store.Tx) (err error) {
		r := restorer{root: root, tx: tx, pack: l.pack, sync: len(steps) <= syncEach}
		defer r.close()
		taken, err = r.run(steps)
		return err
	})
	slices.SortFunc(taken, func(a, b step) int { return cmp.Compare(a.path, b.path) })
	return cmp.Or(err, l.note(id, chat, taken, true))
}

// note stores the steps' sides, and once they are taken, turns them round and leaves word for the model.
func (l *ledger) note(id, chat string, steps []step, taken bool) error {
	if len(steps) == 0 {
		return nil
	}
	return l.db.Update(func(tx store.Tx) error {
		var list []listed
		for _, s := range steps {
			c, from, to := change{Before: s.Before, After: s.After, Shared: s.Shared, Undone: s.Undone != taken}, s.from, s.to
			if taken {
				from, to = to, from
			}
			if ownFrom, ownTo := c.sides(); from != ownFrom || to != ownTo {
				c.Placed, c.Displaced = &from, &to
			}
			if err := changes.Put(tx, id+"/"+s.path, c); err != nil {
				return err
			}
			list = append(list, listed{s.path, c})
		}
		if !taken {
			return nil
		}
		return untold.Put(tx, chat+"/"+id, news(l.report(list, nil)))
	})
}
