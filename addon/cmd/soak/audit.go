package main

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"codexbridge/addon/e2e/rig"
	"codexbridge/bridge/codex/codextest"
	"codexbridge/bridge/task"
	"codexbridge/bridge/transcript"
)

// marker begins the text of each message.
const marker = "#message-"

var marked = regexp.MustCompile(marker + `\d+#`)

// auditChat compares a resting chat's stored items with what was sent to it, and with what it held before.
func (l *ledger) auditChat(chat *conversation, items rig.Items) {
	said := map[string]rig.Items{}
	for _, item := range items.Of(transcript.User) {
		text := marked.FindString(item.Text)
		said[text] = append(said[text], item)
	}
	kept := chat.items
	for _, m := range chat.messages {
		copies := said[m.text]
		switch {
		case m.replacedBy != nil:
			if i := slices.IndexFunc(kept, func(item transcript.Item) bool { return item.Turn == m.id }); i >= 0 {
				kept = kept[:i]
			}
			if len(copies) > 0 {
				l.miss(haunted, "chat %s still holds %s", chat.id, m.text)
			}
		case len(copies) > 1:
			l.miss(doubled, "chat %s holds %s %d times", chat.id, m.text, len(copies))
		case len(copies) == 1:
			m.answered = items.Turn(copies[0].Turn).Last(transcript.End).Status == transcript.Completed
		case m.acknowledged:
			l.miss(lost, "chat %s lacks %s", chat.id, m.text)
		}
	}
	if len(kept) > len(items) || len(kept) > 0 && !reflect.DeepEqual(kept, items[:len(kept)]) {
		l.miss(lost, "chat %s held\n%sand now holds\n%s", chat.id, kept, items)
	}
	chat.items = items
	for _, c := range []check{lost, doubled, stuck} {
		l.checked(c)
	}
	l.auditTurns(chat)
}

// auditTurns expects each turn to have ended once, and counts how.
func (l *ledger) auditTurns(chat *conversation) {
	ends := map[string]int{}
	for _, end := range chat.items.Of(transcript.End) {
		if ends[end.Turn]++; !chat.ended[end.Turn] {
			chat.ended[end.Turn] = true
			l.count(endings, cmp.Or(end.Code, string(end.Status)))
			for _, step := range chat.items.Turn(end.Turn) {
				if step.Status == transcript.Completed && step.Kind != transcript.User && step.Kind != transcript.End {
					l.count(successes, string(step.Kind))
				}
			}
			if end.Status != transcript.Completed {
				l.note("chat %s, item %d: %s %s %s", chat.id, end.Seq, end.Status, end.Code, end.Text)
			}
		}
	}
	for _, item := range chat.items {
		if ends[item.Turn] > 1 {
			l.miss(doubled, "turn %s of chat %s ended %d times", item.Turn, chat.id, ends[item.Turn])
		} else if ends[item.Turn] == 0 || item.Status == transcript.Running {
			l.miss(stuck, "turn %s of chat %s is at rest, but unfinished", item.Turn, chat.id)
		}
	}
}

// auditAll reads every chat again, now that every fault has struck, and the ticker's history.
func (s *soak) auditAll() {
	var ticks []task.TaskRun
	s.alone(func(p *person) {
		for _, chat := range s.ledger.chats {
			if !chat.gone {
				s.ledger.auditChat(chat, p.history(chat.id))
			}
		}
		ticks = p.awaitRun(s.ticker)
	})
	s.ledger.auditTicks(ticks, s.bridge.Cloud.Requests())
}

// auditCloud expects each message to prompt one of Codex's turns at most, and to
// be in the model's memory once at most. Codex's own retries stay within a turn.
func (l *ledger) auditCloud(requests []codextest.Request) {
	byText, prompted, heard := map[string]*message{}, map[string]map[string]bool{}, map[string]bool{}
	for _, m := range l.messages {
		byText[m.text], prompted[m.text] = m, map[string]bool{}
	}
	for _, request := range requests {
		remembered := map[string]int{}
		for _, item := range gjson.GetBytes(request.Body, `input.#(role=="user")#.content`).Array() {
			for _, text := range marked.FindAllString(item.Raw, -1) {
				remembered[text]++
			}
		}
		if text := marked.FindString(request.Prompt); text != "" {
			prompted[text][request.Turn] = true
		}
		for text, times := range remembered {
			m := byText[text]
			if heard[text] = true; times > 1 {
				l.miss(doubled, "the model was told %s twice in thread %s", text, request.Thread)
			}
			if m.replacedBy != nil && remembered[m.replacedBy.text] > 0 {
				l.miss(haunted, "the model has both %s and %s, which replaced it", text, m.replacedBy.text)
			}
		}
	}
	for _, m := range l.messages {
		l.checked(doubled)
		if len(prompted[m.text]) > 1 && !m.repeatable {
			l.miss(doubled, "%s prompted the turns %v", m.text, slices.Sorted(maps.Keys(prompted[m.text])))
		}
		if m.answered && !heard[m.text] {
			l.miss(lost, "the turn of %s completed, but the model never heard it", m.text)
		}
		if m.replacedBy != nil {
			l.checked(haunted)
		}
	}
}

// auditTicks expects one run at most for each minute, and no turn at the cloud without a run.
func (l *ledger) auditTicks(runs []task.TaskRun, requests []codextest.Request) {
	minutes, turns := map[int64]bool{}, map[string]bool{}
	for _, run := range runs {
		if run.Started.IsZero() {
			continue
		}
		if l.checked(doubled); minutes[run.Due.Unix()] {
			l.miss(doubled, "the ticker ran twice for %v", run.Due)
		}
		minutes[run.Due.Unix()] = true
	}
	for _, request := range requests {
		if strings.Contains(request.Prompt, tick) {
			turns[request.Turn] = true
		}
	}
	if len(turns) > len(minutes) {
		l.miss(doubled, "the cloud saw %d turns of the ticker, which ran for %d minutes", len(turns), len(minutes))
	}
}
