package chat

import (
	"cmp"
	"strings"

	"codexbridge/bridge/account"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/workspace"
)

// Workspace is a folder, with what a new chat in it starts with.
type Workspace struct {
	Name   string          `json:"name"`
	Mode   transcript.Mode `json:"mode"`
	Model  string          `json:"model" jsonschema:"empty for the account's default"`
	Effort string          `json:"effort" jsonschema:"empty for the model's default"`

	HomeData bool `json:"homeData,omitempty" jsonschema:"it may hold data from the home, so each chat that has a turn in it counts as having read the home"`

	Encoding string `json:"encoding,omitempty" jsonschema:"of its text files that are not UTF-8 and have no byte order mark"`

	// Only on a desktop.
	NoSearch bool                       `json:"noSearch,omitempty" jsonschema:"its chats never search the web"`
	Path     string                     `json:"path,omitempty" jsonschema:"the folder of a project"`
	Access   *workspace.WorkspaceAccess `json:"access,omitempty"`
}

// WorkspaceOptions are what a person can change about a workspace. A nil one stays as it is.
type WorkspaceOptions struct {
	Name   *string          `json:"name,omitempty"`
	Mode   *transcript.Mode `json:"mode,omitempty"`
	Model  *string          `json:"model,omitempty"`
	Effort *string          `json:"effort,omitempty"`

	HomeData *bool `json:"homeData,omitempty" jsonschema:"false clears the mark, for chats that have not inherited it yet; refused while home-data holds a CSV"`

	Encoding *string `json:"encoding,omitempty" jsonschema:"a label of the WHATWG Encoding Standard, such as Windows-1250; empty for none"`

	// Only on a desktop.
	NoSearch *bool     `json:"noSearch,omitempty"`
	Path     *string   `json:"path,omitempty" jsonschema:"a folder to make a project of; only for a new workspace, whose name is then optional"`
	Network  *bool     `json:"network,omitempty"`
	Git      *bool     `json:"git,omitempty"`
	Read     *[]string `json:"read,omitempty"`
}

func (in WorkspaceOptions) grants() bool { return in.Network != nil || in.Git != nil || in.Read != nil }

func (in WorkspaceOptions) grant(access *workspace.WorkspaceAccess) {
	set(&access.Network, in.Network)
	set(&access.Git, in.Git)
	set(&access.Read, in.Read)
}

// NewDefaults checks a value for Service.Defaults.
func NewDefaults(mode, model, effort string, search bool) (Workspace, error) {
	w := Workspace{Mode: transcript.Mode(strings.ToLower(strings.TrimSpace(mode))), Model: model, Effort: strings.ToLower(effort), NoSearch: !search}
	err := Options{Mode: &w.Mode, Model: &w.Model, Effort: &w.Effort}.check(account.Account{})
	return w, err
}

// WorkspaceDetails adds what takes time to count.
type WorkspaceDetails struct {
	Workspace
	workspace.WorkspaceSize
	Chats int `json:"chats" jsonschema:"archived ones included"`
}

const workspaces = store.Bucket[Workspace]("workspaces") // by name, once they have defaults

func (s *Service) workspace(name string) (w Workspace, err error) {
	err = s.DB.View(func(tx store.Tx) error {
		w, err = s.defaultsOf(tx, name)
		return err
	})
	if err != nil {
		return w, err
	}
	if w.Encoding, err = s.Workspaces.GetEncoding(name); err != nil {
		return w, err
	}
	if w.HomeData, err = s.hasWorkspaceMark(name); err != nil {
		return w, err
	}
	extension, err := s.Workspaces.Extension(name)
	w.Name, w.Mode, w.Path = name, cmp.Or(w.Mode, transcript.Edit), extension.Path
	if access := extension.Access; access.Network || access.Git || len(access.Read) > 0 {
		w.Access = &access
	}
	return w, err
}

func (s *Service) defaultsOf(tx store.Tx, name string) (Workspace, error) {
	w, found, err := workspaces.Get(tx, name)
	if !found {
		w = s.Defaults
	}
	return w, err
}

// ListWorkspaces returns the default workspace, then the others by name.
func (s *Service) ListWorkspaces() ([]Workspace, error) {
	folders, err := s.Workspaces.List()
	list := make([]Workspace, len(folders))
	for i := 0; i < len(list) && err == nil; i++ {
		list[i], err = s.workspace(folders[i].Name)
	}
	return list, err
}

// DescribeWorkspace counts a workspace's files and chats.
func (s *Service) DescribeWorkspace(name string) (details WorkspaceDetails, err error) {
	var failed [3]error
	details.Workspace, failed[0] = s.workspace(name)
	details.WorkspaceSize, failed[1] = s.Workspaces.Size(name)
	details.Chats, failed[2] = s.Transcripts.CountIn(name)
	return details, cmp.Or(failed[:]...)
}

// CreateWorkspace makes a workspace under a name that is not taken.
func (s *Service) CreateWorkspace(in WorkspaceOptions) (Workspace, error) {
	if err := s.checkDefaults(in); err != nil {
		return Workspace{}, err
	}
	name, err := *cmp.Or(in.Name, new("")), error(nil)
	if in.Path != nil {
		name, err = s.Workspaces.Link(name, *in.Path)
	} else {
		name, err = s.Workspaces.Create(name)
	}
	if err != nil {
		return Workspace{}, err
	}
	if in.grants() {
		if err := s.Workspaces.Allow(name, in.grant); err != nil {
			return Workspace{}, cmp.Or(s.Workspaces.Delete(name), err)
		}
	}
	// A folder of this name may have been removed by other means, and its defaults left.
	if err := s.DB.Update(func(tx store.Tx) error { return workspaces.Delete(tx, name) }); err != nil {
		return Workspace{}, err
	}
	return s.setDefaults(name, in)
}

// ChangeWorkspace renames a workspace and sets its defaults. Its chats keep their own settings.
func (s *Service) ChangeWorkspace(name string, in WorkspaceOptions) (_ Workspace, err error) {
	if err = s.checkDefaults(in); err == nil && in.Path != nil {
		err = problem.New(problem.Invalid, "bad_folder", "A workspace keeps its folder. Add the other one as a new workspace.")
	}
	if err == nil && in.grants() {
		err = s.Workspaces.Allow(name, in.grant)
	}
	if err == nil && (in.grants() || in.NoSearch != nil) {
		defer s.outdate(func(t *turn) bool { return t.chat.Workspace == name })
	}
	if err == nil && in.Name != nil {
		name, err = s.Workspaces.Rename(name, *in.Name)
	}
	if err != nil {
		return Workspace{}, err
	}
	return s.setDefaults(name, in)
}

func (s *Service) checkDefaults(in WorkspaceOptions) error {
	if s.Workspaces.Desktop == nil && (in.Path != nil || in.NoSearch != nil || in.grants()) {
		return workspace.ErrNoDesktop
	}
	if in.Encoding != nil {
		if _, err := workspace.NormalizeEncoding(*in.Encoding); err != nil {
			return err
		}
	}
	return Options{Mode: in.Mode, Model: in.Model, Effort: in.Effort}.check(s.Account.Get())
}

func (s *Service) setDefaults(name string, in WorkspaceOptions) (Workspace, error) {
	if in.HomeData != nil {
		if err := s.setWorkspaceMark(name, *in.HomeData); err != nil {
			return Workspace{}, err
		}
	}
	if in.Encoding != nil {
		if err := s.Workspaces.SetEncoding(name, *in.Encoding); err != nil {
			return Workspace{}, err
		}
	}
	if in == (WorkspaceOptions{Encoding: in.Encoding, HomeData: in.HomeData}) && in != (WorkspaceOptions{}) {
		return s.workspace(name) // storing the defaults would detach them from the server's
	}
	err := s.DB.Update(func(tx store.Tx) error {
		w, err := s.defaultsOf(tx, name)
		if in.Model != nil && *in.Model != w.Model {
			w.Effort = "" // the new model may not offer it
		}
		set(&w.Mode, in.Mode)
		set(&w.Model, in.Model)
		set(&w.Effort, in.Effort)
		set(&w.NoSearch, in.NoSearch)
		return cmp.Or(err, workspaces.Put(tx, name, w))
	})
	if err != nil {
		return Workspace{}, err
	}
	return s.workspace(name)
}

// Dependent keeps a workspace still while a turn runs there, and has its chats and defaults follow it.
func (s *Service) Dependent() workspace.Dependent {
	return workspace.Dependent{Busy: s.busyIn, Moved: s.relocate}
}

func (s *Service) busyIn(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkIdleLocked(name)
}

// checkIdleLocked returns an error if a turn is running in the named workspace.
func (s *Service) checkIdleLocked(name string) error {
	for id, t := range s.running {
		// A turn whose end is on disk only has its slot to give back.
		if record, _ := s.Transcripts.Get(id); t.chat.Workspace == name && record.State == transcript.Busy {
			return problem.New(problem.Conflict, "busy", "%s is at work in this workspace, in the chat %q. Wait for that turn to end, or stop it.", record.Provider.Name(), record.Title)
		}
	}
	return nil
}

func (s *Service) relocate(from, to string) error {
	if err := s.moveDefaults(from, to); err != nil {
		return err
	}
	switch {
	case workspace.IsTrashKey(to):
		return s.Transcripts.ArchiveTrashedWorkspace(from, to)
	case workspace.IsTrashKey(from):
		return s.Transcripts.RestoreTrashedWorkspace(from, to)
	}
	return s.Transcripts.Relocate(from, to)
}

// moveDefaults deletes them if to is empty.
func (s *Service) moveDefaults(from, to string) error {
	return s.DB.Update(func(tx store.Tx) error {
		w, found, err := workspaces.Get(tx, from)
		if found && to != "" {
			err = cmp.Or(err, workspaces.Put(tx, to, w))
		}
		return cmp.Or(err, workspaces.Delete(tx, from))
	})
}
