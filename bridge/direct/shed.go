package direct

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// Shed gives back what a burst of work has left in memory: the free heap, and
// the program's own code and constants, most of which will not be needed again
// soon. Those pages stay in the kernel's cache, as the first to go when memory
// is short, and come back when they are used.
func Shed() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps")
	debug.FreeOSMemory()
	var from, to uintptr
	var own bool
	for line := range strings.Lines(string(mappings)) {
		switch fields := strings.Fields(line); {
		case !strings.HasSuffix(fields[0], ":"):
			own = !strings.Contains(fields[1], "w") && strings.HasSuffix(line, " "+program+"\n")
			fmt.Sscanf(line, "%x-%x", &from, &to)
		case own && fields[0] == "Anonymous:" && fields[1] == "0": // no page differs from the file, as a relocated one would
			unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_DONTNEED)
		}
	}
}
