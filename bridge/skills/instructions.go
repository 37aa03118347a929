package skills

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"codexbridge/bridge/diff"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	// Global stands in a workspace's place for the instructions that hold in all. No workspace has this name.
	Global = "."

	instructionsFile = "AGENTS.md"
	maxEarlier       = 16
)

// Instructions are an AGENTS.md: a workspace's, or the one in Codex's own folder.
type Instructions struct {
	Text    string               `json:"text"`
	Version string               `json:"version"`
	Problem string               `json:"problem,omitempty" jsonschema:"why the file cannot be used"`
	Earlier []InstructionVersion `json:"earlier" jsonschema:"the newest first"`
}

// An InstructionVersion is a text that the instructions have had.
type InstructionVersion struct {
	Version string    `json:"version"`
	At      time.Time `json:"at" jsonschema:"when it was saved here, or first seen"`
	Size    int       `json:"size"`
}

// EarlierInstructions are one earlier version.
type EarlierInstructions struct {
	Text string `json:"text"`
	Diff string `json:"diff" jsonschema:"what restoring it would change"`
}

// A history holds the version that was last seen too, since only a copy outlasts an edit by other means.
type history struct {
	Current InstructionVersion   `json:"current"` // zero while the text is empty
	Earlier []InstructionVersion `json:"earlier"`
}

const (
	histories = store.Bucket[history]("instructions")
	texts     = store.Bucket[string]("instruction-texts") // by workspace/version
)

// Instructions returns those of a workspace, or the Global ones.
func (s *Service) Instructions(workspace string) (Instructions, error) {
	scope, err := s.scope(workspace)
	if err != nil {
		return Instructions{}, err
	}
	return s.instructions(scope)
}

func (s *Service) scope(typed string) (string, error) {
	if typed == Global {
		return Global, nil
	}
	return s.Workspaces.Existing(typed)
}

// instructions has a version even if it could not be kept.
func (s *Service) instructions(scope string) (in Instructions, err error) {
	content, err := s.load(scope)
	text, unreadable := content.decodeInWorkspace(s.Workspaces, scope)
	if in.Problem, err = cause(cmp.Or(err, unreadable)); err != nil {
		return in, err
	}
	if in.Version = text.Version; in.Problem == "" {
		in.Text = text.Text
	}
	h, err := s.keep(scope, in)
	in.Earlier = append([]InstructionVersion{}, h.Earlier...)
	return in, err
}

func (s *Service) load(scope string) (document, error) {
	files := os.DirFS(s.CodexHome)
	if scope != Global {
		root, err := s.Workspaces.Open(scope)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		files = tree{root}
	}
	content, err := read(files, instructionsFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return content, err
}

// keep makes these the current version. It writes only if that is news.
func (s *Service) keep(scope string, in Instructions) (history, error) {
	var now InstructionVersion
	if strings.TrimSpace(in.Text) != "" {
		now = InstructionVersion{in.Version, time.Now().UTC(), len(in.Text)}
	}
	h, err := get(s.DB, histories, scope)
	if err != nil || h.Current.Version == now.Version {
		return h, err
	}
	err = s.change("skills", func(tx store.Tx) error {
		if h, _, err = histories.Get(tx, scope); err != nil {
			return err
		}
		h.Current, h.Earlier = now, slices.DeleteFunc(slices.Insert(h.Earlier, 0, h.Current), func(v InstructionVersion) bool {
			return v.Version == "" || v.Version == now.Version
		})
		if len(h.Earlier) > maxEarlier {
			err, h.Earlier = texts.Delete(tx, scope+"/"+h.Earlier[maxEarlier].Version), h.Earlier[:maxEarlier]
		}
		if err == nil && now.Version != "" {
			err = texts.Put(tx, scope+"/"+now.Version, in.Text)
		}
		return cmp.Or(err, histories.Put(tx, scope, h))
	})
	return h, err
}

// SaveInstructions replaces the text, and keeps the old one.
func (s *Service) SaveInstructions(workspace string, edit Edit) (Instructions, error) {
	scope, err := s.scope(workspace)
	if err != nil {
		return Instructions{}, err
	}
	s.editing.Lock()
	defer s.editing.Unlock()
	old, err := s.load(scope)
	if err != nil {
		return Instructions{}, err
	}
	if edit.Encoding, err = s.Workspaces.ResolveEncoding(scope, old, edit.Encoding); err != nil {
		return Instructions{}, err
	}
	content, err := old.edited(edit)
	if err == nil && !bytes.Equal(content, old) {
		if _, err = s.instructions(scope); err == nil {
			err = s.store(scope, content)
		}
	}
	if err != nil {
		return Instructions{}, err
	}
	return s.instructions(scope)
}

func (s *Service) store(scope string, content document) error {
	if scope == Global {
		return s.storeGlobal(content)
	}
	root, err := s.Workspaces.Open(scope)
	if err != nil {
		return err
	}
	defer root.Close()
	return write(root, instructionsFile, content)
}

// storeGlobal never shows a draft, since Codex reads the file before each request to the model.
func (s *Service) storeGlobal(content document) error {
	draft := filepath.Join(filepath.Dir(s.Copies), instructionsFile)
	err := store.WriteFile(draft, bytes.NewReader(content))
	if err == nil && s.User != 0 {
		err = os.Chown(draft, int(s.User), int(s.User))
	}
	if err == nil {
		err = os.Rename(draft, filepath.Join(s.CodexHome, instructionsFile))
	}
	return cmp.Or(err, store.SyncFolder(s.CodexHome))
}

// Earlier returns a version to look at. Saving its text restores it.
func (s *Service) Earlier(workspace, version string) (EarlierInstructions, error) {
	scope, err := s.scope(workspace)
	if err != nil {
		return EarlierInstructions{}, err
	}
	text, err := get(s.DB, texts, scope+"/"+version)
	if err != nil || text == "" {
		return EarlierInstructions{}, cmp.Or[error](err, problem.New(problem.NotFound, "no_version", "The instructions have no earlier version %q.", version))
	}
	now, err := s.instructions(scope)
	plain := func(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }
	return EarlierInstructions{text, diff.FormatUnified("a/"+instructionsFile, "b/"+instructionsFile, plain(now.Text), plain(text))}, err
}

func moveHistory(tx store.Tx, from, to string) error {
	h, _, err := histories.Get(tx, from)
	for _, v := range append(h.Earlier, h.Current) {
		if err == nil && to != "" {
			err = rekey(tx, texts, from+"/"+v.Version, to+"/"+v.Version)
		}
	}
	return cmp.Or(err, texts.DeleteAll(tx, from+"/", ""), rekey(tx, histories, from, to))
}
