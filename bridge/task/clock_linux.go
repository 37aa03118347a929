package task

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"codexbridge/bridge/feed"
)

// wallClock is the system's. Go's timers count elapsed time, and so know nothing
// of a correction or a suspend; the kernel's can, with no polling.
type wallClock struct {
	fd    int
	timer *os.File
	ring  feed.Signal
}

func newWallClock(ring feed.Signal) (clock, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("make the tasks' timer: %w", err)
	}
	c := wallClock{fd, os.NewFile(uintptr(fd), "timer"), ring}
	go func() {
		for expiries := make([]byte, 8); ; ring.Raise() {
			if _, err := c.timer.Read(expiries); err != nil && !errors.Is(err, unix.ECANCELED) {
				return
			}
		}
	}()
	return c, nil
}

func (wallClock) now() time.Time { return time.Now().Round(0) }

func (c wallClock) ringAt(at time.Time) {
	spec := unix.ItimerSpec{Value: unix.NsecToTimespec(max(at.UnixNano(), 1))}
	if unix.TimerfdSettime(c.fd, unix.TFD_TIMER_ABSTIME|unix.TFD_TIMER_CANCEL_ON_SET, &spec, nil) == unix.ECANCELED {
		c.ring.Raise()
	}
}

func (c wallClock) close() { c.timer.Close() }
