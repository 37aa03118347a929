package main

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/rig"
)

const (
	samples = 3
	// Ten times the data may take this many times as long, plus the noise of a frame or a process's start.
	mostGrowth, noiseMs = 15, 30
	// made stands, in steps and arguments, for what an operation's prepare has returned.
	made = "{made}"
)

// An operation is one thing that a person does, in each interface that offers it.
type operation struct {
	name, size  string
	prepare     func() string // runs before each sample, untimed
	from, panel []step        // from leads to where the timing starts
	api         func(made string)
	cli         []string
}

// A world is a bridge whose data is so many times the usual size.
type world struct {
	varied
	*rig.Bridge
	times             int
	workers, ownCodex string // the folders of isolated servers, and of the user's own Codex
}

// features each make their data, and return their operations.
var features = []func(world) []operation{
	world.chats, world.workspace, world.changes, world.schedule, world.teaching, world.servers, world.house, world.notices, world.threads,
}

// scale prints a table of its own.
func (b bench) scale() {
	operations, usual := b.timeWorld(1)
	_, tenfold := b.timeWorld(10)
	fmt.Print("\n| Operation, in ms: usual / ten times | Usual size | Panel | API | CLI | Met |\n|---|---|---|---|---|---|\n")
	for i, op := range operations {
		cells, met := []string{op.name, op.size}, "yes"
		for j, small := range usual[i] {
			cell, large := "–", tenfold[i][j]
			if small > 0 {
				cell = fmt.Sprintf("%.0f / %.0f", max(1, small), max(1, large))
			}
			if cells = append(cells, cell); large > mostGrowth*small+noiseMs {
				met = "**no**"
			}
		}
		fmt.Printf("| %s | %s |\n", strings.Join(cells, " | "), met)
	}
}

// timeWorld returns the operations, and for each its times in the panel, the API and the CLI, or 0.
func (b bench) timeWorld(times int) (operations []operation, figures [][3]float64) {
	rig.Check(b, rig.Run(func(t rig.T) {
		w := bench{T: t, programs: b.programs}.newWorld(times)
		tab := w.openTab(w.Bridge)
		for _, feature := range features {
			for _, op := range feature(w) {
				operations, figures = append(operations, op), append(figures, w.time(op, tab))
			}
		}
	}))
	return operations, figures
}

func (b bench) newWorld(times int) world {
	w := world{varied: newVaried(b), times: times, workers: rig.TempDir(b), ownCodex: rig.TempDir(b)}
	w.Bridge = b.seeded(func(s seeder) {
		for i := range 100 * times {
			w.conversation(s.chats, fmt.Sprint("chat-", i), w.around(25))
		}
		w.conversation(s.chats, "long", 500*times)
	})
	w.Stop()
	w.sealWorkers()
	core := httptest.NewServer(house.New(500 * times))
	b.Cleanup(core.Close)
	w.Flags = []string{
		"--enable-mcp", "--enable-stdio-mcp", "--workers", w.workers, "--codex-home", w.ownCodex, "--enable-home-tools", "--home-url", core.URL,
	}
	w.Env = []string{"CODEX_BRIDGE_HOME_TOKEN=" + house.Token}
	w.Start().SignIn()
	return w
}

func (w world) time(op operation, tab tab) [3]float64 {
	sample := func(offered bool, run func(id string) float64) float64 {
		if !offered {
			return 0
		}
		times := make([]float64, samples)
		for i := range times {
			id := ""
			if op.prepare != nil {
				id = op.prepare()
			}
			times[i] = run(id)
		}
		return median(times)
	}
	return [3]float64{
		sample(op.panel != nil, func(id string) float64 {
			var all [2][]step
			for i, steps := range [][]step{op.from, op.panel} {
				for _, s := range steps {
					all[i] = append(all[i], naming(s, id))
				}
			}
			return tab.measure("steps", all)["ms"]
		}),
		sample(op.api != nil, func(id string) float64 { return timed(1, func() { op.api(id) }) }),
		sample(op.cli != nil, func(id string) float64 { return timed(1, func() { w.CLI(naming(op.cli, id)...).Result() }) }),
	}
}

func naming(words []string, id string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, made, id)
	}
	return words
}

func (w world) get(path string) func(string) { return func(string) { w.Get(path) } }

func (w world) post(path string, body any) func(string) { return func(string) { w.Post(path, body) } }

// create returns the id of what a POST makes.
func (w world) create(path string, body any) string {
	return rig.Decode[struct{ ID string }](w, w.Post(path, body).Text).ID
}

func args(line string, more ...string) []string { return append(strings.Fields(line), more...) }
