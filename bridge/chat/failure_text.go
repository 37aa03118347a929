package chat

import (
	"log/slog"
	"regexp"
	"strings"
	"time"

	"codexbridge/bridge/account"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

const usageLimitCode = "usage_limit"

// revokedMessage is how Codex fails the requests under way at a sign-out, before the account service knows of it.
const revokedMessage = "application network permission was revoked"

var errSignInEnded = failure(account.ErrSignedOut.Code, "The ChatGPT sign-in ended during this turn.")

// codexErrorTranslations replace the errors that Codex words for developers. The first match applies.
var codexErrorTranslations = []struct {
	pattern  *regexp.Regexp
	template string
}{
	{regexp.MustCompile(`^Falling back from WebSockets`), "The WebSocket connection to OpenAI failed, so Codex switched to HTTPS."},
	{regexp.MustCompile(`Incomplete response returned, reason: content_filter`), "OpenAI's content filter stopped the answer."},
	{regexp.MustCompile(`Incomplete response returned, reason: (\w+)`), "OpenAI ended the answer early ($1)."},
	// A whole sentence after the colon is OpenAI's own explanation.
	{regexp.MustCompile(`stream disconnected before completion: ([A-Z][^:]*\.)$`), "OpenAI could not complete the answer. $1"},
	{regexp.MustCompile(`^Connection failed: |error sending request`), "OpenAI could not be reached."},
	{regexp.MustCompile(`stream disconnected before completion|^Error while reading the server response`), "The connection to OpenAI was lost before the answer was complete."},
	{regexp.MustCompile(`^request timed out$`), "OpenAI did not respond in time."},
	{regexp.MustCompile(`exceeded retry limit, last status: ([^,]+)`), "OpenAI kept responding with HTTP $1."},
	{regexp.MustCompile(`(?s)unexpected status (\d+[^:]*): (?:Unknown error|<|\{)`), "OpenAI responded with HTTP $1."},
	{regexp.MustCompile(`(?s)unexpected status (\d+[^:]*): (.*?)(?:, (?:url|cf-ray|request id): |$)`), "OpenAI responded with HTTP $1: $2"},
	{regexp.MustCompile(`(?s)^rate limit exceeded: (.*)`), "OpenAI's rate limit was reached. $1"},
	{regexp.MustCompile(`^internal error; agent loop died`), "Codex failed with an internal error."},
}

// translateCodexError returns message in words for a user. If that replaces it, the original is logged.
func translateCodexError(message string) string {
	for _, translation := range codexErrorTranslations {
		if match := translation.pattern.FindStringSubmatchIndex(message); match != nil {
			slog.Info("Codex reported an error", "message", transcript.Excerpt(message))
			return string(translation.pattern.ExpandString(nil, translation.template, message, match))
		}
	}
	return message
}

var retryCountPattern = regexp.MustCompile(`(\d+)/(\d+)`)

// describeRetry returns the notice for a failed request that Codex is repeating.
func describeRetry(failure *codex.Failure) string {
	cause := "The connection to OpenAI failed."
	if failure.Details != "" {
		cause = translateCodexError(transcript.Excerpt(plainly(failure.Details)))
	}
	if match := retryCountPattern.FindStringSubmatch(failure.Message); match != nil {
		return cause + " Codex is trying again (attempt " + match[1] + " of " + match[2] + ")."
	}
	return cause + " Codex is trying again."
}

// A usageLimitError ends a turn that the account's allowance did not cover. Its message names no
// time, so that each client can show the reset time in its own zone.
type usageLimitError struct {
	cause         error
	localTimeText string // the reset time in Codex's message, if it had one
}

func (e *usageLimitError) Error() string { return e.cause.Error() }
func (e *usageLimitError) Unwrap() error { return e.cause }

var (
	resetTimePattern     = regexp.MustCompile(`again at (.+ [AP]M)\.$`)
	ordinalSuffixPattern = regexp.MustCompile(`(st|nd|rd|th),`)
)

func newUsageLimitError(message string) *usageLimitError {
	limit := &usageLimitError{cause: failure(usageLimitCode, "%s", resetTimePattern.ReplaceAllString(message, "again later."))}
	if match := resetTimePattern.FindStringSubmatch(message); match != nil {
		limit.localTimeText = match[1]
	}
	return limit
}

// findResetTime returns when the last exhausted window of usage resets. A model's own limit has no
// window, so then it is Codex's time, read in the zone of now. It is zero if neither is known.
func (e *usageLimitError) findResetTime(usage account.Usage, now time.Time) time.Time {
	var resetTime time.Time
	for _, window := range usage.Windows {
		if window.UsedPercent >= 100 && window.ResetsAt.After(now) && window.ResetsAt.After(resetTime) {
			resetTime = window.ResetsAt
		}
	}
	if !resetTime.IsZero() {
		return resetTime
	}
	text := ordinalSuffixPattern.ReplaceAllString(e.localTimeText, ",")
	if !strings.Contains(text, ",") { // Codex omits today's date
		text = now.Format("Jan 2, 2006 ") + text
	}
	parsed, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", text, now.Location())
	if err != nil {
		return time.Time{}
	}
	return parsed.UTC()
}

// A pause outlasts its cause and any turn that is sent past it, so each reason states a past event.
const pausedByStop = "The queue was paused when you stopped a turn."

var pauseReasonsByCode = map[string]string{
	account.ErrSignedOut.Code: "The queue was paused when the ChatGPT sign-in ended.",
	problem.DiskFull.Code:     "The queue was paused when the disk was full.",
	usageLimitCode:            "The queue was paused when a usage limit was reached.",
}

// describePauseAfterTurn returns why the queue pauses after a turn with this outcome, or "" if the outcome does not pause it.
func describePauseAfterTurn(outcome transcript.Item) string {
	if reason, found := pauseReasonsByCode[outcome.Code]; found {
		return reason
	}
	switch outcome.Status {
	case transcript.Failed:
		return "The queue was paused when a turn failed."
	case transcript.Interrupted:
		return "The queue was paused when a turn was interrupted."
	}
	return ""
}

// describePauseBeforeTurn returns why the queue pauses when err keeps its next message from starting.
func describePauseBeforeTurn(err error) string {
	outcome := describe(err)
	if reason, found := pauseReasonsByCode[outcome.Code]; found {
		return reason
	}
	return "The queue was paused when its next message could not start. The error at the time: " + outcome.Text
}
