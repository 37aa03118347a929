package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"codexbridge/bridge/store"
)

// How many runs the history keeps.
const (
	runsPerTask = 200
	runsInAll   = 5000
)

// RunOutcome is where a run stands, or how it ended.
type RunOutcome string

const (
	Waiting     RunOutcome = "waiting"
	Running     RunOutcome = "running"
	Completed   RunOutcome = "completed"
	Quiet       RunOutcome = "nothing_to_report"
	Attention   RunOutcome = "needs_attention"
	Failed      RunOutcome = "failed"
	Cancelled   RunOutcome = "cancelled"
	Interrupted RunOutcome = "interrupted"
	Skipped     RunOutcome = "skipped"
	Missed      RunOutcome = "missed"
)

// Values lists the outcomes.
func (RunOutcome) Values() []RunOutcome {
	return []RunOutcome{Waiting, Running, Completed, Quiet, Attention, Failed, Cancelled, Interrupted, Skipped, Missed}
}

// Open reports whether the run has yet to end.
func (o RunOutcome) Open() bool { return o == Waiting || o == Running }

// RunSource is what started a run.
type RunSource string

const (
	BySchedule   RunSource = "schedule"
	ByHand       RunSource = "manual"
	ByTrigger    RunSource = "trigger"
	ByAutomation RunSource = "automation"
)

// Values lists the sources.
func (RunSource) Values() []RunSource {
	return []RunSource{BySchedule, ByHand, ByTrigger, ByAutomation}
}

// TaskRun is one line of a task's history.
type TaskRun struct {
	ID        string          `json:"id" jsonschema:"also names its turn in the chat"`
	Source    RunSource       `json:"source"`
	RequestID json.RawMessage `json:"requestId,omitempty" jsonschema:"as it was given"`
	Due       time.Time       `json:"due"`
	Started   time.Time       `json:"started,omitzero"`
	Ended     time.Time       `json:"ended,omitzero"`
	Outcome   RunOutcome      `json:"outcome"`
	Code      string          `json:"code,omitempty"`
	Reason    string          `json:"reason,omitempty"`
	Chat      string          `json:"chat,omitempty"`
}

func (r TaskRun) in(zone *time.Location) TaskRun {
	r.Due, r.Started, r.Ended = r.Due.In(zone), r.Started.In(zone), r.Ended.In(zone)
	return r
}

// A pastRun is kept under its task and its number, and is listed by age among all tasks' runs.
type pastRun struct {
	TaskRun
	Age string `json:"age"` // its key in ages

	Leftover *leftover `json:"leftover,omitempty"`
}

// A ledger counts the runs of all tasks.
type ledger struct {
	Ever int `json:"ever"`
	Kept int `json:"kept"`
}

const (
	pastRuns = store.Bucket[pastRun]("task-runs")
	ages     = store.Bucket[string]("task-run-ages")
	ledgers  = store.Bucket[ledger]("task-ledger")
)

func runKey(task string, number int) string { return fmt.Sprintf("%s/%012d", task, number) }

// remember adds a run to the history, and drops what that pushes out.
func remember(tx store.Tx, task string, number int, run ending) error {
	return withLedger(tx, func(l *ledger) error {
		l.Ever, l.Kept = l.Ever+1, l.Kept+1
		key, age := runKey(task, number), runKey("", l.Ever)
		err := cmp.Or(pastRuns.Put(tx, key, pastRun{run.TaskRun, age, run.leftover}), ages.Put(tx, age, key), l.drop(tx, runKey(task, number-runsPerTask)))
		if err != nil || l.Kept <= runsInAll {
			return err
		}
		err = ages.Each(tx, "", "", func(_, oldest string) error {
			key = oldest
			return store.Stop
		})
		return cmp.Or(err, l.drop(tx, key))
	})
}

func withLedger(tx store.Tx, do func(*ledger) error) error {
	l, _, err := ledgers.Get(tx, "all")
	if err == nil {
		err = do(&l)
	}
	return cmp.Or(err, ledgers.Put(tx, "all", l))
}

func (l *ledger) drop(tx store.Tx, key string) error {
	run, found, err := pastRuns.Get(tx, key)
	if err != nil || !found {
		return err
	}
	if l.Kept--; run.Leftover != nil {
		err = leftovers.Put(tx, run.Chat, *run.Leftover)
	}
	return cmp.Or(err, pastRuns.Delete(tx, key), ages.Delete(tx, run.Age))
}

// erase removes all that is stored of a task.
func erase(tx store.Tx, task string) error {
	return withLedger(tx, func(l *ledger) error {
		err := pastRuns.Each(tx, task+"/", "", func(_ string, run pastRun) error {
			l.Kept--
			return ages.Delete(tx, run.Age)
		})
		return cmp.Or(err, pastRuns.DeleteAll(tx, task+"/", ""), records.Delete(tx, task), texts.Delete(tx, task), store.MarkWasted(tx))
	})
}

// History returns a task's runs: any that is under way, then the last to end first.
func (s *Service) History(id string) (runs []TaskRun, err error) {
	runs = []TaskRun{}
	err = s.with(id, func(d *draft) error {
		if d.Claim != nil {
			runs = append(runs, d.Claim.in(s.zone))
		}
		return s.DB.View(func(tx store.Tx) error {
			return pastRuns.Backward(tx, id+"/", "", func(_ string, run pastRun) error {
				runs = append(runs, run.in(s.zone))
				return nil
			})
		})
	})
	return runs, err
}

// requested returns the task's run that has this request id, if the history holds one.
func (s *Service) requested(e *entry, request json.RawMessage) (found *TaskRun, err error) {
	if request == nil {
		return nil, nil
	} else if e.Claim != nil && bytes.Equal(e.Claim.RequestID, request) {
		return new(e.Claim.TaskRun), nil
	}
	field := fmt.Appendf(nil, `"requestId":%s,`, request)
	err = s.DB.View(func(tx store.Tx) error {
		return pastRuns.Where(tx, e.id+"/", "", func(stored []byte) bool { return bytes.Contains(stored, field) }, func(_ string, run pastRun) error {
			found = &run.TaskRun
			return store.Stop
		})
	})
	return found, err
}
