package task

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"codexbridge/bridge/account"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

// A world is the real service and store under a clock that a test can set, in a
// synctest bubble. In place of Codex, a turn ends as its instructions say.
type world struct {
	*Service
	t     *testing.T
	dir   string
	home  *hasstest.Home
	addon bool
	alone bool // with no Home Assistant
	skew  atomic.Int64
	halt  func()

	mu      sync.Mutex
	zone    string
	state   string // Core's
	usage   account.Usage
	jobs    []chat.Job
	began   []time.Time
	notices []notify.Notice
	events  []map[string]any
	step    func(name string) // called between the steps of a run

	phones          []string
	removedChannels []string
}

func inWorld(t *testing.T, zone, start string, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		dir, err := os.MkdirTemp("/dev/shm", "tasks-") // where thousands of syncs cost nothing
		check(t, err)
		t.Cleanup(func() { os.RemoveAll(dir) })
		w := &world{t: t, dir: dir, zone: zone, state: hass.Running, home: hasstest.New(t), step: func(string) {}}
		w.home.Handle("get_config", func(json.RawMessage) (any, *hass.Error) {
			return hass.Config{Zone: read(w, &w.zone), State: read(w, &w.state)}, nil
		})
		w.home.Handle("fire_event", func(message json.RawMessage) (any, *hass.Error) {
			var fired struct {
				Data map[string]any `json:"event_data"`
			}
			json.Unmarshal(message, &fired)
			w.locked(func() { w.events = append(w.events, fired.Data) })
			return nil, nil
		})
		w.setClock(at(start))
		w.start()
		defer func() { w.halt() }()
		test(w)
	})
}

func (w *world) start() {
	db, err := store.Open(filepath.Join(w.dir, "db"))
	check(w.t, err)
	transcripts, err := transcript.Open(db, filepath.Join(w.dir, "files"))
	check(w.t, err)
	spaces := filepath.Join(w.dir, "workspaces")
	check(w.t, os.MkdirAll(spaces, 0o755))
	alarm := &testClock{w: w}
	s := &Service{
		DB: db, Transcripts: transcripts, Workspaces: &workspace.Folders{Dir: spaces, DB: db}, Changes: new(feed.Changes),
		Core: w.home.Supervisor().Core(), Chats: chats{w, transcripts}, Account: outside{w}, Notices: outside{w}, clock: alarm,
	}
	if w.addon {
		s.Supervisor = w.home.Supervisor()
	}
	core := s.Core
	if w.alone {
		s.Core = nil
	}
	check(w.t, s.Open())
	w.Service, alarm.timer = s, time.AfterFunc(time.Hour, s.replan.Raise)
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { core.Run(ctx) })
	wg.Go(func() { s.Run(ctx) })
	w.halt = sync.OnceFunc(func() {
		cancel()
		wg.Wait()
		db.Close()
	})
	synctest.Wait()
}

// restartAt stops the service, and starts it again with the clock at this time.
func (w *world) restartAt(when string) {
	w.halt()
	w.setClock(at(when))
	w.start()
}

func (w *world) time() time.Time { return time.Now().Add(time.Duration(w.skew.Load())) }

func (w *world) setClock(now time.Time) {
	if w.skew.Store(int64(time.Until(now))); w.Service != nil {
		w.replan.Raise()
	}
}

type testClock struct {
	w     *world
	timer *time.Timer
}

func (c *testClock) now() time.Time      { return c.w.time() }
func (c *testClock) ringAt(at time.Time) { c.timer.Reset(at.Sub(c.now())) }
func (c *testClock) close()              { c.timer.Stop() }

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func read[T any](w *world, field *T) (value T) {
	w.locked(func() { value = *field })
	return value
}

// specOf reads settings as the API takes them. The title and instructions are optional.
func specOf(t *testing.T, settings string) TaskSpec {
	spec := TaskSpec{TaskSettings{Title: "A task"}, TaskTexts{Instructions: "Done."}}
	check(t, json.Unmarshal([]byte(settings), &spec))
	return spec
}

func (w *world) add(settings string) string {
	w.t.Helper()
	made, err := w.Create(w.t.Context(), NewTask{TaskSpec: specOf(w.t, settings)})
	check(w.t, err)
	synctest.Wait()
	return made.ID
}

func (w *world) edit(id string, change func(*TaskSpec)) {
	w.t.Helper()
	old := w.task(id)
	spec := TaskSpec{old.TaskSettings, old.TaskTexts}
	change(&spec)
	_, err := w.Replace(w.t.Context(), id, TaskUpdate{TaskSpec: spec})
	check(w.t, err)
	synctest.Wait()
}

func (w *world) task(id string) TaskDetail {
	w.t.Helper()
	detail, err := w.Get(id)
	check(w.t, err)
	return detail
}

// runs returns a task's history, oldest first.
func (w *world) runs(id string) []TaskRun {
	w.t.Helper()
	runs, err := w.History(id)
	check(w.t, err)
	slices.Reverse(runs)
	return runs
}

// expect compares the history with lines such as "01-05 07:00 completed".
func (w *world) expect(id string, want ...string) {
	w.t.Helper()
	var got []string
	for _, run := range w.runs(id) {
		got = append(got, run.Due.Format("01-02 15:04 ")+string(run.Outcome))
	}
	equal(w.t, "the history", got, want)
}

type outside struct{ *world }

func (o outside) Get() account.Account {
	return account.Account{Usage: read(o.world, &o.usage)}
}
func (o outside) Check(next, _ notify.Destinations) error { return next.Check() }
func (o outside) Report(notify.Outcome)                   {}

func (o outside) Enqueue(tx store.Tx, notice notify.Notice) error {
	tx.OnCommit(func() { o.locked(func() { o.notices = append(o.notices, notice) }) })
	return nil
}

func (o outside) HasDestination(id string) bool {
	return !slices.Contains(read(o.world, &o.removedChannels), id)
}

func (o outside) ListPhones(context.Context) ([]string, error) { return read(o.world, &o.phones), nil }

// chats keeps chat.Service.Run's promise that a message is taken once.
type chats struct {
	w     *world
	store *transcript.Store
}

func (c chats) Create(in chat.NewChat) (transcript.Chat, error) {
	read(c.w, &c.w.step)("claimed")
	defer read(c.w, &c.w.step)("chat made")
	return c.store.Create(transcript.Chat{ID: "of-" + in.RequestID, Title: *in.Title, Workspace: in.Workspace})
}

func (c chats) Delete(_ context.Context, id string) error { return c.store.Remove(id) }

func (c chats) Run(ctx context.Context, id string, job chat.Job) (transcript.Ending, error) {
	step := read(c.w, &c.w.step)
	step("waiting")
	if taken, _ := c.store.Accepted(id, job.ID); taken {
		return c.store.Ending(id, job.ID)
	}
	said, _, _ := strings.Cut(job.Text, "\n\n")
	if said == "refuse" {
		return transcript.Ending{}, account.ErrSignedOut
	}
	turn, _, err := c.store.Begin(id, transcript.Message{ID: job.ID, Text: job.Text})
	if err != nil {
		return transcript.Ending{}, err
	}
	c.w.locked(func() { c.w.jobs, c.w.began = append(c.w.jobs, job), append(c.w.began, c.w.time()) })
	job.Began()
	step("begun")
	end := transcript.Item{Status: transcript.Completed}
	if length, err := time.ParseDuration(said); err == nil {
		select {
		case <-time.After(length):
		case <-ctx.Done():
			end.Status = transcript.Stopped
		}
	} else if said == "fail" {
		end = transcript.Item{Status: transcript.Failed, Code: "codex_error", Text: "It broke."}
	}
	turn.Close("answer", transcript.Item{Kind: transcript.Answer, Status: transcript.Completed, Text: said})
	if err := turn.End(end, ""); err != nil {
		return transcript.Ending{}, err
	}
	step("ended")
	return c.store.Ending(id, job.ID)
}

func at(text string) time.Time {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		panic(err)
	}
	return t
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// refused expects a message for people that holds these words.
func refused(t *testing.T, input any, err error, words string) {
	t.Helper()
	if p, ok := errors.AsType[*problem.Problem](err); !ok || !strings.Contains(p.Message, words) {
		t.Errorf("%.200v gave %v, want a problem that says %q", input, err, words)
	}
}
