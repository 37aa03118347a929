package chat

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// A goal is active only while a turn of ours is running. Whatever ends that
// turn pauses the goal, so its work always has a slot, a proved sandbox and the
// right account.

// DefaultBudget is the tokens that a goal may use if nobody says.
const DefaultBudget = 500_000

var (
	errNoGoal   = problem.New(problem.Conflict, "no_goal", "This chat has no goal.")
	errPlanning = problem.New(problem.Conflict, "planning", "A goal is pursued by doing, not planning. Leave Plan mode first.")
)

func (t *codexTurn) startGoal() error {
	if t.terms.Plan {
		return errPlanning
	}
	if t.message.Intent == transcript.ResumeGoal && (t.chat.Goal == nil || t.chat.Thread != t.thread) {
		return errNoGoal
	}
	if t.terms.Program != "" && t.chat.Daybreak == transcript.On {
		t.tell("Codex cannot ask for Daybreak in the turns that a goal starts, so they run without it.")
	}
	if err := t.session.Configure(t.life, t.thread, t.terms); err != nil {
		return err
	}
	return Pursue(t.life, t.session, t.thread, t.message)
}

// Pursue sets the message's goal going, or the thread's own again, or returns why it does not move.
func Pursue(ctx context.Context, session *codex.Session, thread string, message transcript.Message) error {
	goal := codex.Goal{Status: codex.GoalActive, TokenBudget: message.TokenBudget}
	if message.Intent == transcript.SetGoal {
		goal.Objective, goal.TokenBudget = message.Text, cmp.Or(goal.TokenBudget, DefaultBudget)
		if err := session.ClearGoal(ctx, thread); err != nil { // or the old one's tokens would count
			return err
		}
	}
	goal, err := session.SetGoal(ctx, thread, goal)
	if err != nil || goal.Status == codex.GoalActive {
		return err
	}
	return failure("budget_used", "The goal has used %d of its %d tokens. Continue it with a larger budget.", goal.TokensUsed, goal.TokenBudget)
}

func (t *codexTurn) pursuing() bool { return t.goal != nil && t.goal.Status == codex.GoalActive }

// noteGoal follows Codex's word on the goal; nil means that there is none.
func (t *codexTurn) noteGoal(s *strand, goal *codex.Goal) {
	was := t.pursuing()
	t.goal = goal
	t.live.ShowGoal(retell.Goal(goal))
	if was && !t.pursuing() && s.turn == "" {
		s.expected = time.Now().Add(maybeTurn) // its next turn may be on its way already
	}
	if was && goal != nil {
		t.notice(map[string]string{
			codex.GoalComplete: fmt.Sprintf("The goal is complete, after %d tokens.", goal.TokensUsed),
			"budgetLimited":    fmt.Sprintf("The goal has used its budget of %d tokens.", goal.TokenBudget),
			"blocked":          "The goal is blocked, and needs your help.",
		}[goal.Status])
	}
	t.nudge()
}

// outdate tells the running turns that which picks that their rights have been changed.
func (s *Service) outdate(which func(*turn) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.running {
		if which(t) {
			t.outdated.Store(true)
			t.nudge()
		}
	}
}

// boundGoal keeps a goal from starting turns with rights that have since been
// changed, and one that the model has set for itself within the default budget.
func (t *codexTurn) boundGoal() error {
	granted := max(DefaultBudget, t.message.TokenBudget)
	if t.chat.Goal != nil {
		granted = max(granted, t.chat.Goal.TokenBudget)
	}
	t.state.Lock()
	pursuing := t.pursuing()
	unbounded := pursuing && (t.goal.TokenBudget == 0 || t.goal.TokenBudget > granted)
	t.state.Unlock()
	if pursuing && t.outdated.Swap(false) {
		t.tell("The goal is paused, because the settings have changed. Resume it to go on under the new ones.")
		return t.session.PauseGoal(t.life, t.thread)
	}
	if !unbounded {
		return nil
	}
	_, err := t.session.SetGoal(t.life, t.thread, codex.Goal{TokenBudget: DefaultBudget})
	return err
}

func (t *codexTurn) pauseGoal() {
	t.state.Lock()
	active := t.pursuing() || t.goal == nil && len(t.turns) == 0 && t.message.Intent != ""
	t.state.Unlock()
	if active {
		t.insist(t.session.PauseGoal(t.life, t.thread))
	}
}

// ClearGoal removes the chat's goal, once Codex has confirmed that it is gone.
// Work that is under way finishes, and no more follows.
func (s *Service) ClearGoal(ctx context.Context, id string) error {
	record, err := s.Transcripts.Get(id)
	if err != nil || record.Thread == "" {
		return err
	}
	if !record.CopyOnWrite { // otherwise the thread is another chat's too, and the fork gets only the record's goal
		if err := s.clearThreadGoal(ctx, record.Thread); err != nil {
			return err
		}
	}
	_, err = s.Transcripts.Update(id, func(r *transcript.Record) { r.Goal = nil })
	return err
}

func (s *Service) clearThreadGoal(ctx context.Context, thread string) error {
	session, release, err := s.Codex.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := session.ClearGoal(context.WithoutCancel(ctx), thread); err != nil {
		return problem.New(problem.Unavailable, "goal_not_cleared", "Codex did not confirm that the goal is gone, so it stays. Try again. (%s)", problem.DescribeCause(err))
	}
	return nil
}
