package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/transcript"
)

var (
	sentences = strings.Repeat("The porch light comes on **twenty minutes** before sunset, and `light.porch` dims at eleven. ", 4)
	section   = "## Lights\n\n" + sentences + "\n\n- One for the hall\n- One for the [porch](https://example.invalid)\n\n" +
		sentences + "\n\n```yaml\ntrigger: sun\nevent: sunset\n```\n\n"
)

// panel measures the browser's main thread.
func (b bench) panel() {
	bridge := b.seeded(seeder.rooms).SignIn()
	const end = "\n\nThe end."
	bridge.Cloud.Script("one answer", codextest.Say(strings.Repeat(section, 20)[:2000*6-len(end)]+end).Paced(6, 10*time.Millisecond))
	tab := b.openTab(bridge)
	atMost("Panel, first load, gzipped", "%.0f kB", tab.measure("firstLoad", nil)["gzipBytes"]/1000, 120)
	answer := tab.measure("answer", "one answer")
	atMost("Browser main thread during W", "%.0f ms", answer["mainThreadMs"], 2000)
	atMost("Longest browser task during W", "%.0f ms", answer["longestTaskMs"], 50)
	scroll := tab.measure("scroll", "rooms")
	atMost("Scrolling 10,000 items, longest task", "%.0f ms", scroll["longestTaskMs"], 50)
	atMost("Scrolling 10,000 items, 95th percentile frame", "%.0f ms", scroll["p95FrameMs"], 34)
}

// rooms writes a chat of 10,000 items. Most are one line, so that a fling passes many in each frame.
func (s seeder) rooms() {
	s.chat("rooms", 0, 0, 0)
	for range 10 {
		turn, _, err := s.chats.Begin("rooms", transcript.Message{ID: uuid.NewString(), Text: "many items"})
		rig.Check(s, err)
		for n := range 998 {
			item := transcript.Item{Kind: transcript.Answer, Status: transcript.Completed, Text: fmt.Sprintf("Room %d has **two** lamps.", n)}
			if n%4 == 1 {
				item.Kind, item.Text = transcript.Reasoning, fmt.Sprintf("**Checking room %d**\n\nIts lamps come first.", n)
			} else if n%50 == 49 {
				item.Text = section
			}
			turn.Close("step", item)
		}
		rig.Check(s, turn.End(transcript.Item{Status: transcript.Completed}, ""))
	}
}
