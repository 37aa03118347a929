package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"codexbridge/bridge/ask"
)

func requestCommand(c *client) *cobra.Command {
	answer := action("answer ID ANSWER", "Answer with one of the request's decisions, such as accept or decline, or with JSON", func(cmd *cobra.Command, args []string) error {
		text, err := textOf(cmd, args[1])
		if err != nil {
			return err
		}
		var answer ask.Answer
		if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") {
			answer.Decision = cmp.Or(decisionOf(text, ask.Accept.Values()), ask.Decision(text))
		} else {
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.DisallowUnknownFields()
			if err := decoder.Decode(&answer); err != nil {
				return fmt.Errorf("read the answer: %w", err)
			} else if decoder.InputOffset() < int64(len(text)) {
				return errors.New("read the answer: something follows the object")
			}
			if answer.Answers != nil || answer.Content != nil {
				answer.Decision = cmp.Or(answer.Decision, ask.Accept)
			}
		}
		return c.answer(cmd.Context(), args[0], answer)
	})
	answer.Example = `  codex-bridge request answer ID accept
  codex-bridge request answer ID '{"answers": {"colour": "blue"}}'
  codex-bridge request answer ID '{"content": {"name": "Hall", "count": 2}}'`
	return group("request", "See and answer what Codex is waiting for", answer,
		query("list", "List the waiting requests",
			func(cmd *cobra.Command, _ []string) ([]ask.Request, error) {
				return fetch[[]ask.Request](cmd.Context(), c, http.MethodGet, "requests", nil)
			},
			func(w io.Writer, requests []ask.Request) {
				for _, request := range requests {
					fmt.Fprintf(w, "%s  in chat %s\n", request.ID, request.ChatID)
					printRequest(w, request)
				}
			}))
}

func (c *client) answer(ctx context.Context, id string, answer ask.Answer) error {
	return c.do(ctx, http.MethodPost, "requests/"+segment(id)+"/answer", answer, nil)
}

func printRequest(w io.Writer, request ask.Request) {
	fmt.Fprint(w, request.Title)
	if request.Cwd != "" {
		fmt.Fprintf(w, " in %s", request.Cwd)
	}
	if request.Server != "" {
		fmt.Fprintf(w, " (%s)", strings.TrimSuffix("server "+request.Server+", tool "+request.Tool, ", tool "))
	}
	if request.Agent != "" {
		fmt.Fprintf(w, ", for the sub-agent %s", request.Agent)
	}
	fmt.Fprintln(w, strings.TrimSpace(": "+request.Reason))
	for _, note := range request.Notes {
		printLines(w, "    ! ", note)
	}
	if request.App != nil {
		printLines(w, "    ! ", request.App.Warning)
	}
	printLines(w, "    > ", request.Message)
	for _, subject := range []string{request.Command, request.Arguments, request.Diff, request.URL} {
		printLines(w, "    ", subject)
	}
	for _, field := range request.Fields {
		rules, _ := json.Marshal(field)
		printLines(w, "    ", string(rules))
	}
	for _, question := range request.Questions {
		fmt.Fprintf(w, "    [%s] %s\n", question.ID, question.Text)
		for _, option := range question.Options {
			fmt.Fprintln(w, "        -", strings.TrimSuffix(option.Label+": "+option.Description, ": "))
		}
	}
}

func printLines(w io.Writer, prefix, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(w, prefix+strings.TrimSuffix(line, "\n"))
	}
}
