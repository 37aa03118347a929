package chat

import (
	"codexbridge/bridge/claude"
	"codexbridge/bridge/transcript"
)

// ClaudePlace names a workspace, and one of the sessions that Claude Code has saved there.
type ClaudePlace struct {
	Workspace string `json:"workspace,omitempty"`
	Session   string `json:"session,omitempty" jsonschema:"not needed for the list"`
}

// ClaudeReading is a saved session, as a chat would show it.
type ClaudeReading struct {
	claude.ClaudeSession
	Items []transcript.Item `json:"items" jsonschema:"without images; long outputs and diffs are cut"`
}

// A shelf is where a workspace's sessions are looked up.
type shelf struct {
	claudeCode
	workspace, dir string
	chats          map[string]string // by session
}

func (s *Service) shelfOf(in ClaudePlace) (sh shelf, err error) {
	var on bool
	if sh.claudeCode, on = s.providers[transcript.Claude].(claudeCode); !on {
		return sh, errClaudeOff
	}
	if sh.workspace, err = s.Workspaces.Existing(in.Workspace); err != nil {
		return sh, err
	}
	root, err := s.Workspaces.Open(sh.workspace)
	if err != nil {
		return sh, err
	}
	defer root.Close()
	sh.dir = root.Dir()
	sh.chats, err = s.Transcripts.BySession(sh.workspace)
	return sh, err
}

// ClaudeSessions lists the workspace's sessions, the latest first. It starts no process.
func (s *Service) ClaudeSessions(in ClaudePlace) ([]claude.ClaudeSession, error) {
	sh, err := s.shelfOf(in)
	if err != nil {
		return nil, err
	}
	list, err := sh.Sessions(sh.dir)
	for i := range list {
		list[i].Chat = sh.chats[list[i].ID]
	}
	return list, err
}

// ReadClaudeSession shows a session and stores nothing.
func (s *Service) ReadClaudeSession(in ClaudePlace) (ClaudeReading, error) {
	sh, err := s.shelfOf(in)
	if err != nil {
		return ClaudeReading{}, err
	}
	session, past, err := sh.Read(sh.dir, in.Session)
	session.Chat = sh.chats[session.ID]
	reading := ClaudeReading{session, make([]transcript.Item, len(past))}
	for i, p := range past {
		p.Seq = i + 1
		reading.Items[i] = p.Shortened()
	}
	return reading, err
}

// ContinueClaudeSession returns the chat whose turns go on in that session, and makes it if there is none.
func (s *Service) ContinueClaudeSession(in ClaudePlace) (transcript.Chat, error) {
	sh, err := s.shelfOf(in)
	if err != nil {
		return transcript.Chat{}, err
	}
	session, past, err := sh.Read(sh.dir, in.Session)
	if err != nil {
		return transcript.Chat{}, err
	}
	if id := sh.chats[session.ID]; id != "" {
		record, err := s.Transcripts.Get(id)
		return record.Chat, err
	}
	id, err := chatID("claude-" + session.ID)
	if err != nil {
		return transcript.Chat{}, err
	}
	chat := transcript.Chat{ID: id, Title: session.Title, Workspace: sh.workspace, Provider: transcript.Claude, Mode: transcript.Edit}
	return s.Transcripts.Inherit(transcript.Record{Chat: chat, Session: session.ID}, past)
}
