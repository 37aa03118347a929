package chat

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

func TestCodexErrorsAreTranslated(t *testing.T) {
	for message, expected := range map[string]string{
		"stream disconnected before completion: stream closed before response.completed":              "The connection to OpenAI was lost before the answer was complete.",
		"stream disconnected before completion: error sending request for url (https://example.com/)": "OpenAI could not be reached.",
		"stream disconnected before completion: The server had an error.":                             "OpenAI could not complete the answer. The server had an error.",
		"stream disconnected before completion: Incomplete response returned, reason: content_filter": "OpenAI's content filter stopped the answer.",
		"exceeded retry limit, last status: 429 Too Many Requests, request id: r1":                    "OpenAI kept responding with HTTP 429 Too Many Requests.",
		"unexpected status 502 Bad Gateway: <html>\n</html>, url: https://example.com/, cf-ray: 1":    "OpenAI responded with HTTP 502 Bad Gateway.",
		"unexpected status 403 Forbidden: Not in your region., url: https://example.com/, cf-ray: 1":  "OpenAI responded with HTTP 403 Forbidden: Not in your region.",
		"Fatal error: application network permission was revoked":                                     "The ChatGPT sign-in ended during this turn.",
		"request timed out": "OpenAI did not respond in time.",
		"Selected model is at capacity. Please try a different model.": "Selected model is at capacity. Please try a different model.",
	} {
		end := EndOf(&codex.Turn{Status: "failed", Error: &codex.Failure{Message: message}})
		if end.Text != expected {
			t.Errorf("text for %q = %q, expected %q", message, end.Text, expected)
		}
	}
}

func TestRetryNoticeNamesCauseAndAttempt(t *testing.T) {
	notice := describeRetry(&codex.Failure{Message: "Reconnecting... 2/5", Details: "request timed out"})
	if expected := "OpenAI did not respond in time. Codex is trying again (attempt 2 of 5)."; notice != expected {
		t.Errorf("notice = %q, expected %q", notice, expected)
	}
}

func TestTimeoutEndsTurnWithoutRawError(t *testing.T) {
	end := describe(fmt.Errorf("turn/start: %w", context.DeadlineExceeded))
	if expected := "Codex did not respond in time."; end.Text != expected || end.Code != "timeout" {
		t.Errorf("end = %+v, expected the code timeout and the text %q", end, expected)
	}
}

func TestUsageLimitMovesResetTimeOutOfText(t *testing.T) {
	now := time.Date(2027, 1, 9, 12, 0, 0, 0, time.FixedZone("UTC+1", 3600))
	weeklyReset := now.Add(50 * time.Hour)
	exhausted := []account.Window{{UsedPercent: 100, ResetsAt: weeklyReset}, {UsedPercent: 100, ResetsAt: now.Add(time.Hour)}}
	for _, test := range []struct {
		suffix   string
		windows  []account.Window
		expected time.Time
	}{
		{"at 1:00 PM.", exhausted, weeklyReset},
		{"at 3:04 PM.", []account.Window{{UsedPercent: 40, ResetsAt: weeklyReset}}, time.Date(2027, 1, 9, 14, 4, 0, 0, time.UTC)},
		{"at Jan 22nd, 2027 12:30 AM.", nil, time.Date(2027, 1, 21, 23, 30, 0, 0, time.UTC)},
		{"later.", nil, time.Time{}},
	} {
		limit := newUsageLimitError("You’ve hit your usage limit. Try again " + test.suffix)
		if end := describe(limit); end.Code != usageLimitCode || end.Text != "You’ve hit your usage limit. Try again later." {
			t.Errorf("end for %q = %+v, expected a usage limit without a time", test.suffix, end)
		}
		if resetTime := limit.findResetTime(account.Usage{Windows: test.windows}, now); !resetTime.Equal(test.expected) {
			t.Errorf("reset time for %q = %v, expected %v", test.suffix, resetTime, test.expected)
		}
	}
}

// retryingProvider fails each turn with err while its retry notice is open.
type retryingProvider struct {
	prompt
	err error
}

func (p *retryingProvider) converse(t *turn) error {
	t.retry(&codex.Event{WillRetry: true, Error: &codex.Failure{Message: "Reconnecting... 1/5"}})
	return p.err
}

func TestTextsStayTrueAfterFailedTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := withWaitingChat(t, &retryingProvider{err: account.ErrSignedOut})
		succeed(t, service.Transcripts.Enqueue("c", transcript.Message{ID: "next", Text: "later"}), service.Resume("c"))
		expectOutcome(t, service, transcript.Failed)

		record, err := service.Transcripts.Get("c")
		succeed(t, err)
		if expected := "The queue was paused when the ChatGPT sign-in ended."; record.Paused != expected {
			t.Errorf("Paused = %q, expected %q", record.Paused, expected)
		}
		page, err := service.Transcripts.Items("c", 0)
		succeed(t, err)
		if expected := "The connection to OpenAI failed, and Codex tried again."; page.Items[1].Text != expected {
			t.Errorf("notice = %q, expected %q", page.Items[1].Text, expected)
		}
	})
}
