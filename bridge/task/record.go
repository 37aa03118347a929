package task

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"codexbridge/bridge/notify"
	"codexbridge/bridge/store"
)

const (
	records = store.Bucket[record]("tasks")
	texts   = store.Bucket[TaskTexts]("task-texts")
)

// A record is what is stored of a task. What it points to is replaced, never changed.
type record struct {
	Settings TaskSettings `json:"settings"`
	cursor
	Paused   bool       `json:"paused,omitempty"`
	Problem  string     `json:"problem,omitempty"`
	Failures int        `json:"failures,omitempty"` // in a row
	Alerted  RunOutcome `json:"alerted,omitempty"`  // the problem that people know of, until a run goes well
	Starts   starts     `json:"starts,omitzero"`
	Claim    *claim     `json:"claim,omitempty"`
	Last     *TaskRun   `json:"last,omitempty"`
	Runs     int        `json:"runs,omitempty"` // how many have ever ended

	// RegistryIDs maps each entity ID in Settings to its ID in Core's entity registry, which survives a rename.
	RegistryIDs map[string]string `json:"registryIds,omitempty"`
}

// A claim is a run that has not ended.
type claim struct {
	TaskRun
	Data json.RawMessage `json:"data,omitempty"` // what came with the trigger or the request
	// Borrowed is how the task's one chat stood before the run. It is nil for a chat of the run's own.
	Borrowed *standing `json:"borrowed,omitempty"`
}

type standing struct {
	Archived bool `json:"archived"`
	Unread   bool `json:"unread"`
}

// An entry is a task in memory.
type entry struct {
	id string
	record
	order    string
	schedule cron.Schedule
	next     time.Time
	planned  time.Time          // when next was worked out
	stop     context.CancelFunc // set once the claim is being worked on
}

func (e *entry) cancel() {
	if e.stop != nil {
		e.stop()
	}
}

// A draft is a change to a task. Nothing sees it until it is committed.
type draft struct {
	record
	of    *entry
	texts *TaskTexts
	ended []ending
}

func (e *entry) draft() *draft { return &draft{record: e.record, of: e} }

// commit writes the drafts in one transaction, and only then acts on them.
func (s *Service) commit(drafts ...*draft) error {
	if len(drafts) == 0 {
		return nil
	}
	if err := s.DB.Update(func(tx store.Tx) error {
		if err := write(tx, drafts); err != nil {
			return err
		}
		for _, d := range drafts {
			for _, end := range d.ended {
				if err := s.enqueueResult(tx, d, end); err != nil {
					return err
				}
			}
		}
		return nil
	}); err != nil {
		return err
	}
	s.apply(drafts)
	return nil
}

func write(tx store.Tx, drafts []*draft) (err error) {
	for _, d := range drafts {
		for _, end := range d.ended {
			d.Runs++
			err = cmp.Or(err, remember(tx, d.of.id, d.Runs, end))
		}
		if d.texts != nil {
			err = cmp.Or(err, texts.Put(tx, d.of.id, *d.texts))
		}
		err = cmp.Or(err, records.Put(tx, d.of.id, d.record))
	}
	return err
}

func (s *Service) apply(drafts []*draft) {
	triggers := false
	for _, d := range drafts {
		e := d.of
		triggers = triggers || e.Paused != d.Paused || e.Settings.Trigger != d.Settings.Trigger
		if !collectReferences(e.Settings).equal(collectReferences(d.Settings)) {
			s.referencesStale.Raise()
		}
		if e.record, s.tasks[e.id] = d.record, e; e.Claim == nil {
			e.stop = nil
		}
		s.plan(e)
		for _, end := range d.ended {
			s.Notices.Report(notify.Outcome{Status: string(end.Outcome), Task: e.id, Run: end.ID, At: end.Ended})
		}
	}
	s.changed(triggers)
}

func (s *Service) plan(e *entry) {
	e.order, e.schedule, e.next = strings.ToLower(e.Settings.Title), e.Settings.Repeat.schedule(s.zone), time.Time{}
	if e.planned = s.now(); !e.Paused {
		e.next = e.cursor.next(e.schedule, e.planned)
	}
}

func (s *Service) changed(triggers bool) {
	if triggers {
		s.resubscribe.Raise()
	}
	s.replan.Raise()
	s.Changes.Note("tasks")
}

func (s *Service) textsOf(id string) (found TaskTexts, err error) {
	err = s.DB.View(func(tx store.Tx) error {
		found, _, err = texts.Get(tx, id)
		return err
	})
	return found, err
}
