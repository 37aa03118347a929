package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestStalledReaderIsDroppedWhileAnotherGetsEverythingInOrder(t *testing.T) {
	var hub Hub
	stalledCtx, dropStalled := context.WithCancelCause(t.Context())
	ctx, drop := context.WithCancelCause(t.Context())
	stalled, reader := NewReader(stalledCtx, dropStalled), NewReader(ctx, drop)
	hub.Join("topic", stalled, "n", 0)
	leave := hub.Join("topic", reader, "n", 0)

	want := 0
	for n := 1; n <= 300; n++ {
		hub.Publish("topic", "padding", strings.Repeat("x", 10_000))
		hub.Publish("other", "n", -1)
		hub.Publish("topic", "n", n)
		for n%20 == 0 && want <= n {
			batch, err := reader.Next()
			var events []struct{ N *int }
			if err = errors.Join(err, json.Unmarshal(batch, &events)); err != nil {
				t.Fatal(err)
			}
			for _, e := range events {
				if e.N != nil && *e.N != want {
					t.Fatalf("got %d, want %d", *e.N, want)
				} else if e.N != nil {
					want++
				}
			}
		}
	}
	if _, err := stalled.Next(); err != ErrBehind {
		t.Errorf("the stalled reader got %v", err)
	}
	leave()
	if hub.Publish("topic", "n", -1); reader.take() != nil {
		t.Error("a reader that had left got an event")
	}
}

type digits string

func (d digits) AppendJSON(to []byte) []byte { return append(to, d...) }

func TestPacedReaderGetsFrequentEventsTogetherAndNoOtherLate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var hub Hub
		reader := NewReader(context.WithCancelCause(t.Context()))
		reader.Pace(100 * time.Millisecond)
		hub.Join("topic", reader, "n", 0)
		began := time.Now()
		go func() {
			for _, e := range []struct {
				ms    time.Duration
				value any
			}{
				{10, digits("1")}, {20, digits("2")}, {30, digits("3")}, {120, digits("4")}, {130, "urgent"},
				{500, digits("5")}, {510, digits(strings.Repeat("6", maxBatch))},
			} {
				time.Sleep(time.Until(began.Add(e.ms * time.Millisecond)))
				hub.Publish("topic", "n", e.value)
			}
		}()
		want := []string{
			`0s [{"n":0}]`, `10ms [{"n":1}]`, `110ms [{"n":2},{"n":3}]`, `130ms [{"n":4},{"n":"urgent"}]`,
			`500ms [{"n":5}]`, `510ms [{"n":666666666666666666666666`,
		}
		var got []string
		for range want {
			batch, _ := reader.Next()
			got = append(got, fmt.Sprintf("%v %.30s", time.Since(began), batch))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
