package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
)

// giveUp reports that something is stuck. The third time ends the soak.
func (s *soak) giveUp(format string, args ...any) {
	if s.life.Err() != nil {
		return
	}
	s.ledger.miss(stuck, format, args...)
	if s.noteGoroutines(); s.givenUp.Add(1) == 3 {
		s.abort()
	}
}

// report prints the results, and after a miss keeps a log.
func (s *soak) report(took time.Duration) (passed bool) {
	l := s.ledger
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Printf("\nSeed %d, %d messages, %.0f s\n\n| Of | Count | By kind |\n|---|---|---|\n", *seed, len(l.messages), took.Seconds())
	for _, under := range []tally{done, endings, successes, struck} {
		total, kinds := 0, []string{}
		for _, name := range slices.Sorted(maps.Keys(l.counts[under])) {
			total, kinds = total+l.counts[under][name], append(kinds, fmt.Sprint(name, " ", l.counts[under][name]))
		}
		fmt.Printf("| %s | %d | %s |\n", under, total, strings.Join(kinds, ", "))
	}
	fmt.Print("\n| At rest | Turns | Heap, KiB | Resident, KiB | Descriptors | Goroutines | Processes |\n|---|---|---|---|---|---|---|\n")
	for _, r := range s.readings {
		fmt.Printf("| %s | %d | %d | %d | %d | %d | %d |\n", r.when, r.turns, r.HeapKiB, r.residentKiB, r.descriptors, r.Goroutines, len(r.processes))
	}
	fmt.Print("\n| Check | Times | Misses |\n|---|---|---|\n")
	passed = true
	for _, c := range checks {
		fmt.Printf("| %s | %d | %d |\n", c, l.made[c], len(l.misses[c]))
		passed = passed && l.made[c] > 0 && len(l.misses[c]) == 0
	}
	if !passed || *keepLog {
		s.writeLog()
	}
	return passed
}

func (s *soak) writeLog() {
	file, err := os.CreateTemp("", "soak-*.log")
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak: keep the log:", err)
		return
	}
	defer file.Close()
	file.Write(s.ledger.diary)
	for i, server := range s.servers {
		fmt.Fprintf(file, "\nThe log of bridge %d, by its own clock:\n%s", i+1, &server.Stderr)
	}
	fmt.Println("\nThe log is in", file.Name())
}
