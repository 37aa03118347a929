package addon

import (
	"errors"
	"strings"
	"testing"

	"codexbridge/bridge/api"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/workspace"
)

func TestTheAddonRefusesProjectsAndAccess(t *testing.T) {
	folders := &workspace.Folders{Dir: t.TempDir()}
	a := &app{site: addonSite(true), Server: &api.Server{Workspaces: folders, Chats: &chat.Service{Workspaces: folders}}}
	if err := a.wireProjects(); err != nil {
		t.Fatal(err)
	}
	for i, in := range []chat.WorkspaceOptions{
		{Path: new(t.TempDir())}, {Network: new(true)}, {Git: new(true)}, {Read: &[]string{"/opt"}}, {NoSearch: new(true)},
	} {
		_, made := a.Chats.CreateWorkspace(in)
		_, changed := a.Chats.ChangeWorkspace(workspace.Default, in)
		if !errors.Is(made, workspace.ErrNoDesktop) || !errors.Is(changed, workspace.ErrNoDesktop) {
			t.Errorf("option %d: a new workspace gave %v, and a change %v", i, made, changed)
		}
	}
}

func TestMacOSServesOnlyAttached(t *testing.T) {
	s := defaults()
	if err := s.supportedOn("darwin"); err == nil || !strings.Contains(err.Error(), "--attach") {
		t.Errorf("with no server to attach to: %v", err)
	}
	s.Attach = "unix://"
	if err := s.supportedOn("darwin"); err != nil {
		t.Error(err)
	}
}
