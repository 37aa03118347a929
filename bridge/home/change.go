package home

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	records        = store.Bucket[record]("home-changes") // by id, which sorts by time
	changesPerPage = 20
	maxProposals   = 50
)

// HomeChangeState is how far a change has got.
type HomeChangeState string

const (
	Proposed HomeChangeState = "proposed"
	Declined HomeChangeState = "declined"
	Applying HomeChangeState = "applying" // Core may or may not have it
	Applied  HomeChangeState = "applied"
	Failed   HomeChangeState = "failed" // the home is as it was
	Undoing  HomeChangeState = "undoing"
	Undone   HomeChangeState = "undone"
)

// Values lists the states.
func (HomeChangeState) Values() []HomeChangeState {
	return []HomeChangeState{Proposed, Declined, Applying, Applied, Failed, Undoing, Undone}
}

// HomeChange is a change to one automation, script or scene.
type HomeChange struct {
	ID        string          `json:"id"`
	Kind      string          `json:"kind" jsonschema:"automation, script or scene"`
	Title     string          `json:"title"`
	State     HomeChangeState `json:"state"`
	Diff      string          `json:"diff" jsonschema:"of its YAML, without the secrets in it"`
	Warnings  []string        `json:"warnings,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
	Trouble   string          `json:"trouble,omitempty" jsonschema:"what went wrong"`
	Chat      string          `json:"chat"`
	ChatTitle string          `json:"chatTitle,omitempty" jsonschema:"absent if the chat is gone"`
	At        time.Time       `json:"at" jsonschema:"when it was proposed, or since then decided"`
	By        string          `json:"by,omitempty" jsonschema:"the Home Assistant user who decided, if that is known"`
	UndoneAt  time.Time       `json:"undoneAt,omitzero"`
	UndoneBy  string          `json:"undoneBy,omitempty"`
}

// A record is a change with what Undo needs. That may hold secrets, so it goes to Core and nowhere else.
type record struct {
	HomeChange
	Item   string `json:"item"`   // its id in Core's file
	Before string `json:"before"` // JSON; empty where there is none
	After  string `json:"after"`
}

// HomeChangePage is a stretch of the changes, newest first.
type HomeChangePage struct {
	Proposals []HomeChange `json:"proposals" jsonschema:"all that wait; on the first page only"`
	Changes   []HomeChange `json:"changes"`
	Next      string       `json:"next,omitempty" jsonschema:"pass as before for the next page"`
}

// List returns the changes older than the one with the id before, or with none, the newest.
func (s *Service) List(before string) (HomeChangePage, error) {
	page := HomeChangePage{Proposals: []HomeChange{}, Changes: []HomeChange{}}
	var waiting []record
	err := s.DB.View(func(tx store.Tx) error {
		return records.Backward(tx, "", before, func(_ string, r record) error {
			if r.State != Proposed && len(page.Changes) == changesPerPage {
				page.Next = page.Changes[changesPerPage-1].ID
				return store.Stop
			} else if r.State != Proposed {
				page.Changes = append(page.Changes, r.HomeChange)
			}
			return nil
		})
	})
	if err == nil && before == "" {
		waiting, err = s.inState(Proposed)
	}
	for _, r := range waiting {
		page.Proposals = append(page.Proposals, s.titled(r.HomeChange))
	}
	for i, change := range page.Changes {
		page.Changes[i] = s.titled(change)
	}
	return page, err
}

// Get returns one change.
func (s *Service) Get(id string) (HomeChange, error) {
	r, err := s.load(id)
	return s.titled(r.HomeChange), err
}

func (s *Service) titled(change HomeChange) HomeChange {
	change.ChatTitle = s.ChatTitle(change.Chat)
	return change
}

func (s *Service) load(id string) (r *record, err error) {
	r = new(record)
	return r, s.DB.View(func(tx store.Tx) (err error) {
		var found bool
		if *r, found, err = records.Get(tx, id); err == nil && !found {
			err = problem.New(problem.NotFound, "no_change", "There is no home change with that id.")
		}
		return err
	})
}

func (s *Service) inState(state HomeChangeState) (found []record, _ error) {
	mark := []byte(`"state":"` + state + `"`) // within a string, the quotes would be escaped
	err := s.DB.View(func(tx store.Tx) error {
		return records.Where(tx, "", "", func(json []byte) bool { return bytes.Contains(json, mark) }, func(_ string, r record) error {
			found = append(found, r)
			return nil
		})
	})
	return found, err
}

func (s *Service) save(r *record, state HomeChangeState, trouble string) error {
	if r.ID == "" {
		r.ID = uuid.Must(uuid.NewV7()).String()
	}
	r.State, r.Trouble = state, trouble
	defer s.Changes.Note(subject)
	return s.DB.Update(func(tx store.Tx) error { return records.Put(tx, r.ID, *r) })
}

// propose keeps a change for later approval, unless the same already waits, as it does when a task runs every night.
func (s *Service) propose(r *record) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	waiting, err := s.inState(Proposed)
	content := func(config string) string { return without(gjson.Parse(config), "id").Raw }
	if err != nil || slices.ContainsFunc(waiting, func(other record) bool {
		return other.Kind == r.Kind && same(other.Before, r.Before) && same(content(other.After), content(r.After)) && (r.Before == "" || other.Item == r.Item)
	}) {
		return err
	} else if len(waiting) >= maxProposals {
		return problem.New(problem.Conflict, "too_many", "%d proposals already wait under Home changes, so this one was not kept.", maxProposals)
	}
	r.At = time.Now().UTC()
	return s.save(r, Proposed, "")
}

// Approve applies a proposal. A repeat succeeds and changes nothing, as with Decline and Undo.
func (s *Service) Approve(ctx context.Context, id, user string) (HomeChange, error) {
	return s.advance(ctx, id, Proposed, Applied, func(ctx context.Context, r *record) error {
		_, err := s.write(ctx, r, user)
		return err
	})
}

// Decline closes a proposal.
func (s *Service) Decline(ctx context.Context, id, user string) (HomeChange, error) {
	return s.advance(ctx, id, Proposed, Declined, func(ctx context.Context, r *record) error {
		r.At, r.By = time.Now().UTC(), s.nameOf(ctx, user)
		return s.save(r, Declined, "")
	})
}

// Undo puts back what a change replaced, unless that has been changed again since.
func (s *Service) Undo(ctx context.Context, id, user string) (HomeChange, error) {
	return s.advance(ctx, id, Applied, Undone, func(ctx context.Context, r *record) error { return s.undo(ctx, r, user) })
}

func (s *Service) advance(ctx context.Context, id string, from, to HomeChangeState, step func(context.Context, *record) error) (HomeChange, error) {
	ctx, done := s.begin(ctx)
	defer done()
	r, err := s.load(id)
	switch {
	case err != nil, r.State == to:
	case r.State != from:
		err = problem.New(problem.Conflict, "wrong_state", "Only a change that is %s can be %s, and this one's state is “%s”.", from, to, r.State)
	default:
		err = step(ctx, r)
	}
	return s.titled(r.HomeChange), err
}

// nameOf returns the name of a Home Assistant user, or failing that the id.
func (s *Service) nameOf(ctx context.Context, id string) string {
	if id == "" {
		return ""
	}
	users, _ := s.command(ctx, "config/auth/list", nil)
	for user := range users.Values() {
		if user.Get("id").Str == id {
			return user.Get("name").Str
		}
	}
	return id
}
