package main

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/task"
	"codexbridge/bridge/transcript"
)

const tick = "Note the minute."

// startTicker saves the task whose times the clock's jumps pass over, in both directions.
func (s *soak) startTicker() {
	body := rig.Body{"title": "Ticker", "instructions": tick, "catchUp": true, "repeat": task.Repeat{Kind: task.Custom, Cron: "* * * * *"}}
	ticker := rig.Decode[task.TaskDetail](s.t, s.bridge.Post("api/tasks", body).Text)
	zone, err := time.LoadLocation(ticker.Zone) // the home's, which has long been heard
	rig.Check(s.t, err)
	s.ticker, s.zone = "api/tasks/"+ticker.ID, zone
}

// awaitTick shows that the ticker has survived, at a time that the clock has never shown.
func (s *soak) awaitTick() {
	s.alone(func(p *person) {
		p.insist(http.MethodPost, s.ticker+"/resume", nil, nil)
		p.awaitRun(s.ticker)
		s.setClock(s.furthest + 2*time.Minute)
		from := s.now().Add(-time.Minute - time.Second)
		p.until("the ticker to run again", retryPause, func() bool {
			return slices.ContainsFunc(p.runs(s.ticker), func(run task.TaskRun) bool { return run.Due.After(from) && run.Outcome == task.Completed })
		})
	})
}

// now is what the bridge's clock shows, in the home's zone.
func (s *soak) now() time.Time { return time.Now().Add(time.Duration(s.offset.Load())).In(s.zone) }

func (p *person) runs(path string) (runs []task.TaskRun) {
	p.get(path+"/runs", &runs)
	return runs
}

// saveTask returns the new task's path, or nothing if the task is refused as invalid.
func (p *person) saveTask(fields rig.Body) string {
	body := rig.Body{"requestId": uuid.NewString(), "title": p.name, "workspace": p.name, "instructions": "Look at the data."}
	maps.Copy(body, fields)
	var made task.Task
	if p.insist(http.MethodPost, "api/tasks", body, &made, http.StatusBadRequest) == http.StatusBadRequest {
		return ""
	}
	return "api/tasks/" + made.ID
}

func (p *person) deleteTask(path string) {
	p.insist(http.MethodDelete, path, nil, nil, http.StatusNotFound)
}

// awaitRun returns the task's runs once none is under way.
func (p *person) awaitRun(path string) (runs []task.TaskRun) {
	p.until("a task's run to end", retryPause, func() bool {
		runs = p.runs(path)
		return len(runs) == 0 || !runs[0].Outcome.Open()
	})
	return runs
}

// conclude audits a task that was to run once with the message, and deletes it.
func (p *person) conclude(path string, m *message) {
	runs := p.awaitRun(path)
	p.ledger.checked(lost)
	p.ledger.checked(doubled)
	if len(runs) == 0 {
		p.ledger.miss(lost, "the run for %s is not in its task's history", m.text)
	} else if len(runs) > 1 {
		p.ledger.miss(doubled, "%s has %d runs", m.text, len(runs))
	} else {
		p.auditRun(runs[0], m)
	}
	p.deleteTask(path)
}

// auditRun expects a run that began to be in a chat of its own, with the same ending.
func (p *person) auditRun(run task.TaskRun, m *message) {
	if p.ended.Store(run.ID, run.Outcome); run.Outcome == task.Completed {
		p.ledger.count(successes, runBy(run.Source))
	}
	if run.Started.IsZero() {
		p.ledger.count(endings, cmp.Or(run.Code, string(run.Outcome)))
		p.ledger.note("the run for %s never began: %s", m.text, run.Reason)
		return
	}
	chat := p.ledger.newConversation(run.Chat)
	chat.messages, m.acknowledged = []*message{m}, true
	items := p.history(run.Chat)
	p.ledger.auditChat(chat, items)
	if end := items.Last(transcript.End); (end.Status == transcript.Completed) != (run.Outcome == task.Completed) {
		p.ledger.miss(diverged, "the run for %s is %s, but its turn is %s", m.text, run.Outcome, end.Status)
	}
}

func runBy(source task.RunSource) string { return string(source) + " run" }

// auditResults expects Core to have been told of every audited run, at least once.
func (s *soak) auditResults() {
	s.alone(func(p *person) {
		patience := rig.Patience
		for run, outcome := range s.ended.Range {
			var heard any
			if s.ledger.checked(unheard); !p.within(patience, glance, func() bool {
				heard, _ = s.results.Load(run)
				return heard == outcome
			}) {
				s.ledger.miss(unheard, "run %s ended as %s, but Core has heard %v", run, outcome, heard)
				patience = 0
			}
		}
	})
}

// runNow asks again after the run has ended, with the same request id.
func (p *person) runNow() {
	path, m := p.saveTask(nil), p.compose(nil, quickly)
	for range 2 {
		p.sent.Raise()
		p.insist(http.MethodPost, path+"/runs", rig.Body{"requestId": m.id, "variables": rig.Body{"note": m.text}}, nil)
		p.awaitRun(path)
	}
	p.conclude(path, m)
}

// schedule gives up a task whose time a jump of the clock has put out of reach.
func (p *person) schedule() {
	m, due := p.compose(nil, quickly), p.now().Add(1200*time.Millisecond)
	path := p.saveTask(rig.Body{
		"instructions": m.text, "catchUp": true,
		"repeat": task.Repeat{Kind: task.Once, Date: due.Format(time.DateOnly), Time: due.Format(time.TimeOnly)},
	})
	if path == "" { // it had passed
		return
	}
	began := false
	p.until("a scheduled run", retryPause, func() bool {
		began = len(p.runs(path)) > 0
		return began || due.Round(0).Sub(p.now()) > 2*time.Second
	})
	if began {
		p.conclude(path, m)
	} else {
		p.deleteTask(path)
	}
}

// trigger fires until it is heard, since nobody acknowledges an event. The cool-down
// must swallow the rest; but it goes by the clock, so across a jump the task is given up.
func (p *person) trigger() {
	m, event, offset := p.compose(nil, quickly), "soak_"+p.name, p.offset.Load()
	path := p.saveTask(rig.Body{"instructions": m.text, "trigger": task.TaskTrigger{Event: event}})
	p.until("a triggered run", retryPause, func() bool {
		p.house.Fire(event, rig.Body{})
		return len(p.runs(path)) > 0
	})
	if m.repeatable = len(p.awaitRun(path)) > 1 && p.offset.Load() != offset; m.repeatable {
		p.deleteTask(path)
	} else {
		p.conclude(path, m)
	}
}
