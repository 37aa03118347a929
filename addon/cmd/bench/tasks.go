package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/task"
)

func (b bench) saveTask(bridge *rig.Bridge, repeat task.Repeat) string {
	body := rig.Body{"title": "A task", "instructions": strings.Repeat("Look around. ", 80), "repeat": repeat}
	return rig.Decode[task.TaskDetail](b, bridge.Post("api/tasks", body).Text).ID
}

func (b bench) withTasks() *rig.Bridge {
	bridge := b.signedIn("--sleep-after", "1s")
	later := time.Now().Add(12 * time.Hour)
	for i := range 500 {
		b.saveTask(bridge, task.Repeat{Kind: task.Daily, Time: fmt.Sprintf("%d:%02d", later.Hour(), i%60)})
		b.saveTask(bridge, task.Repeat{Kind: task.Custom, Cron: fmt.Sprintf("%d %d * * MON-FRI", i%60, later.Hour())})
	}
	return bridge
}

func (b bench) tasks() {
	bridge := b.withTasks()
	bridge.Stop()
	atMost("Start to serving, with 1,000 tasks", "%.0f ms", ms(b.startServing(bridge)), 50)
	bridge.Client = rig.Pair(b, bridge.Server.Stdout.String())
	tab := bridge.Stream()

	var late []float64
	for range 3 {
		tab.Await("Codex to sleep", func(v rig.View) bool { return v.Health.Ready && v.Health.Codex == codex.Asleep })
		due := time.Now().Add(2 * time.Second)
		id := b.saveTask(bridge, task.Repeat{Kind: task.Once, Date: due.Format(time.DateOnly), Time: due.Format(time.TimeOnly)})
		time.Sleep(time.Until(due))
		var run *task.TaskRun
		rig.Eventually(b, "the run's end", func() bool {
			run = rig.Decode[task.TaskDetail](b, bridge.Get("api/tasks/"+id).Text).Last
			return run != nil && run.Outcome == task.Completed
		})
		late = append(late, ms(run.Started.Sub(run.Due)))
	}
	atMost("A task's time to its start, of 1,000, at worst", "%.0f ms", slices.Max(late), 1000)
	atMost("List 1,000 tasks", "%.1f ms", timed(15, func() { bridge.Get("api/tasks") }), 20)
}
