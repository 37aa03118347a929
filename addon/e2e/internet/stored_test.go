//go:build system

package internet_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"codexbridge/addon/cmd/demo/house"
	"codexbridge/addon/e2e/internet"
	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

// Each archive in testdata holds a data folder that some version wrote, and in
// answers.json what that version's API said of it. None is ever rewritten.
var addFixture = flag.String("add-fixture", "", "write testdata/data-`NAME`.tar.gz with this version, before testing all")

func TestStoredDataOpensWhole(t *testing.T) {
	t.Parallel()
	web.Serve(t, internet.Public, "kept.example", overHTTP(toolServer("Greets."), false))
	if *addFixture != "" {
		writeFixture(t, "testdata/data-"+*addFixture+".tar.gz")
	}
	fixtures, _ := filepath.Glob("testdata/data-*.tar.gz")
	if len(fixtures) == 0 {
		t.Fatal("testdata has no fixture")
	}
	for _, fixture := range fixtures {
		b := unpacked(t, fixture)
		renewDrafts(t, b.Path("bridge/bridge.db"))
		recorded, err := os.ReadFile(b.Path("../answers.json"))
		rig.Check(t, err)
		t.Logf("opening %s", fixture)
		reopen(hub{b.Start().SignIn(), t}, rig.Decode[answers](t, string(recorded)))
		b.Stop()
	}
}

// The steps are those of docs/storage.md.
func TestDamagedStoreIsRefusedAndItsChatsCanBeRecovered(t *testing.T) {
	t.Parallel()
	b := unpacked(t, "testdata/data-0.1.0.tar.gz")
	file := b.Path("bridge/bridge.db")
	whole, err := os.ReadFile(file)
	rig.Check(t, err)
	const head = 8 << 10 // the two pages that say where all the others are
	for _, damaged := range [][]byte{whole[:4*head], slices.Concat(whole[:head], bytes.Repeat([]byte("x"), len(whole)-head))} {
		rig.Check(t, os.WriteFile(file, damaged, 0o600))
		server := b.Serve()
		status := server.Wait()
		if after, _ := os.ReadFile(file); status != 1 || !bytes.Equal(after, damaged) {
			t.Errorf("the server exited with %d, or changed the file", status)
		}
		contains(t, "the refusal", server.Stderr.String(), "is damaged", "storage.md")
	}

	old := b.Path("../old-codex")
	rig.Spawn(t, nil, nil, "sh", "-c", `cp -a "$0" "$1" && rm "$1"/state_*`, b.Path("codex"), old).Result()
	rig.Check(t, os.Rename(file, file+".damaged"))
	b.Flags = append(b.Flags, "--codex-home", old)
	b.Start().SignIn()
	contains(t, "what stays", b.CLI("file", "list", "--workspace", "garden").Result()+b.CLI("instructions", "show").Result(), "notes.md", "Answer in Dutch.")
	threads := b.CLI("history", "list", "--json").Result()
	for _, id := range gjson.Get(threads, "projects.#.threads.#.id|@flatten").Array() {
		threads += b.Get("api/history/" + id.Str).Text
	}
	contains(t, "Codex's own record", threads, firstPrompt, lastAnswer)
}

func unpacked(t *testing.T, fixture string) *rig.Bridge {
	b := homeBridge(t)
	rig.Spawn(t, nil, nil, "tar", "-xzf", fixture, "-C", filepath.Dir(b.Data), "--touch", "--no-same-owner").Result()
	return b
}

// answers are what the writing version said, and the chats that the test goes on with.
type answers struct {
	Main, Rerun, Queued, CutOff string
	JSON                        map[string]any    // by route
	Sums                        map[string]string // of the replies that are not JSON, by route
}

func homeBridge(t *testing.T) *rig.Bridge {
	core := httptest.NewServer(house.New(0))
	t.Cleanup(core.Close)
	b := rig.New(t, programs, "--enable-mcp", "--enable-home-tools", "--home-url", core.URL)
	b.Env = append(b.Env, "CODEX_BRIDGE_HOME_TOKEN="+house.Token)
	return b
}

func reopen(h hub, was answers) {
	t := h.t
	cut := h.Open(was.CutOff).History()
	if answer := cut.Last(transcript.Answer); answer.Text != halfAnswer || cut.Last(transcript.End).Status != transcript.Interrupted {
		t.Errorf("the turn that was cut off reads:\n%s", cut)
	}
	h.Delete("api/chats/" + was.CutOff) // which was made after the answers were recorded
	for route, want := range was.JSON {
		got := rig.Decode[any](t, h.Get(route).Text)
		if sessions, _ := got.([]any); route == "api/sessions" {
			got = sessions[:len(sessions)-1] // the last is this test's
		}
		if diff := cmp.Diff(want, known(got, want)); diff != "" {
			t.Errorf("%s (-written +read):\n%.3000s", route, diff)
		}
	}
	for route, want := range was.Sums {
		if got := h.Get(route).Text; sum(got) != want {
			t.Errorf("%s has changed, to %.200q", route, got)
		}
	}

	chat := h.Open(was.Main)
	h.Post(fmt.Sprintf("%s/changes/%d/undo", chat.Path, chat.History().Last(transcript.Changed).Seq), rig.Body{})
	notes, err := os.ReadFile(h.Path("workspaces/garden/notes.md"))
	if string(notes) != firstNotes {
		t.Errorf("after Undo, the notes are %q, %v", notes, err)
	}
	h.Cloud.Script("And now?", codextest.Call("kept.hello", "{}"), codextest.Say("Still here."))
	turn := chat.Ask("And now?")
	contains(t, "the tool's result", turn.Last(transcript.Tool).Text, "Hello, Bearer [redacted]")
	request, _ := h.Cloud.LastRequest("And now?")
	contains(t, "what the model is sent", string(request.Body), firstPrompt, lastAnswer, "Answer in Dutch.", "watering", "garden-tips")

	h.Open(was.Rerun).Ask("And after the rerun?")
	request, _ = h.Cloud.LastRequest("And after the rerun?")
	contains(t, "what the model is sent after a rerun", string(request.Body), "The first message", "The correction")
	lacks(t, "what the model is sent after a rerun", string(request.Body), "A slip of the pen")

	queued := h.Open(was.Queued)
	waiting := queued.View().Queue[0].ID
	h.Post(queued.Path+"/resume", nil)
	queued.AwaitEnd(waiting, transcript.Completed)
}

// known leaves out the fields of got that want lacks, since later versions may add some.
func known(got, want any) any {
	switch want := want.(type) {
	case map[string]any:
		if fields, ok := got.(map[string]any); ok {
			kept := map[string]any{}
			for name := range want {
				kept[name] = known(fields[name], want[name])
			}
			return kept
		}
	case []any:
		list, _ := got.([]any)
		for i := range min(len(list), len(want)) {
			list[i] = known(list[i], want[i])
		}
	}
	return got
}

// renewDrafts dates them today, since they last a week.
func renewDrafts(t *testing.T, file string) {
	db, err := bolt.Open(file, 0o600, nil)
	rig.Check(t, err)
	defer db.Close()
	rig.Check(t, db.Update(func(tx *bolt.Tx) error {
		drafts, renewed := tx.Bucket([]byte("drafts")), map[string]string{}
		err := drafts.ForEach(func(key, draft []byte) error {
			renewed[string(key)] = strings.Replace(string(draft), gjson.GetBytes(draft, "at").Str, time.Now().Format(time.RFC3339), 1)
			return nil
		})
		for key, draft := range renewed {
			err = errors.Join(err, drafts.Put([]byte(key), []byte(draft)))
		}
		return err
	}))
}
