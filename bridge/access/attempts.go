package access

import (
	"maps"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"codexbridge/bridge/problem"
)

// A peer may try this many wrong codes at once, and then one at each interval.
const (
	wrongCodes    = 10
	wrongInterval = 6 * time.Second
	maxPeers      = 1024
)

var errTooMany = problem.New(problem.TooMany, "too_many_attempts", "There have been too many wrong pairing codes. Wait a minute, then try again.")

// attempts holds what is left of each peer's allowance.
type attempts map[netip.Prefix]*rate.Limiter

// of returns the peer's allowance. Past maxPeers, the newcomers share one.
func (a attempts) of(peer netip.Addr) *rate.Limiter {
	key, _ := peer.Unmap().Prefix(min(peer.Unmap().BitLen(), 64)) // one machine can hold a whole IPv6 network
	if a[key] == nil {
		maps.DeleteFunc(a, func(_ netip.Prefix, l *rate.Limiter) bool { return l.Tokens() >= wrongCodes })
		if len(a) >= maxPeers {
			key = netip.Prefix{}
		}
	}
	if a[key] == nil {
		a[key] = rate.NewLimiter(rate.Every(wrongInterval), wrongCodes)
	}
	return a[key]
}
