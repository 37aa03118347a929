package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/coder/websocket/wsjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/api"
	"codexbridge/bridge/codex/codextest"
)

// Codex sends about 20,000 deltas a second at most. To find the bridge's own
// limit, this program stands behind it under another name and multiplies one.
const (
	replayer = "replayer"
	replayed = 100_000
)

func multiply(from io.Reader, to io.Writer) {
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		if !bytes.Contains(line, []byte(`"delta":"again "`)) {
			to.Write(line)
			continue
		}
		for block, n := bytes.Repeat(line, 200), 0; n < replayed; n += 200 {
			to.Write(block)
		}
	}
}

func (b bench) replaying() rig.Programs {
	dir := rig.TempDir(b)
	self, err := os.Executable()
	rig.Check(b, err)
	rig.Spawn(b, nil, nil, "cp", "-r", filepath.Join(b.programs.Codex, "../..")+"/.", dir).Result()
	rig.Spawn(b, nil, nil, "cp", self, dir+"/bin/"+replayer).Result()
	script := fmt.Sprintf("#!/bin/sh\n'%[1]s/bin/codex' \"$@\" | '%[1]s/bin/%s'\n", dir, replayer)
	rig.Check(b, os.WriteFile(dir+"/bin/replaying", []byte(script), 0o755))
	return rig.Programs{Bridge: b.programs.Bridge, Codex: dir + "/bin/replaying"}
}

// rate returns the deltas a second at the talker, over the median of five turns.
func (b bench) rate(talk talker, beside ...func(func()) error) float64 {
	var rates []float64
	for range 5 {
		done := make(chan error)
		for _, read := range beside {
			go func() { done <- read(ignore) }()
		}
		var first time.Time
		count := 0
		talk("replay", func() {
			if count++; count == 1 {
				first = time.Now()
			}
		})
		for range beside {
			rig.Check(b, <-done)
		}
		if count != replayed {
			b.Fatalf("%d deltas arrived", count)
		}
		rates = append(rates, replayed/time.Since(first).Seconds())
	}
	return median(rates)
}

func (b bench) replay() {
	bridge := rig.New(b, b.replaying()).Start().SignIn()
	bridge.Cloud.Script("replay", codextest.Say("again "))
	chat := b.newChat(bridge)
	talk := b.throughBridge(bridge, chat)
	one, floor := b.rate(talk), b.rate(b.codexAlone(bridge).talker())
	figure{name: "Deltas a second, replayed, 1 client", format: "%.0f", measured: one, floor: floor, target: 80_000, atLeast: true}.print()

	// The replay itself takes memory, so it is first measured without them.
	chat = b.newChat(bridge)
	talk = b.throughBridge(bridge, chat)
	peakAdded := b.watchPeak(bridge.Server.PID())
	b.rate(talk)
	without := peakAdded()
	for range 10 {
		conn, _, err := bridge.Dial()
		rig.Check(b, err)
		defer conn.CloseNow()
		rig.Check(b, wsjson.Write(context.Background(), conn, api.Watch{Watch: chat}))
	}
	b.rate(talk)
	figure{name: "Peak RSS added by a replay with ten clients that never read (floor: without them)", format: "%.1f MiB", measured: peakAdded(), floor: without, target: without + 5}.print()

	var others []func(func()) error
	for range 9 {
		others = append(others, b.watcher(bridge, chat))
	}
	figure{name: "Deltas a second, replayed, each of 10 clients", format: "%.0f", measured: b.rate(talk, others...), target: 20_000, atLeast: true}.print()
}
