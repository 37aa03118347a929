package codex

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"
)

// The methods of the events that the bridge acts on.
const (
	TurnStarted      = "turn/started"
	TurnCompleted    = "turn/completed"
	ItemStarted      = "item/started"
	ItemCompleted    = "item/completed"
	AnswerDelta      = "item/agentMessage/delta"
	PlanDelta        = "item/plan/delta"
	ChecklistUpdated = "turn/plan/updated"
	TokensUsed       = "thread/tokenUsage/updated"
	GoalUpdated      = "thread/goal/updated"
	GoalCleared      = "thread/goal/cleared"
	UserInput        = "item/tool/requestUserInput"
	SummaryDelta     = "item/reasoning/summaryTextDelta"
	SummaryPart      = "item/reasoning/summaryPartAdded"
	OutputDelta      = "item/commandExecution/outputDelta"
	Errored          = "error"
	Warned           = "warning"
	ReviewerWarned   = "guardianWarning"
	Rerouted         = "model/rerouted"
	CommandApproval  = "item/commandExecution/requestApproval"
	PatchApproval    = "item/fileChange/requestApproval"
	LoginCompleted   = "account/login/completed"
	AccountUpdated   = "account/updated"
	LimitsUpdated    = "account/rateLimits/updated"
	ModelListChanged = "model/list/changed"
)

// The kinds of command approval that the bridge knows. An older server names none, and means RunCommand.
const (
	RunCommand = "command"
	WriteStdin = "writeStdin" // input to a running one
)

// Event is a notification or a request from Codex. It has the fields that we
// read of every method, so that a line is decoded once; the rest stay empty.
type Event struct {
	Method   string `json:"-"`
	ThreadID string
	TurnID   string
	ItemID   string

	Delta              string
	SummaryIndex       int
	Item               *Item
	Turn               *Turn
	Error              *Failure
	WillRetry          bool
	Message            string
	FromModel, ToModel string

	Explanation string
	Plan        []struct{ Step, Status string }
	TokenUsage  *struct {
		Last               struct{ TotalTokens int }
		ModelContextWindow int
	}
	Goal      *Goal
	Questions []struct {
		ID, Header, Question string
		IsSecret             bool
		Options              []struct{ Label, Description string }
	}

	Kind    string // of a command approval
	Command string
	Cwd     string
	Reason  string

	LoginID    string
	Success    bool
	RateLimits *Limits
}

// Item is a step of a turn. Its Type says which fields apply.
type Item struct {
	Type                          string
	ID                            string
	Status                        string
	Text                          string
	Summary                       []string
	Command                       string
	AggregatedOutput              string
	ExitCode                      *int
	Changes                       []Change
	Query                         string
	Action                        struct{ URL string }
	Path                          string
	Result                        string // of an image, the PNG in base64
	RevisedPrompt                 string
	Failure                       struct{ Type string } // why no image was made
	Review                        string
	ClientID                      string // of a user message, the id that we gave it
	Kind                          string // of a sub-agent's activity: started, interacted, interrupted or completed
	AgentThreadID                 string
	AgentPath                     string
	ReceiverThreadIDs             []string
	Server, Namespace, Tool, Name string // of a tool
	Questions                     []struct {
		Title   string
		Options []string
	}
}

// An Agent is a sub-agent, with what has just become of it.
type Agent struct{ Thread, Name, News string }

// The news after which a sub-agent starts a turn, or may.
const (
	AgentStarted  = "started"
	AgentMessaged = "interacted"
)

var callNews = map[string]string{"spawnAgent": AgentStarted, "sendInput": AgentMessaged, "resumeAgent": "resumed"}

// Agents returns the sub-agents that the item tells of. Models with the first
// version of the tools for them, such as gpt-5.5, report no activity and give
// no names: their sub-agents are known only from the calls that have succeeded.
func (i *Item) Agents() (agents []Agent) {
	if i.AgentThreadID != "" {
		return []Agent{{i.AgentThreadID, path.Base(i.AgentPath), i.Kind}}
	}
	if news := callNews[i.Tool]; news != "" && i.Status == "completed" {
		for _, thread := range i.ReceiverThreadIDs {
			agents = append(agents, Agent{thread, thread[max(len(thread)-4, 0):], news})
		}
	}
	return agents
}

// Change is one file of a patch. Diff holds the hunks of an update, and the
// whole content of a file that is added or deleted.
type Change struct {
	Path string
	Kind struct {
		Type     string
		MovePath string `json:"move_path"`
	}
	Diff string
}

// Goal is a thread's objective. It is "active" while Codex starts turns for it.
type Goal struct {
	Objective   string
	Status      string
	TokenBudget int
	TokensUsed  int
}

// Turn is the state of a turn: inProgress, completed, interrupted or failed.
type Turn struct {
	ID     string
	Status string
	Error  *Failure
}

// Failure is why a turn, a request to the model or a login failed.
type Failure struct {
	Message string
	Details string // of a retry, whose message only counts, its cause
	Kind    string // such as "unauthorized" or "usageLimitExceeded"
}

// RequiresNewerClient reports whether OpenAI refused the model to this version
// of Codex. That HTTP 400 has no error code, and Codex passes on its body.
func (f *Failure) RequiresNewerClient() bool {
	return strings.Contains(f.Message+f.Details, "requires a newer version of Codex")
}

// UnmarshalJSON accepts a bare message, and a kind given as a string or as an object's one key.
func (f *Failure) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Message) == nil {
		return nil
	}
	var full struct {
		Message, AdditionalDetails string
		Misalignment               struct{ DetailedExplanation string }
		CodexErrorInfo             any
	}
	err := decode(data, &full)
	f.Message, f.Details = full.Message, cmp.Or(full.Misalignment.DetailedExplanation, full.AdditionalDetails)
	switch info := full.CodexErrorInfo.(type) {
	case string:
		f.Kind = info
	case map[string]any:
		for f.Kind = range info {
			break
		}
	}
	return err
}
