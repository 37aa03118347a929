package task

import (
	"strings"
	"testing"
	"time"

	"codexbridge/bridge/transcript"
)

func TestChatOfAQuietRunGoesAfterItsRunUnlessSomeoneTookItUp(t *testing.T) {
	inWorld(t, chicago, monday, func(w *world) {
		id := w.add(`{"instructions": "Nothing to report."}`)
		run := func() TaskRun {
			_, err := w.Start(id, TaskStart{})
			check(w.t, err)
			w.pass(time.Second)
			return *w.task(id).Last
		}
		pushOut := func() {
			check(w.t, w.with(id, func(d *draft) error {
				for range runsPerTask {
					d.end(ending{Outcome: Cancelled}, w.time())
				}
				return w.commit(d)
			}))
		}
		speak := func(chat string) {
			turn, _, err := w.Transcripts.Begin(chat, transcript.Message{ID: "mine", Text: "Are you sure?"})
			check(w.t, err)
			check(w.t, turn.End(transcript.Item{Status: transcript.Completed}, ""))
		}
		plain := run()
		equal(w.t, "whether the history says so", strings.Contains(plain.Reason, "is deleted"), true)
		kept := map[string]string{"continued": run().Chat, "given to a task": run().Chat}
		speak(kept["continued"])
		w.add(`{"chat": "` + kept["given to a task"] + `"}`)
		for how, change := range map[string]func(*transcript.Record){
			"restored": func(r *transcript.Record) { r.Archived = false },
			"put back": func(r *transcript.Record) { r.Restored = true },
			"pinned":   func(r *transcript.Record) { r.Pinned = true },
			"renamed":  func(r *transcript.Record) { r.Title = "Mine" },
		} {
			kept[how] = run().Chat
			_, err := w.Transcripts.Update(kept[how], change)
			check(w.t, err)
		}
		w.locked(func() {
			w.step = func(name string) {
				if name == "ended" {
					kept["answered at once"] = w.task(id).Last.Chat
					speak(kept["answered at once"])
				}
			}
		})
		run()
		w.locked(func() { w.step = func(string) {} })
		equal(w.t, "whether it stays with its run", w.Transcripts.Exists(plain.Chat), true)

		pushOut()
		later := run()
		equal(w.t, "whether it outlasts its run", w.Transcripts.Exists(plain.Chat), false)
		pushOut()
		run()
		equal(w.t, "whether the next waits for a day", w.Transcripts.Exists(later.Chat), true)
		w.pass(day)
		kept["of a deleted task"] = run().Chat
		equal(w.t, "whether it waits longer", w.Transcripts.Exists(later.Chat), false)
		check(w.t, w.Delete(id))
		id = w.add(`{"instructions": "A finding."}`)
		kept["with a finding"] = run().Chat
		pushOut()
		w.pass(day)
		run()
		for how, chat := range kept {
			equal(w.t, "whether a chat stays that is "+how, w.Transcripts.Exists(chat), true)
		}
	})
}
