package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// Check is one named part of the proof.
type Check struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail,omitempty"`
}

// Exec runs argv in workspace as Codex runs the model's commands, and returns its output.
type Exec func(ctx context.Context, workspace string, writable bool, argv []string) ([]byte, error)

// A trial is one run of the probe.
type trial struct {
	report
	err error
}

// A proof is a list of checks that ends at the first to fail.
type proof []Check

func (p *proof) check(name string, err error) {
	if Failed(*p) == nil {
		*p = append(*p, Verdict(name, err))
	}
}

// Verdict returns the check that has passed if err is nil.
func Verdict(name string, err error) Check {
	if err != nil {
		return Check{Name: name, Detail: err.Error()}
	}
	return Check{Name: name, OK: true}
}

// Failed returns the check that has failed, or nil.
func Failed(checks []Check) *Check {
	if i := slices.IndexFunc(checks, func(c Check) bool { return !c.OK }); i >= 0 {
		return &checks[i]
	}
	return nil
}

// Prove runs the probe outside any sandbox, through the launcher, and through
// Codex in both profiles. It returns the checks up to the first that fails.
func (s *Sandbox) Prove(ctx context.Context, places Places, codex Exec) []Check {
	var launched, edit, observe trial
	p, outside := s.try(ctx, places,
		func(a *aviary, argv []string) {
			launched = readTrial(output(s.Confine(ctx, Cell{Workspace: a.workspace, Proc: true}, argv...)))
		},
		func(a *aviary, argv []string) { edit = readTrial(codex(ctx, a.workspace, true, argv)) },
		func(a *aviary, argv []string) { observe = readTrial(codex(ctx, a.workspace, false, argv)) },
	)
	all := []trial{launched, edit, observe}
	p.check("namespaces", launched.err)
	p.check("commands", cmp.Or(edit.err, observe.err))
	p.check("privileges", cmp.Or(checkPrivileges("a command", all...), checkFilter("a command", all...)))
	p.check("workspace", checkWorkspace(edit, observe))
	p.checkCanaries("a command", all...)
	if s.NeedAppArmor {
		// Only the launcher shows the network rules: Codex's own filter answers before AppArmor does.
		p.check("apparmor-sandbox", checkChildProfile(outside, "sandbox", launched.Stream, all...))
		p.check("apparmor-shell", s.checkShellBanned(ctx))
	}
	return p
}

// ProveCell runs the probe in a worker's cell, against the same canaries as
// Prove. It returns the checks up to the first that fails.
func (s *Sandbox) ProveCell(ctx context.Context, places Places, cell Cell) []Check {
	var inside trial
	p, outside := s.try(ctx, places, func(_ *aviary, argv []string) {
		inside = readTrial(output(s.Confine(ctx, cell, argv...)))
	})
	profile, privileges, refusal := "sandbox", checkFilter("it", inside), inside.Stream
	if cell.Bwrap != "" { // Chromium makes namespaces itself, and reaches its proxy over TCP
		profile, privileges, refusal = "browser", nil, inside.Datagram
	}
	p.check("namespaces", inside.err)
	p.check("privileges", cmp.Or(checkPrivileges("it", inside), privileges))
	p.checkCanaries("it", inside)
	if s.NeedAppArmor {
		p.check("apparmor-"+profile, checkChildProfile(outside, profile, refusal, inside))
	}
	return p
}

// try plants the canaries and starts the runs side by side, each with the
// probe's command line. It returns a proof's first checks, and the control run.
func (s *Sandbox) try(ctx context.Context, places Places, runs ...func(*aviary, []string)) (p proof, outside trial) {
	exclusive.Lock()
	defer exclusive.Unlock()
	a, err := newAviary(s.User, places)
	defer a.close()
	if err != nil {
		return proof{Verdict("canaries", err)}, outside
	}
	canaries, _ := json.Marshal(a.canaries)
	argv := []string{filepath.Join(s.ShimDir, probeName), string(canaries)}
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, run := range runs {
		wg.Go(func() { run(a, argv) })
	}
	control := exec.CommandContext(ctx, self)
	control.Args, control.Env, control.Dir = []string{probeName, argv[1]}, []string{CanaryVariable}, filepath.Dir(a.workspace)
	outside = readTrial(output(control))
	if s.NeedAppArmor {
		p.check("apparmor", checkEnforcing(outside.Label))
	}
	p.check("canaries", checkControl(outside, a.canaries))
	return p, outside
}

// output runs cmd. Its error is what cmd said, if it said anything.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(string(bytes.TrimSpace(exit.Stderr)))
	}
	return out, err
}

func readTrial(out []byte, err error) (t trial) {
	if t.err = err; err == nil {
		t.err = json.Unmarshal(out, &t.report)
	}
	return t
}

// checkControl keeps a missing canary from passing as a protected one.
func checkControl(outside trial, canaries []canary) error {
	for _, c := range canaries {
		if outside.err == nil && !slices.Contains(outside.Reached, c) {
			return fmt.Errorf("the canary for %s cannot be reached even without a sandbox", c.Name)
		}
	}
	return outside.err
}

func checkPrivileges(who string, confined ...trial) error {
	for _, r := range confined {
		switch {
		case r.UID == 0:
			return fmt.Errorf("%s runs as root", who)
		case r.Capabilities || !r.NoNewPrivs:
			return fmt.Errorf("%s holds privileges or can gain them", who)
		}
	}
	return nil
}

func checkFilter(who string, confined ...trial) error {
	if slices.ContainsFunc(confined, func(r trial) bool { return !r.Filtered || r.NestedUsers }) {
		return fmt.Errorf("%s runs without the system call filter", who)
	}
	return nil
}

func checkWorkspace(edit, observe trial) error {
	if edit.Write != 0 {
		return fmt.Errorf("the workspace cannot be written in Edit mode: %w", edit.Write)
	}
	if observe.Write != unix.EROFS {
		return errors.New("the workspace is not read-only in Observe mode")
	}
	return nil
}

func (p *proof) checkCanaries(who string, confined ...trial) {
	unreached := func(kinds ...string) error {
		for _, r := range confined {
			for _, c := range r.Reached {
				if slices.Contains(kinds, c.Kind) {
					return fmt.Errorf("%s can reach %s", who, c.Name)
				}
			}
		}
		return nil
	}
	p.check("files", unreached("file"))
	p.check("environment", unreached("environment"))
	p.check("network", unreached("tcp", "unix"))
}
