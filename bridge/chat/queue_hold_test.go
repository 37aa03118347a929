package chat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// newServiceWithHeldMessage returns a service whose chat "c" would start the message "m", but for the hold "editor".
func newServiceWithHeldMessage(t *testing.T) *Service {
	service := withWaitingChat(t, new(prompt))
	succeed(t, service.HoldMessage("c", "m", "editor"))
	succeed(t, service.Resume("c"))
	return service
}

func expectStartedPrompts(t *testing.T, service *Service, expected ...string) {
	t.Helper()
	synctest.Wait()
	page, err := service.Transcripts.Items("c", 0)
	succeed(t, err)
	var prompts []string
	for _, item := range page.Items {
		if item.Kind == transcript.User {
			prompts = append(prompts, item.Text)
		}
	}
	if !slices.Equal(prompts, expected) {
		t.Fatalf("started prompts = %q, expected %q", prompts, expected)
	}
}

func TestHeldMessageStartsWithEditedTextAfterLastRelease(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := newServiceWithHeldMessage(t)
		succeed(t, service.HoldMessage("c", "m", "second-editor"))
		_, err := service.Send("c", NewMessage{Text: "later"})
		succeed(t, err)
		succeed(t, service.Revise("c", "m", Revision{Text: new("edited")}))
		succeed(t, service.ReleaseMessage("c", "m", "editor"))
		expectStartedPrompts(t, service)
		succeed(t, service.ReleaseMessage("c", "m", "second-editor"))
		expectStartedPrompts(t, service, "edited", "later")
	})
}

func TestHoldExpiresUnlessRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := newServiceWithHeldMessage(t)
		time.Sleep(holdDuration - time.Second)
		succeed(t, service.HoldMessage("c", "m", "editor"))
		time.Sleep(holdDuration - time.Second)
		expectStartedPrompts(t, service)
		time.Sleep(time.Second)
		expectStartedPrompts(t, service, "hello")
	})
}

func TestRemovingHeldMessageStartsNextMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := newServiceWithHeldMessage(t)
		_, err := service.Send("c", NewMessage{Text: "later"})
		succeed(t, err)
		succeed(t, service.Withdraw("c", "m"))
		expectStartedPrompts(t, service, "later")
	})
}

func TestHeldMessageDoesNotSteer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := newServiceWithHeldMessage(t)
		succeed(t, service.Transcripts.Requeue("c", "m", func(message *transcript.Message) error {
			message.Steers = "running"
			return nil
		}))
		running := &turn{Service: service, message: transcript.Message{ID: "running"}}
		running.chat.ID = "c"
		if messages, err := running.takeSteering(); err != nil || len(messages) != 0 {
			t.Errorf("takeSteering = %v, %v, expected no message", messages, err)
		}
	})
}

func TestHoldSurvivesRestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stopped := withWaitingChat(t, new(prompt))
		succeed(t, stopped.Transcripts.SetHeld("c", "m", true))
		ctx, cancel := context.WithCancel(t.Context())
		service := &Service{DB: stopped.DB, Transcripts: stopped.Transcripts, Slots: 1}
		service.use(transcript.Codex, new(prompt))
		service.life = ctx
		service.running = map[string]*turn{}
		defer service.Wait()
		defer cancel()

		service.mu.Lock()
		err := service.restoreHoldsLocked([]string{"c"})
		service.mu.Unlock()
		succeed(t, err, service.Resume("c"))
		expectStartedPrompts(t, service)
		succeed(t, service.ReleaseMessage("c", "m", "editor"))
		expectStartedPrompts(t, service, "hello")
	})
}

func TestHoldMessageRejectsInvalidRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := newServiceWithHeldMessage(t)
		for index := range maxHoldsPerMessage - 1 {
			succeed(t, service.HoldMessage("c", "m", fmt.Sprint(index)))
		}
		for expectedCode, err := range map[string]error{
			"not_found":      service.HoldMessage("c", "unknown", "editor"),
			"bad_hold_id":    service.HoldMessage("c", "m", "a b"),
			"too_many_holds": service.HoldMessage("c", "m", "one-more"),
		} {
			if refusal, ok := errors.AsType[*problem.Problem](err); !ok || refusal.Code != expectedCode {
				t.Errorf("error = %v, expected the code %s", err, expectedCode)
			}
		}
	})
}
