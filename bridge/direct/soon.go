package direct

import (
	"runtime"
	"sync"
	"time"
)

var shedding = sync.OnceValue(func() *time.Timer {
	return time.AfterFunc(time.Second, func() {
		runtime.GC() // what is pooled outlives one collection
		Shed()
	})
})

// ShedSoon sheds once a second has passed with no further call. It is for the
// end of a job that needed much memory, which the runtime would keep for minutes.
func ShedSoon() { shedding().Reset(time.Second) }
