// Command soak has several people work with the bridge, the real Codex and a
// scripted cloud while things break at random, and checks that nothing is lost,
// doubled, stuck or leaked. It prints a table, and exits with 1 on any miss.
//
// The seed fixes what each person does and the order of the faults, but not
// how the two interleave.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"codexbridge/addon/e2e/rig"
)

var (
	seed    = flag.Uint64("seed", 0, "of the random choices (default: a new one)")
	turns   = flag.Int("turns", 2000, "how many messages and task runs, at least")
	faults  = flag.Int("faults", 200, "how many faults, at least")
	short   = flag.Bool("short", false, "100 turns and 16 faults, with every kind of each")
	keepLog = flag.Bool("log", false, "keep the log even if nothing is missed")
)

// The outer process builds the bridge, and passes these to the one in the namespaces.
const (
	folderVariable = "SOAK_FOLDER"
	bridgeVariable = "SOAK_BRIDGE"
	codexVariable  = "SOAK_CODEX"
)

func main() {
	flag.Parse()
	if *short {
		*turns, *faults = 100, 16
	}
	run, passed := enter, false
	if os.Getenv(folderVariable) != "" {
		run = endure
	}
	if err := rig.Run(func(t rig.T) { passed = run(t) }); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		passed = false
	}
	if !passed {
		os.Exit(1)
	}
}

// endure is the soak itself. A kill of the bridge would hide what it has leaked,
// so the first two fifths of the work fall to one process, with every other fault.
func endure(t rig.T) (passed bool) {
	if *seed == 0 {
		*seed = rand.Uint64N(1e9) + 1
	}
	fmt.Printf("Seed %d\n", *seed)
	began := time.Now()
	s := newSoak(t)
	defer func() {
		s.ledger.auditCloud(s.bridge.Cloud.Requests())
		passed = s.report(time.Since(began))
	}()

	s.warmUp()
	s.measure("At first")
	s.work(*turns*2/5, s.draw(*faults*2/5, false))
	s.measure("The same process, later")
	s.work(*turns-s.ledger.turns(), s.draw(*faults-*faults*2/5, true))
	s.coolDown()
	s.awaitTick()
	s.auditResults()
	s.measure("At the end")
	s.auditAll()
	return
}
