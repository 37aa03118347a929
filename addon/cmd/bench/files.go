package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/workspace"
)

func (b bench) files() {
	bridge := rig.New(b, b.programs).Start()
	bridge.Stream().Await("the proof", func(v rig.View) bool { return v.Health.Ready })
	b.upload(bridge)

	for i := range 20_000 {
		for _, name := range []string{fmt.Sprintf("tree/part %d/unit %d/File %d.txt", i/1000, i/10, i), fmt.Sprintf("flat/Photo %d.txt", i)} {
			path := bridge.Path("workspaces", name)
			rig.Check(b, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)))
		}
	}
	list := func(name, path string) float64 {
		return timed(21, func() { bridge.Get(filesOf(name) + "/files?path=" + workspace.Token(path)) })
	}
	atMost("List a folder, in a workspace of 20,000 files", "%.1f ms", list("tree", "part 7"), 50)
	atMost("List a folder that holds all 20,000", "%.1f ms", list("flat", "."), 50)
	atMost("Find a file, of 20,000", "%.0f ms", timed(11, func() { bridge.Post(filesOf("tree")+"/search", rig.Body{"query": "file 1234"}) }), 100)

	// Any user but root will do; one who is not root can name only itself.
	folders := &workspace.Folders{Dir: bridge.Path("workspaces"), User: sandbox.User(cmp.Or(os.Getuid(), 1000))}
	prepare := func() {
		_, err := folders.Prepare("tree")
		rig.Check(b, err)
	}
	prepare()
	time.Sleep(3 * time.Second) // folders that have just changed are read again
	atMost("Hand 20,000 unchanged files to Codex, before a turn", "%.1f ms", timed(11, prepare), 20)
}

func filesOf(name string) string { return "api/workspaces/" + workspace.Token(name) }

// upload's floor is a bare Go server that copies the body to a file and syncs it.
func (b bench) upload(bridge *rig.Bridge) {
	const mib = 64
	content := make([]byte, mib<<20)
	rand.Read(content)
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := os.Create(bridge.Path("workspaces/default/floor"))
		if err == nil {
			_, err = io.Copy(file, r.Body)
			err = errors.Join(err, file.Sync(), file.Close())
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}))
	defer bare.Close()
	rate := func(url, file string) float64 {
		defer os.Remove(bridge.Path("workspaces/default", file))
		request, err := http.NewRequest(http.MethodPost, url, bytes.NewReader(content))
		rig.Check(b, err)
		request.Header = bridge.Header.Clone()
		return mib * 1000 / timed(1, func() {
			reply, err := http.DefaultClient.Do(request)
			rig.Check(b, err)
			if reply.Body.Close(); reply.StatusCode != http.StatusOK {
				b.Fatalf("%s answered %s", url, reply.Status)
			}
		})
	}
	route, pid := filesOf("default")+"/files?path=", bridge.Server.PID()
	bridge.Post(route+workspace.Token("small"), "to page in the code")
	peakAdded := b.watchPeak(pid)
	var ours, floors []float64
	for range 7 {
		ours, floors = append(ours, rate(bridge.URL+"/"+route+workspace.Token("large"), "large")), append(floors, rate(bare.URL, "floor"))
	}
	floor := median(floors)
	figure{name: "Upload 64 MiB (floor: a bare Go server)", format: "%.0f MiB/s", measured: median(ours), floor: floor, target: 0.7 * floor, atLeast: true}.print()
	atMost("Peak RSS added by those uploads", "%.1f MiB", peakAdded(), 2)
}
