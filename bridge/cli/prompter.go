package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"codexbridge/bridge/ask"
)

// choices say how each decision is offered. It is typed as its first word, or that word's first letter.
var choices = map[ask.Decision]string{
	ask.Accept: "yes", ask.AcceptForTurn: "all for this turn", ask.AcceptForChat: "chat (allow in this one)",
	ask.AcceptAlways: "forever", ask.Decline: "no",
}

// decisionOf returns the offer that was typed, as it is offered or by its own name.
func decisionOf(typed string, offers []ask.Decision) ask.Decision {
	for _, decision := range offers {
		word, _, _ := strings.Cut(choices[decision], " ")
		if strings.EqualFold(typed, word) || strings.EqualFold(typed, word[:1]) || strings.EqualFold(typed, string(decision)) {
			return decision
		}
	}
	return ""
}

// A prompter shows a turn's requests, and on a terminal takes their answers.
type prompter struct {
	log    io.Writer
	listen func() // starts reading the terminal; nil without one

	mu      sync.Mutex
	shown   map[string]bool
	asked   *ask.Request // the one that typing answers
	answers map[string]string
	closed  *ask.Request // the one that stopped waiting while its prompt was shown, until the next prompt
}

func newPrompter(ctx context.Context, c *client, stdin io.Reader, log io.Writer) *prompter {
	p := &prompter{log: log, shown: map[string]bool{}}
	if isTerminal(stdin) {
		p.listen = sync.OnceFunc(func() { go p.read(ctx, c, stdin) }) // it ends with the program
	}
	return p
}

// show prints the chat's open requests that are new, one at a time where they are answered here.
func (p *prompter) show(chat string, open []ask.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked != nil && slices.ContainsFunc(open, func(r ask.Request) bool { return r.ID == p.asked.ID }) {
		return
	}
	if p.asked != nil {
		fmt.Fprintln(p.log, "\nThat request was answered elsewhere, or withdrawn.")
		p.closed = p.asked
	}
	p.asked = nil
	for _, request := range open {
		if request.ChatID != chat || p.shown[request.ID] {
			continue
		}
		p.shown[request.ID] = true
		printRequest(p.log, request)
		if p.listen != nil && !request.Optional && request.Fields == nil {
			p.asked, p.answers = &request, map[string]string{}
			p.closed = nil
			p.prompt()
			p.listen()
			return
		}
		fmt.Fprintf(p.log, "Answer in the panel, or with: codex-bridge request answer %s ANSWER\n", request.ID)
	}
}

func (p *prompter) prompt() {
	if p.asked.Kind == ask.Questions {
		fmt.Fprintf(p.log, "%s: ", p.asked.Questions[len(p.answers)].ID)
	} else {
		var offers []string
		for _, decision := range p.asked.Offers {
			offers = append(offers, "["+choices[decision][:1]+"]"+choices[decision][1:])
		}
		fmt.Fprint(p.log, strings.Join(offers, ", "), ": ")
	}
}

func (p *prompter) read(ctx context.Context, c *client, stdin io.Reader) {
	for lines := bufio.NewScanner(stdin); lines.Scan(); {
		if id, answer := p.take(strings.TrimSpace(lines.Text())); id != "" {
			if err := c.answer(ctx, id, answer); err != nil {
				fmt.Fprintln(p.log, err)
			}
		}
	}
}

// take applies a typed line, and returns the request's id once its answer is whole.
func (p *prompter) take(line string) (id string, answer ask.Answer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.asked == nil {
		return p.takeLateAnswerLocked(line)
	}
	if p.asked.Kind != ask.Questions {
		answer.Decision = decisionOf(line, p.asked.Offers)
	} else if line != "" {
		if p.answers[p.asked.Questions[len(p.answers)].ID] = line; len(p.answers) == len(p.asked.Questions) {
			answer = ask.Answer{Decision: ask.Accept, Answers: p.answers}
		}
	}
	if answer.Decision == "" {
		p.prompt()
		return "", answer
	}
	id, p.asked = p.asked.ID, nil
	return id, answer
}

// takeLateAnswerLocked returns line as an answer to the closed request. The server refuses it, and says which answer applied.
func (p *prompter) takeLateAnswerLocked(line string) (id string, answer ask.Answer) {
	if p.closed == nil || line == "" {
		return "", answer
	}
	id = p.closed.ID
	answer.Decision = cmp.Or(decisionOf(line, p.closed.Offers), ask.Decline)
	p.closed = nil
	return id, answer
}
