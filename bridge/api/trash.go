package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/workspace"
)

// A deleter is an open workspace or the set of workspaces.
type deleter interface {
	Trash(name string) error
	Delete(name string) error
}

// trashOrDelete removes name in the way that the request's permanent parameter selects.
func trashOrDelete(c *echo.Context, target deleter, name string) error {
	switch permanent := c.QueryParam("permanent"); permanent {
	case "", "false":
		return target.Trash(name)
	case "true":
		return target.Delete(name)
	default:
		return problem.New(problem.Invalid, "bad_permanent", "The parameter permanent must be true or false, not %.20q.", permanent)
	}
}

func (s *Server) listTrashRoutes() []route {
	return []route{
		get("GET /api/trash", "List the deleted files and workspaces that can be restored, newest first", func(*echo.Context) ([]workspace.TrashEntry, error) {
			return s.Workspaces.ListTrash()
		}),
		get("POST /api/trash/:id/restore", "Restore a trash entry; a name that is taken gets a number", func(c *echo.Context) (workspace.RestoredLocation, error) {
			defer s.Changes.Note("trash")
			defer s.Changes.Note("workspaces")
			return s.Workspaces.RestoreFromTrash(c.Param("id"))
		}),
		act("DELETE /api/trash/:id", "Delete a trash entry for good", func(c *echo.Context) error {
			defer s.Changes.Note("trash")
			return s.Workspaces.DeleteFromTrash(c.Param("id"))
		}),
		act("POST /api/trash/empty", "Delete all trash entries for good", func(*echo.Context) error {
			defer s.Changes.Note("trash")
			return s.Workspaces.EmptyTrash()
		}),
	}
}
