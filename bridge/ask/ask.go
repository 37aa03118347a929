// Package ask holds the requests that wait for a person. There is one list and
// one way to answer; the first answer wins, and a request is withdrawn when
// its asker stops waiting. Nothing here outlives the process.
package ask

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"codexbridge/bridge/problem"
)

// Kind says what a request is about.
type Kind string

const (
	Command   Kind = "command"
	Patch     Kind = "patch"
	Questions Kind = "question"
	Tool      Kind = "tool"
	Form      Kind = "form" // a server's
	Link      Kind = "link" // a server's
)

// Values lists the kinds.
func (Kind) Values() []Kind { return []Kind{Command, Patch, Questions, Tool, Form, Link} }

// Decision is a person's verdict on a request.
type Decision string

const (
	Accept Decision = "accept"
	// AcceptForTurn also accepts whatever else the same turn asks to run or change.
	AcceptForTurn Decision = "acceptForTurn"
	AcceptForChat Decision = "acceptForChat"
	AcceptAlways  Decision = "acceptAlways"
	Decline       Decision = "decline"
)

// Values lists the decisions.
func (Decision) Values() []Decision {
	return []Decision{Accept, AcceptForTurn, AcceptForChat, AcceptAlways, Decline}
}

// Request is a question to a person.
type Request struct {
	ID        string     `json:"id"`
	ChatID    string     `json:"chatId"`
	Asker     string     `json:"-"` // what people call the program that waits, if that is known
	Kind      Kind       `json:"kind"`
	Title     string     `json:"title"`
	Command   string     `json:"command,omitempty"`
	Diff      string     `json:"diff,omitempty"`
	Cwd       string     `json:"cwd,omitempty" jsonschema:"relative to the workspace"`
	Reason    string     `json:"reason,omitempty"`
	Agent     string     `json:"agent,omitempty" jsonschema:"the sub-agent that asks"`
	Questions []Question `json:"questions,omitempty"`
	Offers    []Decision `json:"offers" jsonschema:"the decisions that it takes"`
	Server    string     `json:"server,omitempty" jsonschema:"the server of the tool, form or link"`
	Tool      string     `json:"tool,omitempty"`
	Arguments string     `json:"arguments,omitempty" jsonschema:"of the tool, exactly"`
	Notes     []string   `json:"notes,omitempty" jsonschema:"what the bridge itself has to say about it"`
	Message   string     `json:"message,omitempty" jsonschema:"the server's own words"`
	Fields    []Field    `json:"fields,omitempty"`
	URL       string     `json:"url,omitempty"`
	App       *AppAccess `json:"app,omitempty" jsonschema:"what Computer Use wants to see and control"`
	Relayed   bool       `json:"relayed,omitempty" jsonschema:"an attached server asks, and keeps acceptForChat for its own session"`
	Optional  bool       `json:"optional,omitempty" jsonschema:"no turn waits for it"`
	CreatedAt time.Time  `json:"createdAt"`
}

// AppAccess names an app on the computer.
type AppAccess struct {
	Name    string `json:"name"`
	Icon    string `json:"icon,omitempty" jsonschema:"the id of an upload"`
	Warning string `json:"warning,omitempty"`
}

// Answer settles a request.
type Answer struct {
	RequestID string            `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat with the same id succeeds and changes nothing"`
	Decision  Decision          `json:"decision"`
	Answers   map[string]string `json:"answers,omitempty" jsonschema:"by question id; each question needs one, unless the request is declined"`
	Content   map[string]any    `json:"content,omitempty" jsonschema:"of a form, by field name"`
	User      string            `json:"-"` // who answered, by Home Assistant's id, if that is known
}

// Question offers choices, and takes free text too.
type Question struct {
	ID      string   `json:"id"`
	Header  string   `json:"header,omitempty"`
	Text    string   `json:"text"`
	Options []Choice `json:"options"`
	Secret  bool     `json:"secret,omitempty" jsonschema:"hide what is typed"`
}

// Choice is a suggested answer.
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

const maxAnswer = 16 << 10

func invalid(format string, args ...any) error {
	return problem.New(problem.Invalid, "bad_answer", format, args...)
}

// usualOffers are the decisions of a request that names none.
func (r Request) usualOffers() []Decision {
	if r.Kind == Command || r.Kind == Patch {
		return []Decision{Accept, AcceptForTurn, Decline}
	}
	return []Decision{Accept, Decline}
}

// check returns the answer as its asker gets it: a form's with its defaults filled in.
func (r Request) check(answer Answer) (_ Answer, err error) {
	if !slices.Contains(r.Offers, answer.Decision) {
		return answer, invalid("This request takes only these decisions: %s.", strings.Trim(fmt.Sprint(r.Offers), "[]"))
	}
	if answer.Decision == Decline {
		answer.Content = nil
	} else if answer.Content, err = fill(r.Fields, answer.Content); err != nil {
		return answer, err
	}
	return answer, r.checkAnswers(answer)
}

func (r Request) checkAnswers(answer Answer) error {
	for id := range answer.Answers {
		if !slices.ContainsFunc(r.Questions, func(q Question) bool { return q.ID == id }) {
			return invalid("The request has no question with the id %.80q.", id)
		}
	}
	for _, q := range r.Questions {
		if text := answer.Answers[q.ID]; answer.Decision == Accept && (strings.TrimSpace(text) == "" || len(text) > maxAnswer) {
			return invalid("The question %q needs an answer, of up to %d KiB.", q.ID, maxAnswer>>10)
		}
	}
	return nil
}

// Recap quotes each question, with its answer below it.
func Recap(questions []Question, answers map[string]string) string {
	var blocks []string
	for _, q := range questions {
		blocks = append(blocks, "> "+strings.ReplaceAll(q.Text, "\n", "\n> "))
		if answer := answers[q.ID]; answer != "" && q.Secret {
			blocks = append(blocks, "(hidden)")
		} else if answer != "" {
			blocks = append(blocks, answer)
		}
	}
	return strings.Join(blocks, "\n\n")
}
