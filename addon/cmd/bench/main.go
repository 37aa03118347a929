// Command bench measures the built bin/codex-bridge, with the real Codex and a
// scripted cloud, and prints the table of docs/performance.md. Its arguments,
// if any, name the groups to run.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"codexbridge/addon/e2e/rig"
)

type bench struct {
	rig.T
	programs rig.Programs
	paced    bool // its clients ask for deltas as the panel does
}

var groups = []struct {
	name string
	run  func(bench)
}{
	{"start", bench.start}, {"idle", bench.idle}, {"answer", bench.answer}, {"send", bench.send},
	{"replay", bench.replay}, {"history", bench.history}, {"panel", bench.panel},
	{"tasks", bench.tasks}, {"files", bench.files}, {"undo", bench.undo}, {"skills", bench.skills},
	{"tools", bench.tools}, {"browser", bench.browser}, {"home", bench.home}, {"adapter", bench.adapter},
	{"scale", bench.scale},
}

func main() {
	if filepath.Base(os.Args[0]) == replayer {
		multiply(os.Stdin, os.Stdout)
		return
	}
	fmt.Print("| Figure | Measured | Floor | Target | Met |\n|---|---|---|---|---|\n")
	for _, group := range groups {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], group.name) {
			continue
		}
		err := rig.Run(func(t rig.T) {
			programs := rig.Programs{Bridge: filepath.Join(rig.Checkout(t), "bin/codex-bridge"), Codex: rig.PinnedCodex(t)}
			group.run(bench{T: t, programs: programs})
		})
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench %s: %v\n", group.name, err)
			os.Exit(1)
		}
	}
}

// A figure is one row. Its numbers are printed with format.
type figure struct {
	name, format            string
	measured, floor, target float64
	atLeast                 bool
}

func (f figure) print() {
	floor, bound, met := "", "≤", f.measured <= f.target
	if f.floor != 0 {
		floor = fmt.Sprintf(f.format, f.floor)
	}
	if f.atLeast {
		bound, met = "≥", f.measured >= f.target
	}
	fmt.Printf("| %s | "+f.format+" | %s | %s "+f.format+" | %s |\n", f.name, f.measured, floor, bound, f.target, map[bool]string{true: "yes", false: "**no**"}[met])
}

func atMost(name, format string, measured, target float64) {
	figure{name: name, format: format, measured: measured, target: target}.print()
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}

// timed returns the median of n runs, in milliseconds.
func timed(n int, run func()) float64 {
	times := make([]float64, n)
	for i := range times {
		began := time.Now()
		run()
		times[i] = ms(time.Since(began))
	}
	return median(times)
}
