package chat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"syscall"

	"codexbridge/bridge/account"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

var (
	errStopped  = errors.New("stopped by a person")
	errOvertime = failure("time_limit", "A turn lasts at most %.0f hours.", maxTurn.Hours())
)

func failure(code, format string, args ...any) error {
	return problem.New(problem.Unavailable, code, format, args...)
}

// failure explains one of Codex's turns that did not complete.
func (t *codexTurn) failure(end *codex.Turn) error {
	err := explain(end)
	if err == account.ErrSignedOut {
		t.Account.Expire(t.tenure)
	}
	return err
}

func explain(end *codex.Turn) error {
	if end.Error == nil {
		return failure("codex_error", "Codex ended the turn as %s.", end.Status)
	}
	if end.Error.RequiresNewerClient() {
		return failure("codex_outdated", "OpenAI requires a newer Codex for this model. Update the Codex Bridge add-on (on a computer, Codex Bridge or the Codex that it uses), or choose another model.")
	}
	if strings.Contains(end.Error.Message, revokedMessage) {
		return errSignInEnded
	}
	switch end.Error.Kind {
	case "unauthorized":
		return account.ErrSignedOut
	case "usageLimitExceeded":
		return newUsageLimitError(end.Error.Message)
	case "contextWindowExceeded":
		return failure("context_full", "This conversation is too long for the model. Compact it, or start a new chat.")
	case "modelNotFound":
		return failure("codex_error", "%s Choose another model.", said(end.Error))
	}
	return failure("codex_error", "%s", said(end.Error))
}

// said returns all that Codex says of a failure.
func said(f *codex.Failure) string {
	message := translateCodexError(plainly(f.Message))
	details := translateCodexError(transcript.Excerpt(plainly(f.Details)))
	if strings.Contains(message, details) {
		return message
	}
	return message + " (" + details + ")"
}

// plainly takes the sentence out of a message that is OpenAI's raw JSON reply.
func plainly(message string) string {
	var body struct {
		Detail string
		Error  struct{ Message string }
	}
	json.Unmarshal([]byte(message), &body)
	return cmp.Or(body.Error.Message, body.Detail, message)
}

// describe turns the error that ended a turn into its last item.
func describe(err error) transcript.Item {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return transcript.Item{Status: transcript.Failed, Code: p.Code, Text: p.Message}
	}
	switch {
	case err == nil:
		return transcript.Item{Status: transcript.Completed}
	case errors.Is(err, errStopped):
		return transcript.Item{Status: transcript.Stopped}
	case errors.Is(err, codex.ErrGone):
		return transcript.Item{Status: transcript.Interrupted, Code: "codex_stopped", Text: "Codex stopped unexpectedly, perhaps for lack of memory. It starts again when it is needed."}
	case errors.Is(err, ErrDetached):
		return transcript.Item{Status: transcript.Interrupted, Code: "detached", Text: "The connection to the app-server was lost. If the turn goes on there, it appears here again."}
	case errors.Is(err, errAlreadyRead):
		return transcript.Item{Status: transcript.Interrupted, Code: "already_read", Text: "Codex had read this message just before the earlier turn was cut off, so it was not sent again."}
	case errors.Is(err, syscall.ENOSPC):
		return describe(problem.DiskFull)
	}
	slog.Error("a turn failed", "cause", err)
	if errors.Is(err, context.DeadlineExceeded) {
		return transcript.Item{Status: transcript.Failed, Code: "timeout", Text: "Codex did not respond in time."}
	}
	return transcript.Item{Status: transcript.Failed, Code: "internal", Text: fmt.Sprintf("The turn could not go on: %s.", problem.DescribeCause(err))}
}
