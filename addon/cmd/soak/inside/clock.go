// Package inside is what the soak compiles into its own build of the bridge: a
// wall clock that can be set, and a probe. No shipped file imports it.
package inside

import (
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

var offset atomic.Int64 // from the machine's clock

// Now stands in for time.Now. As when a real clock is set, the wall reading
// moves and the monotonic one does not; package time offers no way to say that.
func Now() time.Time {
	type layout struct {
		_         uint64
		monotonic int64
	}
	now := time.Now()
	moved := now.Add(time.Duration(offset.Load()))
	(*layout)(unsafe.Pointer(&moved)).monotonic = (*layout)(unsafe.Pointer(&now)).monotonic
	return moved
}

// Since stands in for time.Since.
func Since(t time.Time) time.Duration { return Now().Sub(t) }

// Until stands in for time.Until.
func Until(t time.Time) time.Duration { return t.Sub(Now()) }

var (
	arming sync.Mutex
	timers = map[int]bool{}
)

// TimerfdSettime stands in for the system call, for a timer on the wall clock
// that also expires when that clock is set.
func TimerfdSettime(fd, flags int, at, old *unix.ItimerSpec) error {
	arming.Lock()
	defer arming.Unlock()
	cancelled := timers[fd]
	timers[fd] = false
	moved := unix.ItimerSpec{Value: unix.NsecToTimespec(max(at.Value.Nano()-offset.Load(), 1))}
	if err := unix.TimerfdSettime(fd, flags, &moved, old); err != nil || !cancelled {
		return err
	}
	return unix.ECANCELED
}

func setClock(to time.Duration) {
	arming.Lock()
	defer arming.Unlock()
	offset.Store(int64(to))
	for fd := range timers {
		timers[fd] = true
		unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME, &unix.ItimerSpec{Value: unix.NsecToTimespec(1)}, nil)
	}
}
