package main

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
)

// A fault strikes at once. What it returns, if anything, lasts while other faults strike.
type fault struct {
	name   string
	strike func(*soak) (lasting func())
}

var (
	bridgeKill = fault{"kill -9 of the bridge", (*soak).killBridge}
	codexKill  = fault{"kill -9 of Codex", (*soak).killCodex}
	milder     = []fault{
		{"dropped sockets", (*soak).dropSockets}, {"Core restart", (*soak).restartCore}, {"full disk", (*soak).fillDisk},
		{"cloud errors", (*soak).failCloud}, {"cloud stall", (*soak).stallCloud}, {"clock jump", (*soak).jumpClock},
	}
)

// draw deals n faults from shuffled packs that hold one of each kind. One bridge
// waits twice as long after each crash of Codex, so if it is to live, it gets few.
func (s *soak) draw(n int, mortal bool) (faults []fault) {
	for round := 0; len(faults) < n; round++ {
		pack := slices.Clone(milder)
		if mortal {
			pack = append(pack, bridgeKill)
		}
		if mortal || round%3 == 0 {
			pack = append(pack, codexKill)
		}
		s.random.Shuffle(len(pack), func(i, j int) { pack[i], pack[j] = pack[j], pack[i] })
		faults = append(faults, pack...)
	}
	return faults[:n]
}

// strike aims at the moments just after a message is sent, when most is in flight.
func (s *soak) strike(f fault, lasting *sync.WaitGroup) {
	select {
	case <-s.sent:
	default:
	}
	select {
	case <-s.sent:
	case <-time.After(time.Second):
	}
	time.Sleep(s.upTo(100 * time.Millisecond))
	s.ledger.note("fault: %s", f.name)
	if rest := f.strike(s); rest != nil {
		lasting.Go(rest)
	}
	s.struck.Add(1)
	s.ledger.count(struck, f.name)
}

func (s *soak) upTo(limit time.Duration) time.Duration {
	return time.Duration(s.random.Int64N(int64(limit)))
}

func (s *soak) killBridge() func() {
	s.bridge.Kill()
	s.start()
	return nil
}

func (s *soak) killCodex() func() {
	s.await("Codex to run", func() bool {
		return slices.ContainsFunc(s.bridge.Processes(), func(p rig.Process) bool {
			return p.Is("codex", "app-server") && syscall.Kill(p.PID, syscall.SIGKILL) == nil
		})
	})
	return nil
}

// dropSockets loses the acknowledgements of what is sent just before, too.
func (s *soak) dropSockets() func() {
	d := s.upTo(400 * time.Millisecond)
	return func() { s.toBridge.stall(d, true) }
}

func (s *soak) restartCore() func() {
	d := s.upTo(time.Second)
	s.restarting.Lock()
	s.toCore.close()
	return func() {
		defer s.restarting.Unlock()
		time.Sleep(d)
		if err := s.toCore.open(); err != nil {
			s.giveUp("reopen Core's port: %v", err)
		}
	}
}

// fillDisk takes every free byte. Half of the time it goes on taking whatever is freed, as a runaway log would.
func (s *soak) fillDisk() func() {
	d, greedy := 200*time.Millisecond+s.upTo(time.Second), s.random.IntN(2) == 0
	s.await("the last full disk to end", func() bool { return s.full.CompareAndSwap(false, true) })
	file, err := os.Create(filepath.Join(s.disk, "filler"))
	rig.Check(s.t, err)
	var size int64
	fill := func() {
		for step := int64(32 << 20); step >= 4<<10; {
			if unix.Fallocate(int(file.Fd()), 0, size, step) == nil {
				size += step
			} else {
				step /= 2
			}
		}
	}
	fill()
	return func() {
		defer s.full.Store(false)
		defer os.Remove(file.Name())
		defer file.Close()
		for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(glance) {
			if greedy {
				fill()
			}
		}
	}
}

var cloudErrors = []codextest.Step{
	codextest.Fail(http.StatusInternalServerError, "server_error", "The server had an error."),
	codextest.Fail(http.StatusBadRequest, "invalid_request_error", "The request is not valid."),
	codextest.UsageLimit(time.Now().Add(time.Hour)),
	codextest.Drop(),
}

// failCloud breaks the responses that are under way, and one of each kind of the next.
func (s *soak) failCloud() func() {
	s.toCloud.cut()
	for _, step := range cloudErrors {
		select {
		case s.troubles <- step:
		default: // enough are waiting
		}
	}
	return nil
}

func (s *soak) stallCloud() func() {
	d, drop := 500*time.Millisecond+s.upTo(2*time.Second), s.random.IntN(2) == 0
	return func() { s.toCloud.stall(d, drop) }
}

// jumpClock sets the clock anywhere within minutes, an hour or days of the true time.
func (s *soak) jumpClock() func() {
	reach := []time.Duration{3 * time.Minute, time.Hour, 72 * time.Hour}[s.random.IntN(3)]
	s.setClock(s.upTo(2*reach) - reach)
	return nil
}

func (s *soak) setClock(offset time.Duration) {
	s.furthest = max(s.furthest, offset)
	s.offset.Store(int64(offset))
	_, err := s.probe("/clock/" + offset.String())
	rig.Check(s.t, err)
}
