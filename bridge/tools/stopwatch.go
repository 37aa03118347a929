package tools

import (
	"sync"
	"time"
)

// A Stopwatch sums time intervals, and counts overlapping ones once. The zero value is ready for use.
type Stopwatch struct {
	mu          sync.Mutex
	activeCount int
	startTime   time.Time // when activeCount last rose from 0
	total       time.Duration
}

// Start begins an interval. The caller must call stop exactly once.
func (s *Stopwatch) Start() (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.activeCount == 0 {
		s.startTime = time.Now()
	}
	s.activeCount++
	return s.stopInterval
}

func (s *Stopwatch) stopInterval() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activeCount--
	if s.activeCount == 0 {
		s.total += time.Since(s.startTime)
	}
}

// Elapsed returns the total, including the intervals that have not ended.
func (s *Stopwatch) Elapsed() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.activeCount > 0 {
		return s.total + time.Since(s.startTime)
	}
	return s.total
}
