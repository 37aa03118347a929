package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sys/unix"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

// A seeder writes history through the bridge's own storage code.
type seeder struct {
	bench
	chats  *transcript.Store
	random *rand.Rand
}

// seeded starts a bridge on what fill wrote. That is done in memory, where a commit is quick.
func (b bench) seeded(fill func(seeder)) *rig.Bridge {
	dir, err := os.MkdirTemp("/dev/shm", "bench-")
	rig.Check(b, err)
	defer os.RemoveAll(dir)
	db, err := store.Open(dir + "/bridge.db")
	rig.Check(b, err)
	defer db.Close()
	chats, err := transcript.Open(db, dir)
	rig.Check(b, err)
	fill(seeder{b, chats, rand.New(rand.NewPCG(1, 1))})

	bridge := rig.New(b, b.programs)
	rig.Check(b, db.CopyTo(bridge.Path("bridge/bridge.db")))
	// Start cold, as after a reboot: the copy's large cache pages would each count whole when written.
	file, err := os.Open(bridge.Path("bridge/bridge.db"))
	rig.Check(b, err)
	defer file.Close()
	rig.Check(b, unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
	rig.Check(b, os.MkdirAll(bridge.Path("workspaces/default"), 0o755))
	bridge.Start().Stream().Await("the proof", func(v rig.View) bool { return v.Health.Ready })
	return bridge
}

var vocabulary = strings.Fields(`the a of to and in that for when is it on with light porch sensor kitchen
	automation Temperature Küche café réglage "quoted" sunset **bold** trigger 21.5°C garage YAML — 温度`)

func (s seeder) prose(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(vocabulary[s.random.IntN(len(vocabulary))] + " ")
	}
	return text.String()
}

// chat writes a chat whose turns each hold a message, some answers of about size bytes, and an end.
func (s seeder) chat(id string, turns, answers, size int) {
	_, err := s.chats.Create(transcript.Chat{ID: id, Title: s.prose(30), Workspace: "default", Mode: transcript.Auto})
	rig.Check(s, err)
	for range turns {
		turn, _, err := s.chats.Begin(id, transcript.Message{ID: uuid.NewString(), Text: s.prose(100)})
		rig.Check(s, err)
		for range answers {
			turn.Close("answer", transcript.Item{Kind: transcript.Answer, Status: transcript.Completed, Text: s.prose(size)})
		}
		rig.Check(s, turn.End(transcript.Item{Status: transcript.Completed}, ""))
	}
}

func (b bench) history() {
	for _, n := range []int{1000, 10_000} {
		bridge := b.seeded(func(s seeder) {
			for i := range n {
				s.chat(fmt.Sprint("chat-", i), 0, 0, 0)
			}
			s.chat("long", n, 8, 400)
		})
		atMost(fmt.Sprintf("List chats, of %d", n), "%.1f ms", timed(51, func() { bridge.Get("api/chats") }), 5)
		atMost(fmt.Sprintf("First page of a chat of %d items", 10*n), "%.1f ms", timed(51, func() { bridge.Get("api/chats/long/items") }), 3)
		bridge.Stop()
	}
	bridge := b.seeded(func(s seeder) {
		for i := range 1000 {
			s.chat(fmt.Sprint("chat-", i), 10, 1, 1900)
		}
	})
	// The words are common and one is absent, so that every byte is read.
	search := timed(11, func() { bridge.Post("api/search", rig.Body{"query": "kuche zeppelin"}) })
	time.Sleep(time.Second)
	atMost("Search 20 MB of text", "%.0f ms", search, 100)
	atMost("Bridge RSS after searching", "%.1f MiB", b.rss(bridge.Server.PID()), 22)
}
