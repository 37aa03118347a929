package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/retell"
	"codexbridge/bridge/transcript"
)

// NoMessage stands in for the message of a turn that has none.
const NoMessage = "(This turn began without a message.)"

// Opening returns the message with which a turn began, and the steps after it.
// A goal's turns and a compaction have none, and get a stand-in.
func Opening(steps []codex.Step) (message codex.Step, rest []codex.Step) {
	// A compaction or a hook can come before the message.
	i := slices.IndexFunc(steps, func(s codex.Step) bool { return s.Type != "contextCompaction" && s.Type != "hookPrompt" })
	if i >= 0 && steps[i].Type == "userMessage" {
		return steps[i], slices.Concat(steps[:i], steps[i+1:])
	}
	message.Type, message.Text = "userMessage", NoMessage
	return message, steps
}

// pastOf returns a recorded turn as a chat holds it.
func pastOf(turn codex.PastTurn, thread codex.Thread) transcript.Past {
	past := transcript.Past{Thread: thread.ID, Turn: turn.ID, Whole: !turn.Cut(), Images: map[int][][]byte{}}
	began := time.Unix(cmp.Or(turn.StartedAt, thread.UpdatedAt), 0).UTC()
	message, rest := Opening(turn.Items)
	for i, step := range append([]codex.Step{message}, rest...) {
		item, images := retell.Step(&step, thread.Cwd)
		if item.Turn, item.At = turn.ID, began; step.StartedAtMs > 0 {
			item.At, item.DurationMs = time.UnixMilli(step.StartedAtMs).UTC(), max(step.CompletedAtMs-step.StartedAtMs, 0)
		}
		if i == 0 {
			item.Message = ""
		} else if step.Status == "inProgress" {
			item.Status = transcript.Stopped
		}
		past.Items, past.Images[i] = append(past.Items, item), images
	}
	end := transcript.Item{Status: transcript.Interrupted, Code: "open_elsewhere", Text: "The record of this turn ends here. It was cut off, or is still open elsewhere."}
	if !turn.Cut() {
		end = chat.EndOf(&turn.Turn)
	}
	end.Kind, end.Turn, end.DurationMs = transcript.End, turn.ID, turn.DurationMs
	end.At = time.Unix(max(turn.CompletedAt, began.Unix()), 0).UTC()
	past.Items = append(past.Items, end)
	return past
}

// turnsPerWrite bounds what is in memory at once.
const turnsPerWrite = 20

// CatchUp makes a chat hold the turns of a thread that come before the turn
// until, if there is one. From the first that differs, Codex's record replaces the chat's.
func CatchUp(ctx context.Context, session *codex.Session, thread codex.Thread, chats *transcript.Store, record transcript.Record, until string) error {
	outline, err := session.Outline(ctx, thread.ID)
	if err != nil {
		return err
	}
	held, err := chats.Holdings(record.ID, record.Thread)
	if err != nil {
		return err
	}
	missing, from := compare(outline, held, until)
	if last := len(outline) - 1; last >= 0 && missing[outline[last].ID] && outline[last].Cut() {
		// It may have begun since the thread was read, and is then joined, not shown as cut off.
		if now, err := session.ReadThread(ctx, thread.ID); err == nil && now.Status.Active() {
			missing, from = compare(outline, held, outline[last].ID)
		}
	}
	if len(missing) == 0 && from == 0 {
		return nil
	}
	var batch []transcript.Past
	var failed error
	oldestFirst := len(missing) > turnsPerWrite // else they are found sooner from the end
	write := func() {
		if !oldestFirst {
			slices.Reverse(batch)
		}
		failed, from, batch = chats.Absorb(record.ID, from, batch), 0, nil
	}
	err = session.Turns(ctx, thread.ID, oldestFirst, func(turn codex.PastTurn) bool {
		if turn.Cut() && len(turn.Items) == 0 && turn.ID == outline[len(outline)-1].ID {
			delete(missing, turn.ID) // it is on disk a moment before its message, and before its thread is at work
		} else if missing[turn.ID] {
			delete(missing, turn.ID)
			past := pastOf(turn, thread)
			past.Thread = record.Thread
			if batch = append(batch, past); oldestFirst && len(batch) == turnsPerWrite {
				write()
			}
		}
		return len(missing) > 0 && failed == nil
	})
	if err == nil && failed == nil {
		write()
	}
	return cmp.Or(err, failed)
}

// compare returns the turns that a chat lacks, and the seq from which it must drop what it has, or 0.
func compare(outline []codex.PastTurn, held []transcript.Held, until string) (missing map[string]bool, from int) {
	if i := slices.IndexFunc(outline, func(t codex.PastTurn) bool { return t.ID == until }); i >= 0 {
		outline = outline[:i]
	}
	same := 0
	// Of a turn that was cut off there too, the chat may well have the more.
	for same < min(len(outline), len(held)) && outline[same].ID == held[same].Turn && (held[same].Whole || outline[same].Cut()) {
		same++
	}
	missing = map[string]bool{}
	for _, turn := range outline[same:] {
		missing[turn.ID] = true
	}
	// Nothing is dropped unless something takes its place: a record can lag, or lack its index.
	if same < len(held) && (len(missing) > 0 || held[same].Turn == until) {
		from = held[same].Seq
	}
	return missing, from
}
