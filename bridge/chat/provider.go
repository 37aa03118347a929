package chat

import (
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/transcript"
)

// A provider is a program that carries turns out. The queue, the slots, Stop,
// the requests to a person and the transcript are the same for all of them.
type provider interface {
	// refusal returns why no turn can begin now, or nil. It does not block.
	refusal() error
	// wake has the provider see whether what it refused for has been mended.
	wake()
	// offers returns why the provider cannot do that, or nil.
	offers(feature) error
	// converse carries out the turn's message, saving t.live as it goes, and
	// returns why it did not complete, or nil. It returns soon after t.ctx has
	// ended, and leaves nothing of the turn running.
	converse(t *turn) error
}

// A feature is something beyond a person's ordinary message, named as a refusal would.
type feature string

const (
	intents feature = "goals, plans and compaction"
	reruns  feature = "reruns of a message"
	forks   feature = "forks"
	jobs    feature = "unattended runs"
	tuning  feature = "modes, reasoning levels, tiers, Daybreak and planning"
)

// use has p carry out the turns of the chats that name it. Call it before Start.
func (s *Service) use(name transcript.Provider, p provider) {
	if s.providers == nil {
		s.providers = map[transcript.Provider]provider{}
	}
	s.providers[name] = p
}

func (s *Service) provider(chat transcript.Chat) provider {
	if chat.Provider == transcript.Codex && chat.Shared != s.shared {
		return misplaced{chat.Shared}
	} else if p := s.providers[chat.Provider]; p != nil {
		return p
	} else if chat.Provider == transcript.Codex {
		return ownCodex{s}
	}
	return switchedOff{}
}

// choose returns the provider that a person means by typed, if a chat with those options can use it.
func (s *Service) choose(typed string, options Options) (transcript.Provider, error) {
	name, known := map[string]transcript.Provider{"": transcript.Codex, "codex": transcript.Codex, "claude": transcript.Claude}[strings.ToLower(strings.TrimSpace(typed))]
	p := s.provider(transcript.Chat{Provider: name, Shared: s.shared})
	switch {
	case !known:
		return "", problem.New(problem.Invalid, "bad_provider", "The provider must be codex or claude.")
	case p == switchedOff{}:
		return "", errClaudeOff
	case options.tune():
		return name, p.offers(tuning)
	}
	return name, nil
}

// switchedOff stands in for Claude Code, whose chats stay readable without it.
type switchedOff struct{}

var errClaudeOff = problem.New(problem.Conflict, "claude_off", "Claude Code is switched off. On a desktop, `codex-bridge serve --enable-claude` switches it on.")

func (switchedOff) refusal() error       { return errClaudeOff }
func (switchedOff) wake()                {}
func (switchedOff) offers(feature) error { return errClaudeOff }
func (switchedOff) converse(*turn) error { return errClaudeOff }
