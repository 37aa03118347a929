package browser

import (
	"context"
	"time"

	"codexbridge/bridge/tools"
)

// maxApprovalWait bounds how much longer than its time limit a session keeps Chromium in memory.
const maxApprovalWait = 30 * time.Minute

// waitForExpiry returns why the session must end, once it has run for timeLimit or ctx has ended.
// The time that approvalWait measures is not counted, unless another turn needs the browser.
func (s *Service) waitForExpiry(ctx context.Context, timeLimit time.Duration, approvalWait *tools.Stopwatch) error {
	startTime := time.Now()
	earlierWait := approvalWait.Elapsed()
	var preempt <-chan struct{} // nil for the first timeLimit
	for remaining := timeLimit; remaining > 0; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-preempt:
			return ended("another chat needed the browser after %.0f minutes", timeLimit.Minutes())
		case <-time.After(max(remaining, time.Second)):
		}
		if preempt == nil {
			preempt = s.preempt
			select {
			case <-preempt: // discard an earlier request
			default:
			}
		}
		extension := min(approvalWait.Elapsed()-earlierWait, maxApprovalWait)
		remaining = timeLimit + extension - time.Since(startTime)
	}
	return ended("it reached its limit of %.0f minutes", timeLimit.Minutes())
}
