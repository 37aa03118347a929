package mcp

import (
	"context"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// slowWorkers delays the start of each worker, as a busy board does.
type slowWorkers struct {
	*fixture
	delay time.Duration
}

func (w slowWorkers) Start(ctx context.Context, id, revision, digest string) (io.ReadWriteCloser, error) {
	select {
	case <-time.After(w.delay):
		return w.fixture.Start(ctx, id, revision, digest)
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func TestWorkerHasThreeMinutesToStart(t *testing.T) {
	for delay, expectedToolCount := range map[time.Duration]int{170 * time.Second: 1, 190 * time.Second: 0} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(t, "2026-07-28")
			f.options.Workers = slowWorkers{f, delay}
			must(f.Add(t.Context(), NewMcpServer{Name: "s", Package: "p", Digest: "d"}))
			time.Sleep(4 * time.Minute)
			if server := must(f.Get("s")); server.ToolCount != expectedToolCount {
				t.Errorf("after a start of %s, expected %d tools, got %+v", delay, expectedToolCount, server)
			}
		})
	}
}
