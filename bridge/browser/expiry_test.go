package browser

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/tools"
)

func TestSessionTimeLimitExcludesApprovalWaits(t *testing.T) {
	tests := []struct {
		name             string
		approvalDelay    time.Duration
		otherTurnDelay   time.Duration
		expectedDuration time.Duration
		expectedCause    string
	}{
		{"immediate approval", 0, time.Hour, 5 * time.Minute, "limit of 5 minutes"},
		{"late approval", 12 * time.Minute, time.Hour, 17 * time.Minute, "limit of 5 minutes"},
		{"no answer", time.Hour, time.Hour, 35 * time.Minute, "limit of 5 minutes"},
		{"another turn within the limit", 12 * time.Minute, time.Minute, 17 * time.Minute, "limit of 5 minutes"},
		{"another turn after the limit", 12 * time.Minute, 7 * time.Minute, 7 * time.Minute, "another chat"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				service := New(Options{})
				turn := &tools.Turn{Life: t.Context()}
				service.slot <- struct{}{}
				startTime := time.Now()
				session := service.newSession(turn)
				session.starting.Unlock()
				synctest.Wait()
				approval := time.AfterFunc(test.approvalDelay, turn.ApprovalWait.Start())
				defer approval.Stop()
				otherTurn := time.AfterFunc(test.otherTurnDelay, service.preempt.Raise)
				defer otherTurn.Stop()

				<-session.done
				cause := context.Cause(session.life).Error()
				if duration := time.Since(startTime); duration != test.expectedDuration || !strings.Contains(cause, test.expectedCause) {
					t.Errorf("ended after %v with %q, expected %v and %q", duration, cause, test.expectedDuration, test.expectedCause)
				}
			})
		})
	}
}
