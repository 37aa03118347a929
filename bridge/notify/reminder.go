package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"codexbridge/bridge/ask"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
)

const (
	actionEvent  = "mobile_app_notification_action"
	actionPrefix = "CODEX_" // in capitals, as the companion apps' own are
	// lookAgain is how soon a panel's closing is noticed while a request waits.
	lookAgain = 10 * time.Second
	// maxWithdrawnReminders bounds the reminders that are kept to recognize a late press.
	maxWithdrawnReminders = 64
)

// A reminder is the notice of one request, from its sending until the request is settled.
type reminder struct {
	requestID string
	chatID    string
	letters   []*letter
	decisions map[string]ask.Decision // by the random action of each button
	cancel    context.CancelFunc
}

// A press is a phone's button, and the user whom Core names for it.
type press struct{ action, user string }

// watchRequests alone holds the reminders, by request id. When ctx ends it withdraws them.
func (s *Service) watchRequests(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { follow(ctx, s.remind, s.Requests.Watch) })
	presses := make(chan press, 64)
	if s.Core != nil {
		defer s.Core.OnEvent(actionEvent, func(e hass.Event) { hear(e, presses) })()
	}
	reminders := map[string]*reminder{}
	var withdrawn []*reminder // oldest first
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			s.withdraw(reminders, nil)
			return
		case p := <-presses:
			s.answer(ctx, slices.Concat(slices.Collect(maps.Values(reminders)), withdrawn), p)
		case <-s.remind:
		case <-due:
		}
		open := s.Requests.List()
		withdrawn = append(withdrawn, s.withdraw(reminders, open)...)
		withdrawn = slices.Delete(withdrawn, 0, max(len(withdrawn)-maxWithdrawnReminders, 0))
		due = s.sendDue(reminders, open)
	}
}

// hear drops a press when too many wait; its request then stays open.
func hear(e hass.Event, presses chan<- press) {
	var data struct{ Action string }
	if e.Origin != hass.Local && json.Unmarshal(e.Data, &data) == nil && strings.HasPrefix(data.Action, actionPrefix) {
		select {
		case presses <- press{data.Action, e.Context.UserID}:
		default:
		}
	}
}

// sendDue returns when to look again, which with nothing to remind of is never.
func (s *Service) sendDue(reminders map[string]*reminder, open []ask.Request) <-chan time.Time {
	settings := s.current()
	for _, request := range open { // oldest first
		if request.Optional || reminders[request.ID] != nil || len(settings.Waiting.To) == 0 {
			continue
		}
		if early := time.Duration(settings.Delay)*time.Second - time.Since(request.CreatedAt); early > 0 {
			return time.After(early)
		}
		if !settings.Always && s.Changes.Watched() {
			return time.After(lookAgain)
		}
		reminders[request.ID] = s.sendReminder(request, settings.Waiting)
	}
	return nil
}

func (s *Service) sendReminder(request ask.Request, to Destinations) *reminder {
	notice := Notice{Key: request.ID, Summary: summarize(request), Chat: request.ChatID, Urgent: true, To: to}
	text, whole := describe(request)
	if to.Text {
		notice.Title, notice.Text = s.ChatTitle(request.ChatID), text
	}
	wanted, cancel := context.WithCancel(s.life)
	r := &reminder{requestID: request.ID, chatID: request.ChatID, decisions: map[string]ask.Decision{}, cancel: cancel}
	var buttons []button
	offer := func(title string, decision ask.Decision) {
		if slices.Contains(request.Offers, decision) {
			action := actionPrefix + rand.Text()
			r.decisions[action], buttons = decision, append(buttons, button{action, title, true})
		}
	}
	if to.Text && whole { // nothing is approved unseen
		offer("Allow", ask.Accept)
	}
	offer("Decline", ask.Decline)
	for _, id := range to.distinct() {
		l := newLetter(notice, id)
		l.reminder, l.buttons = true, buttons
		r.letters = append(r.letters, l)
		s.post(wanted, l)
	}
	return r
}

// withdraw takes back the reminders of requests that are not open, wherever that can be done, and returns them.
func (s *Service) withdraw(reminders map[string]*reminder, open []ask.Request) (withdrawn []*reminder) {
	for id, r := range reminders {
		if slices.ContainsFunc(open, func(request ask.Request) bool { return request.ID == id }) {
			continue
		}
		delete(reminders, id)
		withdrawn = append(withdrawn, r)
		r.cancel()
		for _, l := range r.letters {
			if l.to == listID || phoneID.MatchString(l.to) {
				s.post(s.life, &letter{to: l.to, reminder: true, undoes: l})
			}
		}
	}
	return withdrawn
}

// answer settles the request whose button was pressed. Any user's phone can
// fire the event with any data, but only Core says who that user is.
func (s *Service) answer(ctx context.Context, reminders []*reminder, p press) {
	for _, r := range reminders {
		decision, ours := r.decisions[p.action]
		if !ours {
			continue
		}
		ctx, cancel := context.WithTimeout(ctx, attemptTime)
		admins, err := s.Core.Administrators(ctx)
		cancel()
		if err == nil && !admins[p.user] {
			slog.Warn("ignored an answer from the phone of a user who is not an administrator")
			return
		} else if err == nil {
			err = s.Requests.Answer(r.requestID, ask.Answer{Decision: decision, User: p.user})
		}
		if err != nil {
			slog.Warn("an answer from a phone did not count", "cause", err)
			s.reportUnusedAnswer(r, decision, err)
		}
		return
	}
	slog.Info("ignored an answer from a phone to a request that is not open")
}

// reportUnusedAnswer tells r's phones why decision was not used, unless the request had the same outcome.
// Core's event does not name the notify action of the phone that was used, so all of them are told.
func (s *Service) reportUnusedAnswer(r *reminder, decision ask.Decision, cause error) {
	refusal, isRefusal := errors.AsType[*problem.Problem](cause)
	if !isRefusal || refusal.Code != "already_answered" && refusal.Code != "not_found" {
		return // the request is still open, or the user is not verified
	}
	if outcome := s.Requests.GetDecision(r.requestID); outcome != "" && (outcome == ask.Decline) == (decision == ask.Decline) {
		return
	}
	notice := Notice{Key: r.requestID + "-unused", Summary: refusal.Message, Chat: r.chatID, Urgent: true}
	for _, l := range r.letters {
		if phoneID.MatchString(l.to) {
			notice.To.To = append(notice.To.To, l.to)
		}
	}
	s.Send(notice)
}
