package undo

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"codexbridge/bridge/store"
)

var errRollBack = errors.New("roll back the simulated Undo")

// previewSeries reports what request would do if it were applied to the records recordIDs in that order.
// It updates the index as each Undo would, in a transaction that is rolled back.
func (l *ledger) previewSeries(recordIDs []string, request UndoRequest) (ChangeReport, error) {
	byPath := map[string]step{}
	var allChanges []listed
	err := l.db.Update(func(tx store.Tx) error {
		for _, id := range recordIDs {
			list, err := changesOf(tx, id)
			if err != nil {
				return err
			}
			steps, err := plan(tx, list, request.Redo, request.Conflicts == Overwrite)
			if err != nil {
				return err
			}
			allChanges = append(allChanges, list...)
			for _, s := range steps {
				byPath[s.path] = mergeSteps(byPath[s.path], s)
				if !s.chosen {
					continue
				}
				if err := put(tx, files, indexKey(s.path), entry{version: s.to}); err != nil {
					return err
				}
			}
		}
		return errRollBack
	})
	if !errors.Is(err, errRollBack) {
		return ChangeReport{}, err
	}
	steps := []step{}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if s := byPath[path]; s.from != s.to || s.conflict != "" {
			steps = append(steps, s)
		}
	}
	return l.report(allChanges, steps), nil
}

// mergeSteps combines two consecutive steps on one path. If there is no first step, it is the zero value.
func mergeSteps(first, second step) step {
	if first.path == "" {
		return second
	}
	merged := first
	merged.to = second.to
	merged.conflict = cmp.Or(first.conflict, second.conflict)
	merged.blocked = first.blocked || second.blocked
	if second.omitted() != "" {
		merged.change = second.change
	}
	merged.Shared = first.Shared || second.Shared
	return merged
}

// ApplySeries is Apply for several turns, whose records recordIDs are given oldest first. Undo takes
// them newest first and Redo oldest first. Without a choice for conflicts, one in any turn changes nothing.
func (h *History) ApplySeries(workspaceName string, recordIDs []string, chatID string, request UndoRequest) (ChangeReport, error) {
	if err := request.validateFields(); err != nil {
		return ChangeReport{}, err
	}
	report := ChangeReport{Files: []ChangedFile{}, ExpiredTurnCount: len(recordIDs)}
	if len(recordIDs) == 0 {
		return report, nil
	}
	err := h.space(workspaceName).use(false, func(l *ledger) error {
		if err := l.refresh(); err != nil {
			return err
		}
		keptIDs, err := l.filterKeptRecords(recordIDs)
		if err != nil {
			return err
		}
		if !request.Redo {
			slices.Reverse(keptIDs)
		}
		if report, err = l.previewSeries(keptIDs, request); err != nil {
			return err
		}
		report.ExpiredTurnCount = len(recordIDs) - len(keptIDs)
		if request.Preview {
			return nil
		}
		if err := request.checkConflicts(report); err != nil {
			return err
		}
		report.Undone = false
		for _, id := range keptIDs {
			turnReport, err := l.applyRecord(id, chatID, request)
			if err != nil {
				return err
			}
			report.Undone = report.Undone || turnReport.Undone
		}
		return nil
	})
	if errors.Is(err, errNotKept) && report.ExpiredTurnCount == len(recordIDs) { // the workspace has no ledger
		return report, nil
	}
	return report, err
}

func (l *ledger) filterKeptRecords(recordIDs []string) (keptIDs []string, err error) {
	err = l.db.View(func(tx store.Tx) error {
		for _, id := range recordIDs {
			if records.Any(tx, id) {
				keptIDs = append(keptIDs, id)
			}
		}
		return nil
	})
	return keptIDs, err
}
