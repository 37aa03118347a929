package task

import (
	"time"

	"codexbridge/bridge/feed"
)

// wallClock rings within a minute at most, since Go's timers know nothing of a correction or a suspend.
type wallClock struct{ timer *time.Timer }

func newWallClock(ring feed.Signal) (clock, error) {
	return wallClock{time.AfterFunc(time.Minute, ring.Raise)}, nil
}

func (wallClock) now() time.Time { return time.Now().Round(0) }

func (c wallClock) ringAt(at time.Time) { c.timer.Reset(min(time.Until(at), time.Minute)) }

func (c wallClock) close() { c.timer.Stop() }
