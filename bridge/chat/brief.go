package chat

import (
	"maps"

	"github.com/google/uuid"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/transcript"
)

const (
	briefSubject = "workspace_instructions"
	// rebriefing goes with instructions that are handed to a running turn: Codex takes them only with a message.
	rebriefing = "(Codex Bridge: take note of the workspace's current AGENTS.md, and go on with the goal.)"
)

// A briefing is what a turn has of its workspace's instructions. Only the turn's own goroutine uses it.
type briefing struct {
	skills.Brief
	told    string // the note that Codex is known to hold
	checked string // the last of Codex's turns for which the file was read
}

// brief readies the skills and instructions, before the thread is opened.
func (t *codexTurn) brief() error {
	offer, err := t.Skills.Offer(t.chat.Workspace)
	if err != nil {
		return err
	}
	if t.terms.SkillsOff, err = t.session.OfferSkills(t.ctx, t.terms.Workspace, offer); err != nil {
		return err
	}
	if err = t.readBrief(); t.message.Intent != transcript.SetGoal && t.message.Intent != transcript.ResumeGoal {
		t.briefed.told = t.briefed.Note
	}
	return err
}

func (t *codexTurn) readBrief() error {
	brief, err := t.Skills.Brief(t.chat.Workspace)
	if err != nil {
		return err
	}
	if brief.Problem != "" && brief.Problem != t.briefed.Problem {
		t.tell("Codex was not given this workspace's AGENTS.md. " + brief.Problem)
	}
	if t.briefed.Brief = brief; brief.Note != "" {
		t.context[briefSubject] = brief.Note
	}
	return nil
}

// rebrief hands the instructions to a turn that a goal has started, if they are
// news. Such a turn has no message for them to come with.
func (t *codexTurn) rebrief() error {
	t.state.Lock()
	running, goal, pursuing := t.strands[t.thread].turn, t.goal, t.pursuing()
	t.state.Unlock()
	if !pursuing || running == "" || running == t.briefed.checked {
		return nil
	}
	t.briefed.checked = running
	if err := t.readBrief(); err != nil || t.briefed.Note == t.briefed.told {
		return err
	}
	// What is handed over replaces all that Codex keeps through compaction, the objective included.
	quoted := map[string]string{"goal_objective": goal.Objective}
	maps.Copy(quoted, t.briefed.Pieces)
	in := codex.Input{ID: uuid.NewString(), Text: rebriefing, Context: t.context, Quoted: quoted}
	if t.session.Steer(t.life, t.thread, running, in) == nil { // if that turn is over, the next one gets them
		t.briefed.told = t.briefed.Note
	}
	return nil
}
