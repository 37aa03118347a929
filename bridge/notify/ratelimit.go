package notify

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	// ntfyInterval allows burst + 206 messages in any 24 hours. ntfy.sh accepts 250 a day
	// from one address, and counts those that a self-hosted server forwards to it for iOS.
	ntfyInterval = 7 * time.Minute
	// ntfyDailyQuotaCode is ntfy's error code for an exhausted daily quota, which resets at midnight UTC.
	ntfyDailyQuotaCode = 42908

	defaultRetryAfter = time.Minute // for a 429 response that states no delay
	maxRetryAfter     = 24 * time.Hour
)

// A serverLimit is the rate limit state that all channels on one server share.
type serverLimit struct {
	ntfyLimiter *rate.Limiter
	retryAt     time.Time // set by a 429 response; guarded by Service.mu
}

// A storedLimit is the stored form of a serverLimit.
type storedLimit struct {
	SavedAt    time.Time `json:"savedAt"`
	UsedTokens int       `json:"usedTokens,omitempty"` // of burst, at SavedAt
	RetryAt    time.Time `json:"retryAt,omitzero"`
}

// getServerKey returns the channel's host, without a default port.
func (c *channel) getServerKey() string {
	host := strings.ToLower(c.describe("").Host)
	return strings.TrimSuffix(strings.TrimSuffix(host, ":443"), ":80")
}

func (s *Service) getServerLimitLocked(serverKey string) *serverLimit {
	if s.limits[serverKey] == nil {
		s.limits[serverKey] = &serverLimit{ntfyLimiter: rate.NewLimiter(rate.Every(ntfyInterval), burst)}
	}
	return s.limits[serverKey]
}

// getNtfyLimiter returns the limiter of the destination's server, or nil unless the destination is an ntfy channel.
func (s *Service) getNtfyLimiter(destination string) *rate.Limiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.channels[destination]
	if c == nil || c.Kind != Ntfy {
		return nil
	}
	return s.getServerLimitLocked(c.getServerKey()).ntfyLimiter
}

// getRetryDelay returns how long the channel's server must not be contacted. It is not positive if the server may be.
func (s *Service) getRetryDelay(c *channel) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	delay := time.Until(s.getServerLimitLocked(c.getServerKey()).retryAt)
	if delay > maxRetryAfter { // the clock was set back
		return 0
	}
	return delay
}

// setRetryDelay blocks every channel on the server of c for delay, and stores that.
func (s *Service) setRetryDelay(c *channel, delay time.Duration) {
	s.mu.Lock()
	s.getServerLimitLocked(c.getServerKey()).retryAt = time.Now().Add(delay)
	s.mu.Unlock()
	s.save()
}

// parseRetryDelay returns the delay that a 429 or 5xx response requests, up to maxRetryAfter.
func parseRetryDelay(response *http.Response, body receipt) time.Duration {
	header := response.Header.Get("Retry-After")
	seconds := max(body.RetryAfter, 0)
	if headerSeconds, err := strconv.Atoi(header); err == nil {
		seconds = max(seconds, float64(headerSeconds))
	} else if headerTime, err := http.ParseTime(header); err == nil {
		seconds = max(seconds, time.Until(headerTime).Seconds())
	}
	switch {
	case seconds > 0 || response.StatusCode != http.StatusTooManyRequests:
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	case body.Code == ntfyDailyQuotaCode:
		const day = 24 * time.Hour
		return time.Until(time.Now().Truncate(day).Add(day))
	}
	return defaultRetryAfter
}

func (s *Service) restoreLimits(stored map[string]storedLimit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for serverKey, saved := range stored {
		limit := s.getServerLimitLocked(serverKey)
		limit.ntfyLimiter.AllowN(saved.SavedAt, saved.UsedTokens)
		limit.retryAt = saved.RetryAt
	}
}

// snapshotLimitsLocked returns the limits that are in effect, and forgets the others unless a channel uses them.
func (s *Service) snapshotLimitsLocked() map[string]storedLimit {
	inUse := map[string]bool{}
	for _, c := range s.channels {
		inUse[c.getServerKey()] = true
	}
	now := time.Now()
	snapshot := map[string]storedLimit{}
	for serverKey, limit := range s.limits {
		// The token count is negative while senders wait for reserved tokens.
		usedTokens := burst - max(int(limit.ntfyLimiter.TokensAt(now)), 0)
		if usedTokens > 0 || limit.retryAt.After(now) {
			snapshot[serverKey] = storedLimit{SavedAt: now, UsedTokens: usedTokens, RetryAt: limit.retryAt}
		} else if !inUse[serverKey] {
			delete(s.limits, serverKey)
		}
	}
	return snapshot
}
