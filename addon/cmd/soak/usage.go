package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"codexbridge/addon/cmd/soak/inside"
	"codexbridge/addon/e2e/rig"
)

// Memory may end this far above where it began, in KiB. Maps and the collector's
// own tables keep the size of their busiest moment.
const (
	heapSlack     = 384
	residentSlack = 3 << 10
)

// A reading is what the bridge holds at rest: no client, no turn, and Codex asleep.
type reading struct {
	when  string
	turns int
	inside.Usage
	residentKiB, descriptors int
	processes                []rig.Process
}

// above names what the reading has more of than the first.
func (r reading) above(first reading) (more []string) {
	for _, figure := range []struct {
		name       string
		now, limit int
	}{
		{"KiB of heap", r.HeapKiB, first.HeapKiB + heapSlack}, {"KiB resident", r.residentKiB, first.residentKiB + residentSlack},
		{"descriptors", r.descriptors, first.descriptors}, {"goroutines", r.Goroutines, first.Goroutines},
		{"processes", len(r.processes), len(first.processes)},
	} {
		if figure.now > figure.limit {
			more = append(more, fmt.Sprintf("%d %s, over %d", figure.now, figure.name, figure.limit))
		}
	}
	return more
}

// measure takes the first reading once it stands still, and expects each later one to come down to that.
func (s *soak) measure(when string) {
	const limit, pause = 20 * time.Second, 400 * time.Millisecond
	s.alone(func(p *person) {
		p.insist(http.MethodPost, s.ticker+"/pause", nil, nil)
		p.awaitRun(s.ticker)
		var now, last reading
		excess := []string{"it does not come to rest"}
		if !p.within(limit, pause, func() bool {
			s.bridge.Transport.(*http.Transport).CloseIdleConnections()
			if last, now = now, s.read(p.t, when); len(s.readings) > 0 {
				excess = now.above(s.readings[0])
				return len(excess) == 0
			}
			return len(now.processes) == 1 && len(last.processes) == 1 && now.Goroutines == last.Goroutines && now.descriptors == last.descriptors
		}) {
			s.ledger.miss(leaked, "%s: %s. These run: %v", when, strings.Join(excess, "; "), now.processes)
			s.noteGoroutines()
		}
		s.ledger.checked(leaked)
		s.readings = append(s.readings, now)
		p.insist(http.MethodPost, s.ticker+"/resume", nil, nil)
	})
}

func (s *soak) read(t rig.T, when string) reading {
	proc := fmt.Sprint("/proc/", s.bridge.Server.PID())
	descriptors, err := os.ReadDir(proc + "/fd")
	rig.Check(t, err)
	usage, err := s.probe("/usage")
	rig.Check(t, err)
	status, err := os.ReadFile(proc + "/status")
	rig.Check(t, err)
	r := reading{
		when: when, turns: s.ledger.turns(), Usage: rig.Decode[inside.Usage](t, usage),
		descriptors: len(descriptors), processes: rig.Descendants(os.Getpid()),
	}
	_, resident, _ := strings.Cut(string(status), "RssAnon:") // not the store's pages, which are the kernel's to drop
	_, err = fmt.Sscan(resident, &r.residentKiB)
	rig.Check(t, err)
	return r
}

func (s *soak) noteGoroutines() {
	dump, err := s.probe("/goroutines")
	s.ledger.note("the bridge's goroutines: %v\n%s", err, dump)
}
