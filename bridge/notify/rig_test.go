package notify

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
	"codexbridge/bridge/store"
)

const (
	pixel     = "mobile_app_pixel"
	webhook   = "https://discord.com/api/webhooks/123/webhook-secret"
	appToken  = "apptokenapptokenapptokenapptok"
	userKey   = "userkeyuserkeyuserkeyuserkeyus"
	topicLink = "https://ntfy.example/topic-secret"
)

// A call is an action that Core was asked to perform.
type call struct {
	Action, Title, Message string
	ID                     string `json:"notification_id"`
	Data                   struct {
		Tag, URL, ClickAction string
		Actions               []button
	}
}

// A rig is the add-on's service in fake time, with a home that has one phone.
type rig struct {
	*Service
	t    *testing.T
	home *hasstest.Home
	stop func()

	mu      sync.Mutex
	calls   []call
	states  map[string]entity
	vitals  Vitals
	web     http.HandlerFunc // answers for every channel
	running bool
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	r.web(reply, request)
	return reply.Result(), nil
}

func (r *rig) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func openDB(t *testing.T) *store.DB {
	db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
	check(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

func inHome(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, home: hasstest.New(t), states: map[string]entity{}, running: true}
		r.teach()
		r.start(openDB(t))
		defer func() { r.stop() }()
		test(t, r)
	})
}

func (r *rig) teach() {
	r.home.Route("POST /services/{domain}/{action}", func(w http.ResponseWriter, request *http.Request) {
		c := call{Action: request.PathValue("action")}
		json.NewDecoder(request.Body).Decode(&c)
		r.locked(func() {
			if request.PathValue("domain") == "notify" && (c.Action != pixel || !r.running) {
				w.WriteHeader(http.StatusBadRequest)
			} else {
				r.calls = append(r.calls, c)
			}
		})
	})
	r.home.Route("POST /states/{id}", func(_ http.ResponseWriter, request *http.Request) {
		var e entity
		json.NewDecoder(request.Body).Decode(&e)
		r.locked(func() { r.states[request.PathValue("id")] = e })
	})
	r.home.Route("DELETE /states/{id}", func(_ http.ResponseWriter, request *http.Request) {
		r.locked(func() { delete(r.states, request.PathValue("id")) })
	})
	r.home.Handle("get_config", func(json.RawMessage) (any, *hass.Error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return hass.Config{State: map[bool]string{true: "RUNNING"}[r.running]}, nil
	})
}

func (r *rig) start(db *store.DB) {
	supervisor := r.home.Supervisor()
	var err error
	r.Service, err = Open(Options{
		DB: db, Requests: new(ask.Board), Changes: new(feed.Changes), Core: supervisor.Core(), Supervisor: supervisor, Transport: r,
		ChatTitle:     func(string) string { return "Private plans" },
		IsChatDeleted: func(id string) bool { return id == deletedChatID },
		Vitals: func() (v Vitals) {
			r.locked(func() { v = r.vitals })
			return v
		},
	})
	check(r.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { r.Core.Run(ctx) })
	wg.Go(func() { r.Run(ctx) })
	r.stop = func() {
		cancel()
		wg.Wait()
	}
	pass(time.Minute)
}

func (r *rig) restart() {
	r.stop()
	r.start(r.DB)
}

// taken returns the calls since it was last asked.
func (r *rig) taken() (calls []call) {
	synctest.Wait()
	r.locked(func() { calls, r.calls = r.calls, nil })
	return calls
}

func (r *rig) only() call {
	r.t.Helper()
	calls := r.taken()
	if len(calls) != 1 {
		r.t.Fatalf("want one call, got %+v", calls)
	}
	return calls[0]
}

func (r *rig) configure(edit func(*NoticeSettings)) {
	r.t.Helper()
	next := r.current()
	edit(&next)
	_, err := r.Configure(next)
	check(r.t, err)
}

func (r *rig) add(in NewChannel) {
	r.t.Helper()
	_, err := r.AddChannel(in)
	check(r.t, err)
}

// last expects this of the newest delivery.
func (r *rig) last(status DeliveryStatus, reason string) {
	r.t.Helper()
	synctest.Wait()
	if d := r.Overview().Deliveries[0]; d.Status != status || !strings.Contains(d.Reason, reason) {
		r.t.Errorf("the last delivery is %+v; want %s with %q", d, status, reason)
	}
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func to(ids ...string) Destinations { return Destinations{To: ids} }

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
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
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
