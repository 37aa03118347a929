package transcript

import (
	"strings"
	"time"

	"codexbridge/bridge/prose"
)

// Mode is what a chat may do to its workspace.
type Mode string

const (
	Observe Mode = "observe"
	Edit    Mode = "edit"
	Auto    Mode = "auto"
)

// Values lists the modes.
func (Mode) Values() []Mode { return []Mode{Observe, Edit, Auto} }

// Provider is the program that answers in a chat.
type Provider string

const (
	Codex  Provider = ""
	Claude Provider = "claude"
)

// Values lists the providers.
func (Provider) Values() []Provider { return []Provider{Codex, Claude} }

// Name is what people call it.
func (p Provider) Name() string {
	if p == Claude {
		return "Claude"
	}
	return "Codex"
}

// ChatState says whether a chat is at work.
type ChatState string

const (
	Idle    ChatState = "idle"
	Waiting ChatState = "waiting"
	Busy    ChatState = "running"
)

// Values lists the states.
func (ChatState) Values() []ChatState { return []ChatState{Idle, Waiting, Busy} }

// Switch is on, off, or empty for never set.
type Switch string

const (
	On  Switch = "on"
	Off Switch = "off"
)

// Values lists the positions.
func (Switch) Values() []Switch { return []Switch{"", On, Off} }

// Goal is an objective towards which Codex starts turns by itself.
type Goal struct {
	Objective   string `json:"objective"`
	Status      string `json:"status" jsonschema:"active, paused, blocked, usageLimited or budgetLimited"`
	TokenBudget int    `json:"tokenBudget"`
	TokensUsed  int    `json:"tokensUsed"`
}

// Chat is a conversation's summary and settings.
type Chat struct {
	ID          string     `json:"id"`
	Title       string     `json:"title" jsonschema:"empty until the first message"`
	Workspace   string     `json:"workspace"`
	Provider    Provider   `json:"provider,omitempty" jsonschema:"empty for Codex; it never changes"`
	Shared      bool       `json:"shared,omitempty" jsonschema:"it was made in attach mode, and goes on only there"`
	Mode        Mode       `json:"mode"`
	Model       string     `json:"model" jsonschema:"empty for the default"`
	Effort      string     `json:"effort" jsonschema:"empty for the model's default"`
	Tier        string     `json:"tier" jsonschema:"fast, ultrafast, or empty for the default"`
	Daybreak    Switch     `json:"daybreak"`
	Plan        bool       `json:"plan" jsonschema:"turns only read, and propose a plan"`
	NoHome      bool       `json:"noHome,omitempty" jsonschema:"the chat goes without the home tools"`
	LiveSearch  bool       `json:"liveSearch,omitempty" jsonschema:"web search fetches live pages instead of OpenAI's cache; no effect while the chat has the home tools or has read the home"`
	BranchOf    string     `json:"branchOf,omitempty" jsonschema:"the chat of which this is the state before a rerun"`
	Pinned      bool       `json:"pinned"`
	Archived    bool       `json:"archived"`
	Unread      bool       `json:"unread" jsonschema:"a turn has ended that nobody has looked at"`
	ContextUsed int        `json:"contextUsed,omitempty" jsonschema:"in tokens"`
	ContextSize int        `json:"contextSize,omitempty"`
	Goal        *Goal      `json:"goal,omitempty"` // replaced, never changed
	State       ChatState  `json:"state" jsonschema:"waiting means for a free slot"`
	Outcome     ItemStatus `json:"outcome,omitempty" jsonschema:"how the last turn ended"`
	Paused      string     `json:"paused,omitempty" jsonschema:"why the queue does not move"`
	CreatedAt   time.Time  `json:"createdAt"`
	UpdatedAt   time.Time  `json:"updatedAt"`
}

// Record is a chat with the parts that no client sees.
type Record struct {
	Chat
	Trust
	Thread   string `json:"thread,omitempty"`   // Codex's id for the conversation
	Session  string `json:"session,omitempty"`  // Claude Code's
	Identity string `json:"identity,omitempty"` // the account that the thread belongs to
	Queued   int    `json:"queued,omitempty"`   // how many messages have ever waited
	Rewind   string `json:"rewind,omitempty"`   // a turn that the thread must forget, with all after it
	Unmarked string `json:"unmarked,omitempty"` // as in Cut: messages before that turn which it must forget too
	Restored bool   `json:"restored,omitempty"` // a person has taken it out of the archive, if only for a time

	CopyOnWrite   bool   `json:"copyOnWrite,omitempty"`   // another chat may have the same Thread, so the next turn forks it
	PendingBranch string `json:"pendingBranch,omitempty"` // the branch that gets a fork of a shared Thread before Rewind is applied

	Newest   string   `json:"newest,omitempty"` // the last turn that the chat held before it was rewound
	Mirrored Mirrored `json:"mirrored,omitzero"`
	Imported bool     `json:"imported,omitempty"` // it holds all of the thread that it is a copy of
}

const maxTitle = 80

// titleOf makes a title from the first line of a message.
func titleOf(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	title := []rune(prose.OneLine(line[:min(len(line), 16*maxTitle)]))
	if len(title) > maxTitle {
		return strings.TrimSpace(string(title[:maxTitle-1])) + "…"
	}
	return string(title)
}
