// Package rig drives the built codex-bridge from outside, with the real Codex
// and a scripted cloud, for tests and benchmarks.
//
// A step that goes wrong ends the run through T, so callers read as a plain
// list of steps. A test passes its *testing.T; any other program uses Run.
// Unless a method returns an error, call it only from the goroutine that owns T.
package rig

import (
	"fmt"
	"os"
	"time"
)

// Patience bounds every wait. It is reached only when something is broken.
const Patience = 60 * time.Second

// T is the part of testing.TB that the rig uses.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
	Failed() bool
	Logf(format string, args ...any)
}

// Run calls f with a T of its own, cleans up, and returns the first failure.
func Run(f func(T)) error {
	r := &run{}
	r.try(func() { f(r) })
	for len(r.cleanups) > 0 { // one may add others
		last := r.cleanups[len(r.cleanups)-1]
		r.cleanups = r.cleanups[:len(r.cleanups)-1]
		r.try(last)
	}
	return r.err
}

// Main is Run for a TestMain: it exits with the status that f returns, or with 1 after a failure.
func Main(f func(T) int) {
	status := 0
	if err := Run(func(t T) { status = f(t) }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

type run struct {
	err      error
	cleanups []func()
}

func (r *run) Helper()          {}
func (r *run) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }
func (r *run) Failed() bool     { return r.err != nil }

func (r *run) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func (r *run) Fatalf(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	panic(r)
}

func (r *run) try(f func()) {
	defer func() {
		if cause := recover(); cause != nil && cause != r {
			panic(cause)
		}
	}()
	f()
}

// Check ends the run if err is not nil.
func Check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// Eventually polls until done. Prefer Stream.Await for what the stream announces.
func Eventually(t T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// TempDir makes a folder that is removed afterwards. Other users may pass
// through it, as Codex's must when the bridge is root, and its path is short
// enough for a unix socket.
func TempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "rig-")
	Check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	Check(t, os.Chmod(dir, 0o755))
	return dir
}
