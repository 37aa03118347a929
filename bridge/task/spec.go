package task

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"codexbridge/bridge/notify"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/transcript"
)

const (
	maxTitle = 160
	// maxInstructions leaves room in a message for what starts the run.
	maxInstructions = 384 << 10
	defaultLimit    = 30 * 60
	maxLimit        = 4 * 60 * 60
	defaultDailyCap = 50
	maxDailyCap     = 1000
)

// TaskSettings are all that a person chooses for a task, except its long texts.
type TaskSettings struct {
	Title     string `json:"title"`
	Workspace string `json:"workspace,omitempty" jsonschema:"each run gets a new chat there; it is made if it does not exist"`
	Chat      string `json:"chat,omitempty" jsonschema:"in place of a workspace, the id of the chat that every run continues"`

	Repeat      Repeat       `json:"repeat,omitzero"`
	CatchUp     bool         `json:"catchUp,omitempty" jsonschema:"run the latest missed occurrence, however late"`
	Trigger     *TaskTrigger `json:"trigger,omitempty"`
	Automations bool         `json:"automations,omitempty" jsonschema:"Home Assistant's automations may start it"`
	DailyCap    *int         `json:"dailyCap,omitempty" jsonschema:"on the starts by its trigger and by automations, 1 to 1000; 50 unless given"`
	Camera      string       `json:"camera,omitempty" jsonschema:"the entity whose snapshot goes with each run"`

	Mode         transcript.Mode `json:"mode,omitempty" jsonschema:"observe, the default, or auto"`
	Model        string          `json:"model,omitempty"`
	Effort       string          `json:"effort,omitempty"`
	NoHome       bool            `json:"noHome,omitempty" jsonschema:"it runs without the home tools"`
	LiveSearch   bool            `json:"liveSearch,omitempty" jsonschema:"web search fetches live pages instead of OpenAI's cache; no effect on a run that has the home tools or data from the home"`
	LimitSeconds *int            `json:"limitSeconds,omitempty" jsonschema:"how long a run may last, 1 to 14400; 1800 unless given"`

	Notify       TaskPolicy          `json:"notify,omitempty"`
	Destinations notify.Destinations `json:"destinations,omitzero"`
	Answer       TaskAnswer          `json:"answer,omitempty" jsonschema:"whether and how the result event carries the answer"`
}

// TaskTexts stay on disk until a run or an editor needs them.
type TaskTexts struct {
	Instructions string          `json:"instructions"`
	Schema       json.RawMessage `json:"schema,omitempty" jsonschema:"the JSON Schema of a json answer"`
}

// TaskSpec describes a task in full.
type TaskSpec struct {
	TaskSettings
	TaskTexts
}

func invalid(field, format string, args ...any) error {
	return problem.New(problem.Invalid, "bad_"+field, format, args...)
}

// tidy fills in the defaults, and returns why the task cannot be saved, or nil.
func (t *TaskSpec) tidy(now time.Time) (err error) {
	t.Title, t.Chat, t.Model, t.Effort = prose.OneLine(t.Title), prose.OneLine(t.Chat), prose.OneLine(t.Model), prose.OneLine(t.Effort)
	t.Mode, t.Notify, t.Answer = cmp.Or(t.Mode, transcript.Observe), cmp.Or(t.Notify, Never), cmp.Or(t.Answer, NoAnswer)
	t.LimitSeconds = cmp.Or(t.LimitSeconds, new(defaultLimit))
	t.DailyCap = cmp.Or(t.DailyCap, new(defaultDailyCap))
	t.Camera = tidyEntity(t.Camera)
	switch {
	case t.Title == "" || utf8.RuneCountInString(t.Title) > maxTitle:
		return invalid("title", "A title holds 1 to %d characters.", maxTitle)
	case strings.TrimSpace(t.Instructions) == "":
		return invalid("instructions", "The instructions are empty. Say what Codex should do at each run.")
	case len(t.Instructions) > maxInstructions:
		return problem.New(problem.TooLarge, "too_large", "Instructions hold %d KiB. Put longer text in a file in the workspace.", maxInstructions>>10)
	case t.Chat != "" && t.Workspace != "":
		return invalid("target", "A task runs in a workspace or in one chat, not both.")
	case t.Mode != transcript.Observe && t.Mode != transcript.Auto:
		return invalid("mode", "A task's mode is observe or auto, since nobody is there to approve an edit.")
	case len(t.Model) > 128 || len(t.Effort) > 128 || strings.Contains(t.Model+t.Effort, " "):
		return invalid("model", "A model or reasoning level is named by its id, which has no spaces.")
	case *t.LimitSeconds < 1 || *t.LimitSeconds > maxLimit:
		return invalid("limit", "The time limit is 1 second to 4 hours.")
	case *t.DailyCap < 1 || *t.DailyCap > maxDailyCap:
		return invalid("daily_cap", "The daily cap is 1 to %d starts.", maxDailyCap)
	case t.Camera != "" && !(isEntity(t.Camera) && strings.HasPrefix(t.Camera, "camera.")):
		return invalid("camera", "The camera is named by its entity id, such as camera.front_door.")
	case !slices.Contains(t.Notify.Values(), t.Notify):
		return invalid("notify", "A task notifies never, on problems, on findings or always.")
	case t.Notify != Never && len(t.Destinations.To) == 0:
		return invalid("destinations", "Choose at least one destination for the task's notifications.")
	case !slices.Contains(t.Answer.Values(), t.Answer):
		return invalid("answer", "The answer in the result event is none, text or json.")
	}
	if t.Repeat, err = t.Repeat.tidy(now); err != nil {
		return err
	}
	return cmp.Or(t.Trigger.tidy(), t.tidySchema())
}

func (t *TaskSpec) tidySchema() error {
	if t.Answer != JSONAnswer {
		t.Schema = nil
		return nil
	}
	var compact bytes.Buffer
	json.Compact(&compact, t.Schema)
	t.Schema = compact.Bytes()
	_, err := newShape(t.Schema)
	return err
}
