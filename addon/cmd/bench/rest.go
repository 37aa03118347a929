package main

import (
	"net/http"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
)

func (b bench) signedIn(flags ...string) *rig.Bridge {
	return rig.New(b, b.programs, flags...).Start().SignIn()
}

func ignore() {}

func (b bench) start() {
	bridge := b.signedIn()
	floor := b.codexAlone(bridge)
	var serving, proved, alone []float64
	for range 9 {
		bridge.Stop()
		began := time.Now()
		b.startServing(bridge)
		url, _ := rig.ParseLink(b, bridge.Server.Stdout.String())
		rig.NewClient(b, url).Do(http.MethodGet, "", nil).OK()
		serving = append(serving, ms(time.Since(began)))
		rig.Pair(b, bridge.Server.Stdout.String()).Stream().Await("the proof", func(v rig.View) bool { return v.Health.Ready })
		proved = append(proved, ms(time.Since(began)))
	}
	bridge.Stop()
	for range 9 {
		began := time.Now()
		stop := floor.start()
		alone = append(alone, ms(time.Since(began)))
		stop()
	}
	atMost("Start to serving the panel", "%.0f ms", median(serving), 50)
	figure{name: "Start to sandbox proved", format: "%.0f ms", measured: median(proved), floor: median(alone), target: median(alone) + 500}.print()
}

// startServing starts the server, and returns how long it took to print its link.
func (b bench) startServing(bridge *rig.Bridge) time.Duration {
	began := time.Now()
	bridge.Server = bridge.Serve()
	for !strings.Contains(bridge.Server.Stdout.String(), "#pair=") && time.Since(began) < rig.Patience {
		time.Sleep(200 * time.Microsecond)
	}
	return time.Since(began)
}

// idle watches three bridges, with different pasts, through the same minute.
func (b bench) idle() {
	plain := b.signedIn("--sleep-after", "3s")
	chat := plain.NewChat(nil)
	chat.Ask("hello")
	atMost("Bridge RSS, idle", "%.1f MiB", b.rss(plain.Server.PID()), 22)
	chat.Close()
	bridges := []*rig.Bridge{plain, b.withTasks(), b.afterToolChats()}
	for _, bridge := range bridges {
		rig.Eventually(b, "Codex and every worker to end", func() bool { return len(bridge.Processes()) == 0 })
	}
	time.Sleep(3 * time.Second)
	var before []cost
	for _, bridge := range bridges {
		before = append(before, b.cost(bridge.Server.PID()))
	}
	time.Sleep(time.Minute)
	for i, past := range []string{"", ", with 1,000 tasks", ", after 25 chats with an MCP worker"} {
		pid := bridges[i].Server.PID()
		used, all := b.cost(pid).since(before[i]), b.rss(pid)
		for _, p := range bridges[i].Processes() {
			all += b.rss(p.PID)
		}
		atMost("All processes at rest"+past, "%.1f MiB", all, 25)
		atMost("Idle for 60 s"+past+": wake-ups", "%.0f", used.wakeUps, 30)
		atMost("Idle for 60 s"+past+": written", "%.0f kB", used.writtenMB*1000, 0)
	}
}
