package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/cmd/soak/inside"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/task"
)

// people is more than the bridge has slots for, so that turns wait.
const people = 6

// A soak is the bridge, all that surrounds it, and what has been seen of it.
// Only the main goroutine starts and kills processes.
type soak struct {
	t              rig.T
	life           context.Context // ends when the soak cannot go on
	abort          context.CancelFunc
	givenUp        atomic.Int64
	random         *rand.Rand
	bridge         *rig.Bridge
	disk           string
	house          *house.House
	people         []*person
	ledger         *ledger
	ticker         string // the task that runs every minute
	zone           *time.Location
	servers        []*rig.Command
	ended, results sync.Map // outcomes by run: as the history has them, and as Core has heard them

	toBridge, toCloud, toCore *relay
	restarting                sync.Mutex // held while Core is down

	struck   atomic.Int64 // how many faults there have been
	offset   atomic.Int64 // of the bridge's clock
	furthest time.Duration
	full     atomic.Bool
	sent     feed.Signal         // a message is on its way
	troubles chan codextest.Step // for the cloud's next answers
	readings []reading
}

func newSoak(t rig.T) *soak {
	dir := os.Getenv(folderVariable)
	s := &soak{
		t: t, random: rand.New(rand.NewPCG(*seed, 0)), disk: diskIn(dir), house: house.New(0), ledger: newLedger(),
		sent: feed.NewSignal(), troubles: make(chan codextest.Step, people),
	}
	s.life, s.abort = context.WithCancel(context.Background())
	// What a killed process leaves behind becomes ours, and so is counted.
	rig.Check(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	t.Cleanup(func() {
		for _, p := range rig.Descendants(os.Getpid()) {
			unix.Kill(p.PID, unix.SIGKILL)
		}
	})
	s.house.Fired = func(eventType string, data gjson.Result) {
		if eventType == task.ResultEvent {
			s.results.Store(data.Get("run_id").Str, task.RunOutcome(data.Get("status").Str))
		}
	}
	core := httptest.NewServer(s.house)
	s.bridge = rig.New(t, rig.Programs{Bridge: os.Getenv(bridgeVariable), Codex: os.Getenv(codexVariable)})
	s.toBridge = &relay{from: "127.0.0.1:8091", to: "127.0.0.1:8099"}
	s.toCloud = &relay{from: "127.0.0.1:8443", to: strings.TrimPrefix(s.bridge.Cloud.URL, "https://")}
	s.toCore = &relay{from: "127.0.0.1:8123", to: core.Listener.Addr().String()}
	for _, r := range []*relay{s.toBridge, s.toCloud, s.toCore} {
		rig.Check(t, r.open())
	}
	s.bridge.Data = filepath.Join(s.disk, "data")
	s.bridge.Flags = []string{
		"--listen", s.toBridge.to, "--cloud-url", "https://" + s.toCloud.from, "--home-url", "http://" + s.toCore.from,
		"--enable-home-tools", "--sleep-after", "1s",
	}
	s.start()
	s.bridge.Client = rig.Pair(t, s.bridge.Server.Stdout.String())
	http.DefaultClient.CloseIdleConnections() // the pairing's, which would count as the bridge's own
	s.bridge.Client.Transport = &http.Transport{
		MaxIdleConnsPerHost: 2 * people,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, s.toBridge.from)
		},
	}
	s.bridge.SignIn()
	s.startTicker()
	for i := range people {
		s.people = append(s.people, &person{soak: s, name: fmt.Sprint("person", i), random: rand.New(rand.NewPCG(*seed, uint64(i+1)))})
	}
	return s
}

// start runs the server, as a supervisor would. Only a full disk excuses a failure.
func (s *soak) start() {
	rig.Eventually(s.t, "the bridge to start", func() bool {
		s.bridge.Env = []string{
			"CODEX_BRIDGE_HOME_TOKEN=" + house.Token, "XDG_RUNTIME_DIR=" + os.Getenv(folderVariable),
			inside.ClockVariable + "=" + time.Duration(s.offset.Load()).String(),
		}
		server := s.bridge.Serve()
		s.bridge.Server, s.servers = server, append(s.servers, server)
		rig.Eventually(s.t, "the bridge to serve or exit", func() bool {
			return !server.Running() || strings.Contains(server.Stdout.String(), "#pair=")
		})
		if server.Running() {
			return true
		} else if !strings.Contains(server.Stderr.String(), unix.ENOSPC.Error()) {
			s.t.Fatalf("the bridge did not start: %s", &server.Stderr)
		} else if _, err := os.Stat(s.bridge.Path("bridge/bridge.db.reserve")); err == nil {
			s.ledger.miss(stuck, "the bridge did not start, though it has room in reserve: %s", &server.Stderr)
		}
		s.ledger.note("the bridge did not start on the full disk")
		s.await("room on the disk", func() bool { return !s.full.Load() })
		return false
	})
}

// await is the main goroutine's wait. It ends the soak if a person has, or if the bridge has died by itself.
func (s *soak) await(what string, done func() bool) {
	for ; ; time.Sleep(glance) {
		if s.life.Err() != nil {
			s.t.Fatalf("gave up while waiting for %s", what)
		} else if done() {
			return
		}
		if server := s.bridge.Server; !server.Running() && !s.full.Load() && strings.Contains(server.Stdout.String(), "#pair=") {
			s.t.Fatalf("the bridge died by itself: %s", &server.Stderr)
		}
	}
}

// probe asks the code that the soak has put into the bridge.
func (s *soak) probe(path string) (string, error) {
	client := http.Client{Timeout: rig.Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + inside.Address + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

// together has everyone do their part while the main goroutine does its own, and waits for all.
func (s *soak) together(part func(*person), meanwhile func()) {
	var busy atomic.Int64
	var wg sync.WaitGroup
	defer wg.Wait()
	finished := false
	defer func() {
		if !finished {
			s.abort()
		}
	}()
	for _, p := range s.people {
		busy.Add(1)
		wg.Go(func() {
			defer busy.Add(-1)
			for !p.attend(part) && s.life.Err() == nil {
			}
		})
	}
	meanwhile()
	s.await("everyone to finish", func() bool { return busy.Load() == 0 })
	finished = true
}

// alone has one person do something, on the main goroutine.
func (s *soak) alone(part func(*person)) {
	if !s.people[0].attend(part) {
		s.t.Fatalf("gave up")
	}
}

// warmUp has every act done once, so that what is set up on first use is in the first measurement.
func (s *soak) warmUp() {
	var next atomic.Int64
	s.together(func(p *person) {
		for i := next.Add(1); int(i) <= len(acts); i = next.Add(1) {
			p.perform(acts[i-1])
		}
	}, func() {})
}

// coolDown expects each kind of work to succeed again. One try can meet a refusal, or an error that the cloud still owes.
func (s *soak) coolDown() {
	s.alone(func(p *person) {
		for _, a := range slices.DeleteFunc(slices.Clone(acts), func(a act) bool { return a.yields == "" }) {
			s.ledger.checked(broken)
			for before, tries := s.ledger.counted(successes, a.yields), 0; s.ledger.counted(successes, a.yields) == before; tries++ {
				if tries == 20 {
					s.ledger.miss(broken, "%q failed %d times running", a.name, tries)
					break
				}
				p.perform(a)
			}
		}
	})
}

// work has people do at least so many turns, with the faults spread among them.
func (s *soak) work(turns int, faults []fault) {
	first := s.ledger.turns()
	var calm atomic.Bool
	s.together(func(p *person) {
		for !calm.Load() || s.ledger.turns() < first+turns {
			p.perform(p.choose())
		}
	}, func() {
		defer calm.Store(true)
		var lasting sync.WaitGroup
		defer lasting.Wait()
		for i, f := range faults {
			s.await("the next fault's turn", func() bool { return s.ledger.turns() >= first+turns*i/len(faults) && s.recovered() })
			if s.strike(f, &lasting); s.struck.Load()%20 == 0 {
				fmt.Fprintf(os.Stderr, "%d turns, %d faults\n", s.ledger.turns(), s.struck.Load())
			}
		}
	})
}

// recovered reports whether everyone has finished what they were doing before
// the last fault but one. Otherwise a later kill might free a chat that is stuck.
func (s *soak) recovered() bool {
	for _, p := range s.people {
		if p.since.Load() < s.struck.Load()-1 {
			return false
		}
	}
	return true
}
