package inside

import (
	"encoding/json"
	"log"
	"net/http"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"time"
)

// ClockVariable holds the clock's offset at start. Only a process that has it serves the probe.
const ClockVariable = "SOAK_CLOCK"

// Address is the probe's, in the soak's own network namespace.
const Address = "127.0.0.1:8090"

// Usage is what only the process itself can tell.
type Usage struct{ Goroutines, HeapKiB int }

func init() {
	start, err := time.ParseDuration(os.Getenv(ClockVariable))
	if err != nil {
		return
	}
	setClock(start)
	mux := http.NewServeMux()
	mux.HandleFunc("/clock/{offset}", func(_ http.ResponseWriter, r *http.Request) {
		to, _ := time.ParseDuration(r.PathValue("offset"))
		setClock(to)
	})
	mux.HandleFunc("/usage", func(w http.ResponseWriter, _ *http.Request) {
		runtime.GC() // a pool is emptied only by the second collection
		debug.FreeOSMemory()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		goroutines, _ := runtime.GoroutineProfile(nil)
		json.NewEncoder(w).Encode(Usage{goroutines, int(memory.HeapAlloc >> 10)})
	})
	mux.HandleFunc("/goroutines", func(w http.ResponseWriter, _ *http.Request) { pprof.Lookup("goroutine").WriteTo(w, 1) })
	go func() { log.Fatal(http.ListenAndServe(Address, mux)) }()
}
