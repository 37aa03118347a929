// Package task keeps standing jobs, and starts them by the clock, on a trigger
// or at an automation's request.
//
// A run is claimed on disk before it begins, in the transaction that moves the
// task past that occurrence. The claim's id is its message's id, which a chat
// takes only once. So after a crash a claim is either begun late or closed with
// the ending that it had: it never runs twice, and never vanishes.
package task

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

const maxTasks = 2000

var (
	errNoTask = problem.New(problem.NotFound, "not_found", "No task has that id.")
	errNoHome = problem.New(problem.Conflict, "no_home", "A trigger, a camera or an automation needs Home Assistant. Start the server with --home-url.")
	errNoChat = problem.New(problem.Conflict, "chat_gone", "The task's chat no longer exists. Choose another chat, or a workspace.")
)

// Service keeps the tasks. Set its fields, then call Open and Run.
type Service struct {
	DB          *store.DB
	Transcripts *transcript.Store
	Workspaces  *workspace.Folders
	Changes     *feed.Changes
	Core        *hass.Core       // nil without Home Assistant
	Supervisor  *hass.Supervisor // nil outside the add-on
	Chats       interface {
		Create(chat.NewChat) (transcript.Chat, error)
		Run(ctx context.Context, chat string, job chat.Job) (transcript.Ending, error)
		Delete(ctx context.Context, chat string) error
	}
	Account interface{ Get() account.Account }
	Notices interface {
		Check(next, stored notify.Destinations) error
		HasDestination(id string) bool
		ListPhones(ctx context.Context) ([]string, error)
		Enqueue(tx store.Tx, notice notify.Notice) error
		Report(notify.Outcome)
	}

	clock       clock
	replan      feed.Signal // a time has come, or the clock, a task or a claim has changed
	resubscribe feed.Signal
	kept        feed.Signal // the outbox may hold a result
	refusals    chan unsent

	referencesStale feed.Signal // the entities and phones that tasks use must be checked again

	mu      sync.Mutex // held while a change is written
	zone    *time.Location
	tasks   map[string]*entry
	cleared time.Time // when leftovers were last deleted

	missingIDs []string // the entities and phones that Core did not have at the last check
}

// Task is a task as a list shows it. Its times have the offset of the home's zone.
type Task struct {
	ID string `json:"id"`
	TaskSettings
	When      string    `json:"when" jsonschema:"what starts it, in words"`
	ChatTitle string    `json:"chatTitle,omitempty"`
	Paused    bool      `json:"paused"`
	Problem   string    `json:"problem,omitempty" jsonschema:"why it paused by itself or cannot run, and any entity or destination that is missing"`
	Next      time.Time `json:"next,omitzero"`
	Last      *TaskRun  `json:"last,omitempty" jsonschema:"the run under way, or else the latest"`
}

// TaskDetail is a task with its texts.
type TaskDetail struct {
	Task
	TaskTexts
	Zone    string `json:"zone"`
	Version string `json:"version" jsonschema:"changes with the settings and texts; send it with an update"`
}

// TaskList is every task, by title.
type TaskList struct {
	Zone  string    `json:"zone"`
	Now   time.Time `json:"now"`
	Home  bool      `json:"home" jsonschema:"there is a Home Assistant, for triggers, cameras and automations"`
	Tasks []Task    `json:"tasks"`
}

// Open loads the tasks.
func (s *Service) Open() (err error) {
	s.replan, s.resubscribe, s.kept, s.refusals = feed.NewSignal(), feed.NewSignal(), feed.NewSignal(), make(chan unsent, maxRefusals)
	if s.clock == nil {
		if s.clock, err = newWallClock(s.replan); err != nil {
			return err
		}
	}
	s.referencesStale = feed.NewSignal()
	s.tasks = map[string]*entry{}
	s.Workspaces.Depend(workspace.Dependent{Busy: s.busy, Moved: s.moved})
	return s.DB.View(func(tx store.Tx) error {
		defer store.Release(tx)
		zone, _, err := zones.Get(tx, "current")
		s.zone = zoneOrSystem(zone)
		return cmp.Or(err, records.Each(tx, "", "", func(id string, r record) error {
			s.tasks[id] = &entry{id: id, record: r}
			s.plan(s.tasks[id])
			return nil
		}))
	})
}

// now has the zone's offset. It needs the lock.
func (s *Service) now() time.Time { return s.clock.now().In(s.zone) }

// with calls do under the lock, with a draft of the task.
func (s *Service) with(id string, do func(*draft) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.tasks[id]
	if e == nil {
		return errNoTask
	}
	return do(e.draft())
}

// List returns the tasks.
func (s *Service) List() TaskList {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := TaskList{Zone: s.zone.String(), Now: s.now(), Home: s.Core != nil, Tasks: make([]Task, 0, len(s.tasks))}
	for _, e := range slices.SortedFunc(maps.Values(s.tasks), func(a, b *entry) int {
		return cmp.Or(strings.Compare(a.order, b.order), strings.Compare(a.id, b.id))
	}) {
		list.Tasks = append(list.Tasks, s.view(e))
	}
	return list
}

func (s *Service) view(e *entry) Task {
	t := Task{ID: e.id, TaskSettings: e.Settings, When: e.Settings.when(), Paused: e.Paused, Problem: e.Problem, Next: e.next}
	if e.Claim != nil {
		t.Last = new(e.Claim.in(s.zone))
	} else if e.Last != nil {
		t.Last = new(e.Last.in(s.zone))
	}
	if t.Chat != "" {
		target, err := s.target(t.Chat)
		if t.ChatTitle = target.Title; err == errNoChat {
			t.Problem = errNoChat.Message
		}
	}
	t.Problem = strings.TrimSpace(t.Problem + " " + s.describeMissingReferencesLocked(e.Settings))
	return t
}

func (t TaskSettings) when() string {
	ways := []string{t.Repeat.String(), t.Trigger.String()}
	if t.Automations {
		ways = append(ways, "When an automation asks")
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(ways, func(way string) bool { return way == "" }), " · "), "Only by hand")
}

func (s *Service) target(id string) (transcript.Record, error) {
	record, err := s.Transcripts.Get(id)
	if p, ok := errors.AsType[*problem.Problem](err); ok && p.Kind == problem.NotFound {
		err = errNoChat
	}
	return record, err
}

// Get returns one task.
func (s *Service) Get(id string) (detail TaskDetail, err error) {
	err = s.with(id, func(d *draft) (err error) {
		detail.Task, detail.Zone = s.view(d.of), s.zone.String()
		detail.TaskTexts, err = s.textsOf(id)
		if err != nil {
			return err
		}
		detail.Version, err = computeVersion(TaskSpec{d.Settings, detail.TaskTexts})
		return err
	})
	return detail, err
}

// A clock tells the time, and raises its signal at the time that it was last
// given, or at once if it is set to another time meanwhile.
type clock interface {
	now() time.Time
	ringAt(time.Time)
	close()
}
