//go:build system

package browser

import "time"

// Shorten lowers the limits that a test could not wait for.
func (s *Service) Shorten(life time.Duration, memory, transfer int64) {
	s.limits.life, s.limits.memory, s.limits.transfer = life, memory, transfer
}
