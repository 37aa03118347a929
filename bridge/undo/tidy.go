package undo

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"codexbridge/bridge/store"
)

// trim drops the oldest records that are over the limits, but none of a running turn.
func (s *space) trim(tx store.Tx, t *tally) error {
	var count int
	var size int64
	doomed := map[string]record{}
	s.mu.Lock()
	running := slices.Clone(s.Turns)
	s.mu.Unlock()
	err := records.Backward(tx, "", "", func(id string, r record) error {
		count, size = count+1, size+r.Bytes
		over := count > s.limits.turns || count > 1 && size > s.limits.history
		if over && !slices.ContainsFunc(running, func(t *Turn) bool { return t.ID == id }) {
			doomed[id] = r
		}
		return nil
	})
	for id, r := range doomed {
		t.Garbage += r.Bytes
		err = cmp.Or(err, drop(tx, id))
	}
	return err
}

func drop(tx store.Tx, id string) error {
	return cmp.Or(records.Delete(tx, id), changes.DeleteAll(tx, id+"/", ""))
}

// collect frees the contents that neither the index nor any record needs.
func (l *ledger) collect() error {
	var live []extent
	err := l.db.Update(func(tx store.Tx) error {
		needed, dead := map[string]bool{}, []string(nil)
		t, _, err := tallies.Get(tx, tallyKey)
		t.Garbage, t.End = 0, 0
		err = cmp.Or(err,
			files.Each(tx, "", "", func(_ string, e entry) error {
				needed[e.Sum] = true
				return nil
			}),
			changes.Each(tx, "", "", func(_ string, c change) error {
				from, to := c.sides()
				needed[c.Before.Sum], needed[c.After.Sum], needed[from.Sum], needed[to.Sum] = true, true, true, true
				return nil
			}),
			blobs.Each(tx, "", "", func(sum string, at extent) error {
				if needed[sum] {
					live, t.End = append(live, at), max(t.End, at.Offset+at.Size)
				} else {
					dead = append(dead, sum)
				}
				return nil
			}))
		for _, sum := range dead {
			err = cmp.Or(err, blobs.Delete(tx, sum))
		}
		return cmp.Or(err, tallies.Put(tx, tallyKey, t))
	})
	if err != nil {
		return err
	}
	return l.pack.keepOnly(live)
}

// Chats tells Prune which records are still in use.
type Chats interface {
	// Exists is false only if the chat has been deleted.
	Exists(chatID string) bool
	// FindChangeOwners maps the id of each record that a chat of the workspace lists to one such chat.
	FindChangeOwners(workspaceName string) (map[string]string, error)
}

// Prune drops the records that no chat lists any more. It writes nothing if no record's chat has been deleted.
func (h *History) Prune(chats Chats) (failed error) {
	for _, s := range h.stored() {
		if err := s.use(false, func(l *ledger) error { return l.prune(chats) }); !errors.Is(err, errNotKept) {
			failed = cmp.Or(failed, err)
		}
	}
	return failed
}

func (l *ledger) prune(chats Chats) error {
	var doomed, unheard []string
	kept := 0
	err := l.db.View(func(tx store.Tx) error {
		return cmp.Or(
			records.Each(tx, "", "", func(id string, r record) error {
				if chats.Exists(r.Chat) {
					kept++
				} else {
					doomed = append(doomed, id)
				}
				return nil
			}),
			untold.Each(tx, "", "", func(key, _ string) error {
				if chat, _, _ := strings.Cut(key, "/"); chats.Exists(chat) {
					kept++
				} else {
					unheard = append(unheard, key)
				}
				return nil
			}))
	})
	if err != nil {
		return err
	}
	orphanCount := len(doomed)
	if doomed, err = l.reassignRecords(doomed, chats); err != nil {
		return err
	}
	kept += orphanCount - len(doomed)
	l.with(func() { kept += len(l.Turns) })
	if kept == 0 && (len(doomed) > 0 || !l.present()) {
		return os.RemoveAll(l.path("")) // the index too, which may hold what has since left the workspace
	}
	if len(doomed)+len(unheard) == 0 {
		return nil
	}
	err = l.db.Update(func(tx store.Tx) (err error) {
		for _, id := range doomed {
			err = cmp.Or(err, drop(tx, id))
		}
		for _, key := range unheard {
			err = cmp.Or(err, untold.Delete(tx, key))
		}
		return err
	})
	if err != nil {
		return err
	}
	if l.present() {
		l.refresh() // likewise; a workspace that cannot be swept must not hold up the rest
	}
	return l.collect()
}

// reassignRecords gives each of a deleted chat's recordIDs to a fork or branch that lists it, and returns the rest.
func (l *ledger) reassignRecords(recordIDs []string, chats Chats) (unlistedIDs []string, err error) {
	if len(recordIDs) == 0 {
		return nil, nil
	}
	owners, err := chats.FindChangeOwners(l.name)
	if err != nil {
		return nil, fmt.Errorf("find the chats that list changes in workspace %q: %w", l.name, err)
	}
	var listedIDs []string
	for _, id := range recordIDs {
		if owners[id] == "" {
			unlistedIDs = append(unlistedIDs, id)
		} else {
			listedIDs = append(listedIDs, id)
		}
	}
	if len(listedIDs) == 0 {
		return unlistedIDs, nil
	}
	return unlistedIDs, l.db.Update(func(tx store.Tx) error {
		for _, id := range listedIDs {
			r, _, err := records.Get(tx, id)
			if err != nil {
				return err
			}
			r.Chat = owners[id]
			if err := records.Put(tx, id, r); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *space) present() bool {
	_, err := os.Lstat(s.workspaces.Dir + "/" + s.name)
	return !errors.Is(err, os.ErrNotExist)
}
