//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Dispatch returns at once unless the binary was started under one of this
// package's names. Then it does that job and exits.
func Dispatch() {
	name := filepath.Base(os.Args[0])
	job := map[string]func([]string) error{probeName: runProbe, reachName: runReach, outletName: runOutlet}[name]
	if job == nil {
		return
	}
	if err := job(os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
	syscall.Exit(0) // os.Exit would wait a second under the race detector
}
