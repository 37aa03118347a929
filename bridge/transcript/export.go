package transcript

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"codexbridge/bridge/prose"
)

// Export writes the whole chat as Markdown. It reads a page at a time, so a
// slow writer holds no transaction open.
func (s *Store) Export(id string, to io.Writer) error {
	record, err := s.Get(id)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(to)
	fmt.Fprintf(w, "# %s\n", literal(cmp.Or(record.Title, "New chat")))
	speaker := ""
	for from, page := 0, (ItemPage{More: true}); page.More; {
		if page, err = s.ItemsFrom(id, from); err != nil {
			return err
		}
		for _, item := range page.Items {
			from = item.Seq + 1
			if item.Text, err = s.wholeText(id, item); err != nil {
				return err
			}
			block := markdown(item)
			if block == "" {
				continue
			}
			if next := speakerOf(item, record.Provider); next != speaker || item.Kind == User {
				speaker = next
				fmt.Fprintf(w, "\n## %s\n", literal(speaker))
			}
			if _, err := fmt.Fprintf(w, "\n%s\n", block); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

func (s *Store) wholeText(chat string, item Item) (string, error) {
	file, err := s.text(chat, item)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return string(text), err
}

func speakerOf(item Item, provider Provider) string {
	switch {
	case item.Kind == User:
		return "You"
	case item.Agent != "":
		return "Sub-agent " + item.Agent
	}
	return provider.Name()
}

func markdown(item Item) string {
	switch item.Kind {
	case User, Answer, Plan, Question:
		if item.Code == string(SetGoal) {
			item.Text = "**Goal:** " + item.Text
		}
		return strings.Repeat("*(an image)*\n\n", len(item.Images)) + closeOpenFence(item.Text)
	case Image:
		return fmt.Sprintf("*Generated image (%s): %s*", item.Status, literal(item.Text))
	case Checklist:
		lines := make([]string, len(item.Steps))
		for i, step := range item.Steps {
			lines[i] = "- " + step.Box() + " " + literal(step.Text)
		}
		return strings.TrimSpace(literal(item.Text) + "\n\n" + strings.Join(lines, "\n"))
	case Search:
		return fmt.Sprintf("*Web search: %s*", literal(item.Title))
	case Reasoning:
		if item.Text == "" {
			return ""
		}
		return "> " + strings.ReplaceAll(closeOpenFence(item.Text), "\n", "\n> ")
	case Command:
		return fmt.Sprintf("Command (%s):\n\n%s", item.Result(), fenced("console", "$ "+item.Title+"\n"+item.Text))
	case Patch:
		return fmt.Sprintf("File changes (%s):\n\n%s", item.Status, fenced("diff", item.Text))
	case Tool:
		return fmt.Sprintf("Tool of %s, %s (%s):\n\n%s\n\n%s", literal(item.Server), literal(item.Title), item.Status, fenced("json", item.Arguments), fenced("text", item.Text))
	case End:
		if item.Status == Completed {
			return ""
		}
		return fmt.Sprintf("*%s*", literal(item.Ending()))
	}
	return fmt.Sprintf("*%s*", literal(item.Title+" "+item.Text))
}

// Result is a command's exit status if it has a bad one, and otherwise the item's status.
func (item Item) Result() string {
	if item.ExitCode != nil && *item.ExitCode != 0 {
		return fmt.Sprintf("exit status %d", *item.ExitCode)
	}
	return string(item.Status)
}

// Box is the step's tick box, as Markdown writes it.
func (s Step) Box() string {
	if s.Status == "completed" {
		return "[x]"
	}
	return "[ ]"
}

// Ending says in words how the turn that this item closes ended.
func (item Item) Ending() string {
	ending := strings.TrimSpace(fmt.Sprintf("Turn %s. %s", item.Status, item.Text))
	if !item.ResetsAt.IsZero() {
		ending += " Reset time: " + item.ResetsAt.Local().Format("2006-01-02 15:04 MST.")
	}
	return ending
}

var (
	backticks = regexp.MustCompile("`{3,}")
	markup    = regexp.MustCompile("[\\\\`*_~\\[\\]<>&]")
)

// fenced wraps text in a code fence that nothing in it can close.
func fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence
}

// literal makes text one line that Markdown shows as it is.
func literal(text string) string {
	return markup.ReplaceAllString(prose.OneLine(text), `\$0`)
}
