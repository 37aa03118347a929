package codex

import "context"

// The statuses of a goal that the bridge acts on.
const (
	GoalActive   = "active"
	GoalPaused   = "paused"
	GoalComplete = "complete"
)

// SetGoal changes those of the goal's objective, status and budget that are not empty.
func (s *Session) SetGoal(ctx context.Context, thread string, goal Goal) (Goal, error) {
	params := table{"threadId": thread, "origin": "automatic"}
	if goal.Status == GoalActive {
		params["origin"] = "user"
	}
	for key, value := range (table{"objective": goal.Objective, "status": goal.Status, "tokenBudget": goal.TokenBudget}) {
		if value != "" && value != 0 {
			params[key] = value
		}
	}
	var reply struct{ Goal Goal }
	err := s.call(ctx, "thread/goal/set", params, &reply)
	return reply.Goal, err
}

// PauseGoal keeps the thread's goal, if it has an active one, from starting more turns.
func (s *Session) PauseGoal(ctx context.Context, thread string) error {
	var reply struct{ Goal Goal }
	err := s.call(ctx, "thread/goal/get", table{"threadId": thread}, &reply)
	if err == nil && reply.Goal.Status == GoalActive {
		_, err = s.SetGoal(ctx, thread, Goal{Status: GoalPaused})
	}
	return missing(err)
}

// ClearGoal returns nil once the thread has no goal.
func (s *Session) ClearGoal(ctx context.Context, thread string) error {
	if err := s.call(ctx, "thread/goal/clear", table{"threadId": thread}, nil); missing(err) != ErrNoThread {
		return err
	}
	return nil
}
