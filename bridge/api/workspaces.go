package api

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/chat"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

func (s *Server) workspaceRoutes() []route {
	return slices.Concat([]route{
		get("GET /api/workspaces", "List the workspaces", func(*echo.Context) ([]chat.Workspace, error) {
			return s.Chats.ListWorkspaces()
		}),
		call("POST /api/workspaces", "Make a workspace, or on a desktop add a project's folder as one", func(_ *echo.Context, in chat.WorkspaceOptions) (chat.Workspace, error) {
			defer s.Changes.Note("workspaces")
			return s.Chats.CreateWorkspace(in)
		}),
		get("GET /api/workspaces/:workspace", "Count a workspace's files and chats; in a URL, names and paths are base64url",
			func(c *echo.Context) (chat.WorkspaceDetails, error) {
				name, err := s.workspaceIn(c)
				if err != nil {
					return chat.WorkspaceDetails{}, err
				}
				return s.Chats.DescribeWorkspace(name)
			}),
		call("PATCH /api/workspaces/:workspace", "Rename a workspace, or change what its new chats start with and what its commands can reach",
			func(c *echo.Context, in chat.WorkspaceOptions) (chat.Workspace, error) {
				name, err := s.workspaceIn(c)
				if err != nil {
					return chat.Workspace{}, err
				}
				defer s.Changes.Note("workspaces")
				defer s.Changes.Note("trash")
				return s.Chats.ChangeWorkspace(name, in)
			}),
		act("DELETE /api/workspaces/:workspace?permanent", "Move a workspace to the trash, or with permanent=true delete it for good; its chats are archived, and a project's files stay", func(c *echo.Context) error {
			name, err := s.workspaceIn(c)
			if err != nil {
				return err
			}
			defer s.Changes.Note("workspaces")
			defer s.Changes.Note("trash")
			return trashOrDelete(c, s.Workspaces, name)
		}),
		get("GET /api/unusable-directories", "List the directories that cannot be workspaces, each with the cause", func(*echo.Context) ([]workspace.UnusableDirectory, error) {
			return s.Workspaces.ListUnusableDirectories()
		}),
	}, s.fileRoutes(), s.listTrashRoutes())
}

// workspaceIn returns the existing workspace that a route's :workspace names.
func (s *Server) workspaceIn(c *echo.Context) (string, error) {
	typed, err := getWorkspaceParameter(c)
	if err != nil {
		return "", err
	}
	return s.Workspaces.Existing(typed)
}

// openWorkspace opens the workspace that a route's :workspace names, or that its upload batch is bound to.
func (s *Server) openWorkspace(c *echo.Context) (*workspace.Root, error) {
	typed, err := getWorkspaceParameter(c)
	if err != nil {
		return nil, err
	}
	if batchID := c.QueryParam("batch"); batchID != "" {
		return s.Workspaces.OpenForBatch(typed, batchID)
	}
	name, err := s.Workspaces.Existing(typed)
	if err != nil {
		return nil, err
	}
	return s.Workspaces.Open(name)
}

func getWorkspaceParameter(c *echo.Context) (string, error) {
	typed, err := workspace.FromToken(c.Param("workspace"))
	if err != nil {
		return "", err
	}
	if strings.TrimSpace(typed) == "" { // a script's empty variable must not stand for the default workspace
		return "", problem.New(problem.Invalid, "bad_workspace", "Name a workspace, such as %s.", workspace.Default)
	}
	return typed, nil
}
