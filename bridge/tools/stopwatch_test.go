package tools

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/ask"
)

// A delayedHost accepts each request after a minute.
type delayedHost struct{ Host }

func (delayedHost) Ask(context.Context, ask.Request) (ask.Answer, error) {
	time.Sleep(time.Minute)
	return ask.Answer{Decision: ask.Accept}, nil
}

func TestOverlappingApprovalWaitsAreMeasuredOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call := &Call{Turn: &Turn{Host: delayedHost{}}, door: &Door{}}
		var requests sync.WaitGroup
		for _, startDelay := range []time.Duration{0, 30 * time.Second, 10 * time.Minute} {
			requests.Go(func() {
				time.Sleep(startDelay)
				if _, err := call.Ask(t.Context(), ask.Request{}); err != nil {
					t.Error(err)
				}
			})
		}
		requests.Wait()
		if actual, expected := call.ApprovalWait.Elapsed(), 150*time.Second; actual != expected {
			t.Errorf("ApprovalWait.Elapsed() = %v, expected %v", actual, expected)
		}
	})
}
