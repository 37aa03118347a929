package api

import (
	"cmp"
	"strconv"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/undo"
)

func (s *Server) undoRoutes() []route {
	return []route{
		get("GET /api/chats/:id/changes/:seq?limit", "List the files changed by the turn that holds an item; seq 0 means the last turn", s.changedFiles),
		call("POST /api/chats/:id/changes/:seq/diff", "Compare some of those files, before and after", func(c *echo.Context, in undo.DiffQuery) (undo.ChangeDiff, error) {
			workspace, record, err := s.changesOf(c)
			if err != nil {
				return undo.ChangeDiff{}, err
			}
			return s.Undo.Diff(workspace, record, in)
		}),
		call("POST /api/chats/:id/changes/:seq/undo", "Undo or redo those changes, or preview that", func(c *echo.Context, in undo.UndoRequest) (undo.ChangeReport, error) {
			itemSeq, err := seq(c.Param("seq"))
			if err != nil {
				return undo.ChangeReport{}, err
			}
			return s.Chats.ApplyUndo(c.Param("id"), itemSeq, in)
		}),
	}
}

func (s *Server) changesOf(c *echo.Context) (workspace, record string, err error) {
	n, err := seq(c.Param("seq"))
	if err != nil {
		return "", "", err
	}
	return s.Chats.ChangesOf(c.Param("id"), n)
}

func (s *Server) changedFiles(c *echo.Context) (report undo.ChangeReport, err error) {
	limit, err := strconv.ParseUint(cmp.Or(c.QueryParam("limit"), "0"), 10, 31)
	if err != nil {
		return report, problem.New(problem.Invalid, "bad_limit", "The limit is a whole number of files.")
	}
	workspace, record, err := s.changesOf(c)
	if err != nil {
		return report, err
	}
	if report, err = s.Undo.Report(workspace, record); limit > 0 {
		report.Files = report.Files[:min(int(limit), len(report.Files))]
	}
	return report, err
}
