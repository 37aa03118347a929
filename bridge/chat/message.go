package chat

import (
	"cmp"
	"encoding/base64"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
)

const (
	// MaxMessage is the most bytes that one message holds.
	MaxMessage = 512 << 10
	maxImages  = 8
	// maxObjective is Codex's own limit, in characters.
	maxObjective = 4000
)

// ErrTooLong refuses a message of more than MaxMessage.
var ErrTooLong = problem.New(problem.TooLarge, "too_large", "A message holds %d KiB. Put longer text in a file in the workspace.", MaxMessage>>10)

// NewMessage is a message to be sent.
type NewMessage struct {
	RequestID   string              `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat starts nothing new"`
	Text        string              `json:"text,omitempty"`
	Images      []string            `json:"images,omitempty" jsonschema:"the ids of uploads"`
	Steer       bool                `json:"steer,omitempty" jsonschema:"join the running turn, if there is one, rather than wait for it"`
	Replaces    int                 `json:"replaces,omitempty" jsonschema:"the seq of an earlier message, which is dropped with all after it; the chat as it was is kept in the archive"`
	UndoFiles   bool                `json:"undoFiles,omitempty" jsonschema:"with replaces, first undo the file changes of the dropped turns"`
	Conflicts   undo.ConflictChoice `json:"conflicts,omitempty" jsonschema:"with undoFiles, keep or overwrite the files that conflict; without a choice a conflict refuses the message"`
	Intent      transcript.Intent   `json:"intent,omitempty"`
	TokenBudget int                 `json:"tokenBudget,omitempty" jsonschema:"of a goal, in all"`
}

// Receipt says that a message is on disk.
type Receipt struct {
	ID     string `json:"id" jsonschema:"names the message in the queue, and is the turn of its items"`
	Branch string `json:"branch,omitempty" jsonschema:"of a rerun, the id of the archived chat that keeps the dropped turns, which exists once the rerun begins"`
}

// spoken is what a message says when its intent is all that it has.
var spoken = map[transcript.Intent]string{
	transcript.Compact:    "Compact this conversation.",
	transcript.Implement:  "Implement this plan.",
	transcript.ResumeGoal: "Continue with the goal.",
}

// Send stores the message and starts its turn, or queues it while the chat is
// busy or no slot is free.
func (s *Service) Send(id string, in NewMessage) (Receipt, error) {
	request, err := requestID(in.RequestID)
	message := transcript.Message{
		ID: request, Text: cmp.Or(in.Text, spoken[in.Intent]), Images: in.Images,
		Intent: in.Intent, TokenBudget: in.TokenBudget, Replaces: in.Replaces,
	}
	if err = cmp.Or(err, check(message, in.Steer)); err != nil {
		return Receipt{}, err
	}
	if in.UndoFiles && in.Replaces == 0 || in.Conflicts != "" && !in.UndoFiles {
		return Receipt{}, problem.New(problem.Invalid, "bad_message", "Files can be undone only by a rerun, and a choice for conflicts applies only when they are.")
	}
	if in.UndoFiles {
		if err := s.undoReplacedTurns(id, message, in.Conflicts); err != nil {
			return Receipt{}, err
		}
	}
	receipt := Receipt{ID: request}
	if in.Replaces > 0 {
		receipt.Branch = transcript.GetBranchID(id, request)
	}
	return receipt, s.admit(id, message, in.Steer)
}

func check(m transcript.Message, steer bool) error {
	invalid := func(format string, args ...any) error {
		return problem.New(problem.Invalid, "bad_message", format, args...)
	}
	goal := m.Intent == transcript.SetGoal || m.Intent == transcript.ResumeGoal
	switch {
	case m.Intent != "" && !slices.Contains(m.Intent.Values(), m.Intent):
		return invalid("The intent must be compact, implement, goal or resumeGoal.")
	case strings.TrimSpace(m.Text) == "" && len(m.Images) == 0:
		return problem.New(problem.Invalid, "empty_message", "The message is empty.")
	case steer && (m.Intent != "" || m.Replaces != 0):
		return invalid("Only an ordinary message can steer a turn.")
	case len(m.Images) > 0 && (goal || m.Intent == transcript.Compact):
		return invalid("A goal or a compaction cannot carry images.")
	case m.TokenBudget < 0 || m.TokenBudget > 0 && !goal:
		return invalid("A token budget is a positive number, and belongs to a goal.")
	case m.Replaces < 0:
		return invalid("A message is replaced by its seq, a positive number.")
	case goal && utf8.RuneCountInString(m.Text) > maxObjective:
		return invalid("A goal holds %d characters. Put the details in a file in the workspace.", maxObjective)
	}
	return checkSize(m.Text, m.Images)
}

func checkSize(text string, images []string) error {
	if len(text) > MaxMessage {
		return ErrTooLong
	}
	if len(images) > maxImages || slices.ContainsFunc(images, func(id string) bool { return len(id) > 64 }) {
		return problem.New(problem.Invalid, "bad_message", "A message holds up to %d images, each named by its id.", maxImages)
	}
	return nil
}

// fits returns why the message makes no sense in this chat as it stands, or nil.
func (s *Service) fits(record transcript.Record, m transcript.Message) error {
	idle := record.State == transcript.Idle
	queue, err := s.Transcripts.Queue(record.ID)
	if m.Intent != "" {
		err = cmp.Or(err, s.provider(record.Chat).offers(intents))
	}
	if m.Replaces > 0 {
		err = cmp.Or(err, s.provider(record.Chat).offers(reruns))
	}
	switch {
	case err != nil:
		return err
	case len(queue) > 0 && queue[0].Replaces > 0: // it would drop whatever ran ahead of it
		return problem.New(problem.Conflict, "busy", "A rerun is waiting in this chat. Let it run, or remove it, first.")
	case record.Plan && (m.Intent == transcript.SetGoal || m.Intent == transcript.ResumeGoal):
		return errPlanning
	case m.Intent == transcript.Compact && record.Thread == "" && idle:
		return problem.New(problem.Conflict, "nothing_to_compact", "There is nothing to compact yet.")
	case m.Intent == transcript.ResumeGoal && record.Goal == nil:
		return errNoGoal
	case m.Replaces > 0 && !idle:
		return errBusy
	case m.Replaces > 0 && len(queue) > 0:
		return problem.New(problem.Conflict, "busy", "Resume or remove the queued messages first.")
	case m.Replaces > 0:
		return s.Transcripts.CheckRerun(record, m.Replaces)
	}
	return nil
}

// SetDraft keeps what a user has not sent yet.
func (s *Service) SetDraft(id, user string, draft transcript.Draft) error {
	if err := checkSize(draft.Text, draft.Images); err != nil {
		return err
	}
	return s.Transcripts.SetDraft(id, user, draft)
}

func (t *turn) input(m transcript.Message) (codex.Input, error) {
	in := codex.Input{ID: m.ID, Text: m.Text}
	for _, id := range m.Images {
		file, err := t.Transcripts.Image(t.chat.ID, id)
		if err != nil {
			return in, err
		}
		content, err := io.ReadAll(file)
		if file.Close(); err != nil {
			return in, err
		}
		in.Images = append(in.Images, "data:"+transcript.ImageType(id)+";base64,"+base64.StdEncoding.EncodeToString(content))
	}
	return in, nil
}
