// Package chat runs turns. It takes messages, gives out the slots in order,
// fences threads by account, turns Codex's events into items, and decides which
// of Codex's requests need a person.
//
// A turn here is all the work that one message sets off. For Codex that can be
// several turns: a goal's, and those of sub-agents. They share one slot, one
// sign-in and one Stop, and none of them outlives the turn.
package chat

import (
	"cmp"
	"context"
	"regexp"
	"sync"

	"github.com/google/uuid"

	"codexbridge/bridge/account"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/store"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
)

// Service starts and stops the turns of all chats. Set its fields, then call Start.
type Service struct {
	DB          *store.DB
	Transcripts *transcript.Store
	Workspaces  *workspace.Folders
	Codex       *codex.Host
	Account     *account.Service
	Requests    *ask.Board
	Tools       *tools.Door
	Undo        *undo.History
	Skills      *skills.Service
	Slots       int
	Defaults    Workspace    // of a workspace that has none of its own
	Compacted   func() error // called, if set, when the store's file has been replaced

	BeforeCompact func() error // called, if set, to remove the text of deleted chats from other buckets

	providers map[transcript.Provider]provider
	shared    bool // Codex is a server that others use too

	life   context.Context
	runs   sync.WaitGroup
	untidy feed.Signal
	guard  sandbox.Guard

	forking sync.Mutex

	mu      sync.Mutex // orders admissions, and is held while one is written
	running map[string]*turn
	began   int      // how many turns
	line    []string // chats that wait for a slot
	jobs    []*waitingJob

	messageHolds map[queuedMessageKey]map[string]*messageHold // by hold id; guarded by mu
}

// NewChat describes a chat to be made.
type NewChat struct {
	RequestID string `json:"requestId,omitempty" jsonschema:"chosen by the client; a repeat returns the same chat"`
	Workspace string `json:"workspace,omitempty" jsonschema:"made if it does not exist"`
	Provider  string `json:"provider,omitempty" jsonschema:"codex, the default, or claude"`
	Options
}

var (
	idPattern = regexp.MustCompile(`^[\w-]+$`)
	errBusy   = problem.New(problem.Conflict, "busy", "Wait for the chat's turn and its queue to end, or stop them first.")
)

// requestID returns the client's id for a request, or a new one if it gave none.
func requestID(given string) (string, error) {
	if given != "" && (len(given) > 64 || !idPattern.MatchString(given)) {
		return "", problem.New(problem.Invalid, "bad_request_id", "A requestId is up to 64 letters, digits, hyphens and underscores.")
	}
	return cmp.Or(given, uuid.NewString()), nil
}

// chatID derives the id, so that a repeat finds the first chat with nothing more to store.
func chatID(request string) (string, error) {
	request, err := requestID(request)
	return uuid.NewSHA1(uuid.Nil, []byte(request)).String(), err
}

// Create makes a chat, and its workspace if need be. What is not given comes from the workspace's defaults.
func (s *Service) Create(in NewChat) (transcript.Chat, error) {
	id, err := chatID(in.RequestID)
	if err = cmp.Or(err, in.check(s.Account.Get()), s.unshared(in.Mode != nil, "set a mode")); err != nil {
		return transcript.Chat{}, err
	}
	if err := s.unshared(in.LiveSearch != nil, "switch web search"); err != nil {
		return transcript.Chat{}, err
	}
	provider, err := s.choose(in.Provider, in.Options)
	if err != nil {
		return transcript.Chat{}, err
	}
	name, err := s.Workspaces.Ensure(in.Workspace)
	if err != nil {
		return transcript.Chat{}, err
	}
	defaults, err := s.workspace(name)
	if err != nil {
		return transcript.Chat{}, err
	}
	if provider != transcript.Codex { // the defaults are in Codex's terms
		defaults = Workspace{Mode: transcript.Edit}
	}
	chat := transcript.Chat{ID: id, Workspace: name, Provider: provider, Mode: defaults.Mode, Model: defaults.Model}
	if in.Model == nil || *in.Model == defaults.Model { // another model may not offer that level
		chat.Effort = defaults.Effort
	}
	chat.Shared = s.shared && provider == transcript.Codex
	in.apply(&chat)
	return s.Transcripts.Create(chat)
}

// Inbox returns the chats that wait for an answer, then those with an unread turn.
func (s *Service) Inbox() ([]transcript.Chat, error) {
	var asking []string
	for _, request := range s.Requests.List() {
		asking = append(asking, request.ChatID)
	}
	return s.Transcripts.Inbox(asking)
}
