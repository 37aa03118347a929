package undo

import (
	"encoding/json"
	"log/slog"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

// lag is how late the bridge may hear of a command: Codex announces one only after it has run for a moment.
const lag = time.Second

// reportPollInterval is how often a sweep checks whether such a command has been reported.
const reportPollInterval = 5 * time.Millisecond

// A work is a command or a patch whose changes have not all been swept.
type work struct {
	Began time.Time `json:"began"`
	Paths []string  `json:"paths,omitempty"` // of a patch; a command can write anywhere
	done  bool
}

// pending is what the next sweep must know to tell whose a change is. While a
// turn has work in it, it is also in a file, from which a crash is recovered.
type pending struct {
	Turns []*Turn        `json:"turns"`
	Edits map[string]int `json:"edits,omitempty"` // paths that a person has changed, and how often
	Typed bool           `json:"typed,omitempty"` // a terminal was open, and after a crash cannot be asked
	cut   bool           // by a crash
}

const pendingFile = "pending.json"

// persist does not sync: a power cut that loses this loses the changes that it is about too.
// The caller holds mu.
func (s *space) persist() {
	if !slices.ContainsFunc(s.Turns, func(t *Turn) bool { return t.Work != nil }) {
		os.Remove(s.path(pendingFile))
		return
	}
	s.Typed = s.Typed && s.cut || s.Shells != nil && s.Shells.OpenIn(s.name)
	encoded, _ := json.Marshal(s.pending)
	draft := s.path(pendingFile + ".new")
	err := os.WriteFile(draft, encoded, 0o600)
	if err == nil {
		err = os.Rename(draft, s.path(pendingFile))
	}
	if err != nil {
		slog.Warn("a crash now would leave a turn without Undo", "cause", err)
	}
}

// edited keeps paths out of the running turns.
func (s *space) edited(paths ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.Turns) == 0 {
		return // the next turn's first sweep lays them to nobody
	}
	if s.Edits == nil {
		s.Edits = map[string]int{}
	}
	for _, name := range paths {
		s.Edits[name]++
	}
	s.persist()
	for _, t := range s.Turns {
		t.due.Raise()
	}
}

// finished returns a function that forgets the works, edits and typing that are over by
// now. A sweep that begins now and succeeds has seen all that they did.
func (s *space) finished() (retire func()) {
	s.typedBefore, s.typedSince = s.shellStirred() || s.typedBefore || s.typedSince, false
	s.mu.Lock()
	defer s.mu.Unlock()
	sandboxes := s.sandboxes
	over, edits := map[*work]bool{}, maps.Clone(s.Edits)
	for _, t := range s.Turns {
		for _, w := range t.Work {
			over[w] = w.done
		}
	}
	return func() {
		s.typedBefore = false
		s.mu.Lock()
		defer s.mu.Unlock()
		s.sandboxes.markSwept(sandboxes)
		for _, t := range s.Turns {
			maps.DeleteFunc(t.Work, func(_ string, w *work) bool { return over[w] })
		}
		maps.DeleteFunc(s.Edits, func(name string, n int) bool { return edits[name] == n })
		if len(over)+len(edits) > 0 {
			s.persist()
		}
	}
}

// A reach is some paths, with all below them and the folders above them.
type reach struct{ named, above map[string]bool }

func reachOf(paths []string) reach {
	r := reach{map[string]bool{}, map[string]bool{}}
	for _, name := range paths {
		for r.named[name] = true; name != "." && !r.above[name]; name = path.Dir(name) {
			r.above[name] = true
		}
	}
	return r
}

func (r reach) holds(name string) bool {
	for at := name; len(r.named) > 0; at = path.Dir(at) {
		if r.named[at] || at == "." {
			return r.named[at] || r.above[name]
		}
	}
	return false
}

// A suspect is what one turn may have changed since the last sweep.
type suspect struct {
	*Turn
	patched     reach
	commanded   time.Time // when its earliest command began, if it has one
	reportsLate bool      // it may have a command that has not been reported yet
	lastExit    time.Time // of its last sandbox, if it uses the gate and none is running
}

// earlier reports whether a stamp is from before the commands. One from before
// the turn is no alibi: the clock has been set, or is another machine's.
func (s suspect) earlier(stamp int64) bool {
	at := time.Unix(0, stamp)
	return at.After(s.Began.Add(-lag)) && at.Before(s.commanded.Add(-lag))
}

func (s suspect) did(d difference) bool {
	return s.patched.holds(d.path) || !s.commanded.IsZero() && !s.earlier(d.at)
}

// changedAfterExit reports whether a file was changed after the turn's last sandbox had ended, and so by someone else.
func (s suspect) changedAfterExit(d difference) bool {
	changeTime := time.Unix(0, d.now.Changed)
	return d.now.Kind == file && !s.lastExit.IsZero() && changeTime.After(s.lastExit) && changeTime.Before(time.Now())
}

// adopted reports whether a command has only moved or touched what someone else wrote since the last sweep.
func (s suspect) adopted(d difference) bool {
	return d.written != 0 && !s.patched.holds(d.path) && (s.earlier(d.written) || s.earlier(d.now.Changed))
}

type suspects struct {
	turns  []suspect
	edited reach
	shell  bool
}

// of returns the turns that may have made a change, and whether it may have more than one author.
func (s suspects) of(d difference) (turns []*Turn, shared bool) {
	for _, each := range s.turns {
		if each.did(d) && !s.edited.holds(d.path) {
			turns, shared = append(turns, each.Turn), shared || each.adopted(d) || each.changedAfterExit(d)
		}
	}
	return turns, shared || len(turns) > 1 || s.shell || d.hidden || d.foreign
}

// suspects first waits until every command that could have made these changes has been heard of.
func (s *space) suspects(found []difference) suspects {
	for deadline := time.Now().Add(lag); time.Now().Before(deadline) && s.lineUp().mayLackReport(found); {
		time.Sleep(reportPollInterval)
	}
	s.typedSince = s.shellStirred()
	known := s.lineUp()
	known.shell = known.shell || s.typedBefore || s.typedSince
	return known
}

// mayLackReport reports whether a command that has not been reported yet could have made one of the differences.
func (s suspects) mayLackReport(found []difference) bool {
	oldestTime := time.Now().Add(-lag).UnixNano()
	for _, each := range s.turns {
		isUnexplained := func(d difference) bool {
			return d.at > oldestTime && d.real() && !s.edited.holds(d.path) && !each.did(d)
		}
		if each.reportsLate && slices.ContainsFunc(found, isUnexplained) {
			return true
		}
	}
	return false
}

func (s *space) shellStirred() bool { return s.Shells != nil && s.Shells.Stirred(s.name) }

func (s *space) lineUp() (all suspects) {
	s.workspaces.AwaitEdits()
	s.mu.Lock()
	defer s.mu.Unlock()
	all.edited, all.shell = reachOf(slices.Collect(maps.Keys(s.Edits))), s.Typed && s.cut
	for _, t := range s.Turns {
		each := suspect{Turn: t, reportsLate: !t.ended && t.mode != syncCheckpoint}
		if t.mode == syncGate && s.gateVerified.Load() {
			if !s.sandboxes.mayHaveWritten() {
				continue
			}
			if s.sandboxes.runningCount == 0 {
				each.lastExit = s.sandboxes.lastExit
			}
		}
		var paths []string
		for _, w := range t.Work {
			if paths = append(paths, w.Paths...); w.Paths == nil && (each.commanded.IsZero() || w.Began.Before(each.commanded)) {
				each.commanded = w.Began
			}
		}
		each.patched = reachOf(paths)
		all.turns = append(all.turns, each)
	}
	return all
}
