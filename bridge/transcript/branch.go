package transcript

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/google/uuid"

	"codexbridge/bridge/store"
)

// A rerun saves the whole chat as an archived chat, its branch, in the transaction that drops
// the later items. Both records then name the same thread as CopyOnWrite. Each chat forks that
// thread before its next turn, so no crash or order of use can give one of them the other's context.

// branchIDVersion is the UUID version of branch ids, and of no other chat id.
const branchIDVersion = 8

// GetBranchID returns the id of the branch that is saved when the rerun messageID begins in chatID.
func GetBranchID(chatID, messageID string) string {
	return uuid.NewHash(sha256.New(), uuid.Nil, []byte(chatID+"/"+messageID), branchIDVersion).String()
}

// saveBranch stores an archived copy of r under branchID, and updates r for a rerun. Call it before rewind.
func (s *Store) saveBranch(tx store.Tx, r *Record, branchID string) (Chat, error) {
	branch := r.newCopy(branchID, "Before rerun: ")
	branch.Archived = true
	branch.State = Idle
	branch.CreatedAt = now()
	branch.UpdatedAt = branch.CreatedAt
	branch.BranchOf = r.ID
	branch.Goal = r.Goal
	if r.Shared {
		// Other clients use the thread too, so it is reverted in place, after the branch has been given a fork of it.
		if r.Rewind == "" {
			r.PendingBranch = branchID
		}
		branch.Goal = nil
	} else if r.Thread != "" {
		branch.Thread = r.Thread
		branch.Rewind = r.Rewind
		branch.Unmarked = r.Unmarked
		branch.CopyOnWrite = true
		r.CopyOnWrite = true
	}
	endSeq, err := lastSeq(tx, r.ID)
	if err != nil {
		return Chat{}, err
	}
	if err := os.RemoveAll(filepath.Join(s.files, branchID)); err != nil { // left by an attempt that did not commit
		return Chat{}, err
	}
	if err := s.copyItems(tx, *r, branch, endSeq); err != nil {
		return Chat{}, fmt.Errorf("copy items to branch %s: %w", branchID, err)
	}
	return branch.Chat, branch.put(tx, Record{})
}

// beginRerun saves the branch of message and drops the items that message replaces.
func (s *Store) beginRerun(tx store.Tx, r *Record, message Message) (Chat, error) {
	branch, err := s.saveBranch(tx, r, GetBranchID(r.ID, message.ID))
	if err != nil {
		return Chat{}, err
	}
	if err := r.rewind(tx, message.Replaces); err != nil {
		return Chat{}, err
	}
	if !r.Shared && !items.Any(tx, r.ID+"/") { // no context is kept, so the next turn starts a new thread
		r.setThread("")
		r.Identity = ""
	}
	return branch, nil
}

// setThread gives the chat a thread that no other chat uses and that has no turns to drop.
func (r *Record) setThread(thread string) {
	r.Thread = thread
	r.Rewind = ""
	r.Unmarked = ""
	r.CopyOnWrite = false
}

// StartThread gives the chat a new, empty thread of the account identity.
func (s *Store) StartThread(chatID, thread, identity string) error {
	_, err := s.Update(chatID, func(r *Record) {
		r.setThread(thread)
		r.Identity = identity
		r.ContextUsed = 0
		r.Goal = nil
	})
	return err
}

// MoveToFork makes the chat continue in forkThread, a fork of sourceThread that has the given goal.
// If no other chat has the turns that the fork leaves out, sourceThread becomes an orphan.
func (s *Store) MoveToFork(chatID, sourceThread, forkThread string, goal *Goal) error {
	_, err := s.write(chatID, func(tx store.Tx, r *Record) error {
		moved := map[string]Mark{}
		err := marks.Each(tx, chatID+"/", ordinal(1), func(key string, mark Mark) error {
			if mark.Thread == sourceThread {
				moved[key] = Mark{Thread: forkThread, Turn: mark.Turn, Whole: mark.Whole}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if r.Thread == sourceThread { // it can be deleted only together with the fork
			moved[itemKey(chatID, 0)+"/"+sourceThread] = Mark{Thread: sourceThread}
		}
		for key, mark := range moved {
			if err := marks.Put(tx, key, mark); err != nil {
				return err
			}
		}
		isSoleUser, err := r.isSoleUserOfCutThread(tx)
		if err != nil {
			return err
		}
		if isSoleUser {
			if err := orphans.Put(tx, r.Thread, r.Thread); err != nil {
				return err
			}
		}
		r.setThread(forkThread)
		r.ContextUsed = 0
		r.Goal = goal
		return nil
	}, nil)
	return err
}

// isSoleUserOfCutThread reports whether r's thread has turns that a rerun dropped, and is no other chat's Thread.
func (r Record) isSoleUserOfCutThread(tx store.Tx) (bool, error) {
	if r.Shared || r.Thread == "" || r.Cut() == (Cut{}) {
		return false, nil
	}
	inUse, err := r.isThreadInOtherChat(tx, r.Thread)
	return !inUse, err
}

// ListPendingCuts returns the chats whose thread still has the turns of a branch that no longer uses it.
func (s *Store) ListPendingCuts() ([]Record, error) {
	var records []Record
	err := s.db.View(func(tx store.Tx) error {
		return chats.Where(tx, "", "", containsAny(`"copyOnWrite":true`), func(_ string, record Record) error {
			isSoleUser, err := record.isSoleUserOfCutThread(tx)
			if isSoleUser {
				records = append(records, record)
			}
			return err
		})
	})
	if err != nil {
		return nil, fmt.Errorf("list the chats with a pending cut: %w", err)
	}
	return records, nil
}

// orphanThreads schedules the deletion of r's threads, except one that another chat has yet to fork.
func (r Record) orphanThreads(tx store.Tx) error {
	allMarks, err := marks.All(tx, r.ID+"/")
	if err != nil {
		return err
	}
	threads := map[string]bool{r.Thread: true}
	for _, mark := range allMarks {
		if !mark.Borrowed {
			threads[mark.Thread] = true
		}
	}
	delete(threads, "")
	for thread := range threads {
		inUse, err := r.isThreadInOtherChat(tx, thread)
		if err != nil {
			return err
		}
		if inUse {
			continue
		}
		if err := orphans.Put(tx, thread, thread); err != nil {
			return err
		}
	}
	return nil
}

// isThreadInOtherChat reports whether a chat other than r has thread as its Thread.
func (r Record) isThreadInOtherChat(tx store.Tx, thread string) (found bool, err error) {
	if thread == r.Thread && !r.CopyOnWrite {
		return false, nil
	}
	field := []byte(`"thread":` + strconv.Quote(thread))
	err = chats.Where(tx, "", "", func(data []byte) bool { return bytes.Contains(data, field) }, func(id string, _ Record) error {
		found = found || id != r.ID
		return nil
	})
	return found, err
}

// removeUncommittedBranches deletes the files linked for a branch whose transaction never committed. The caller holds s.writing.
func (s *Store) removeUncommittedBranches() error {
	entries, err := os.ReadDir(s.files)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		id, err := uuid.Parse(entry.Name())
		if err != nil || id.Version() != branchIDVersion || s.Exists(entry.Name()) {
			continue
		}
		if err := os.RemoveAll(filepath.Join(s.files, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
