package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/task"
)

func (s *Server) taskRoutes() []route {
	return []route{
		get("GET /api/tasks", "List the tasks, with the time zone", func(*echo.Context) (task.TaskList, error) {
			return s.Tasks.List(), nil
		}),
		call("POST /api/tasks", "Make a task", func(c *echo.Context, in task.NewTask) (task.TaskDetail, error) {
			return s.Tasks.Create(c.Request().Context(), in)
		}),
		call("POST /api/tasks/preview?task", "Give a rule's next times, for a new task or the one that is being edited", func(c *echo.Context, in task.Repeat) (task.TaskPreview, error) {
			return s.Tasks.Preview(c.QueryParam("task"), in)
		}),
		get("GET /api/tasks/entities", "List the entities that a trigger or a snapshot can name", func(c *echo.Context) ([]task.TaskEntity, error) {
			return s.Tasks.Entities(c.Request().Context())
		}),
		get("GET /api/tasks/:id", "Read a task, with its instructions", func(c *echo.Context) (task.TaskDetail, error) {
			return s.Tasks.Get(c.Param("id"))
		}),
		call("PUT /api/tasks/:id", "Replace a task's settings; with the same rule, its timing stays", func(c *echo.Context, in task.TaskUpdate) (task.TaskDetail, error) {
			return s.Tasks.Replace(c.Request().Context(), c.Param("id"), in)
		}),
		act("DELETE /api/tasks/:id", "Stop a task's run and delete the task; its chats stay", func(c *echo.Context) error {
			return s.Tasks.Delete(c.Param("id"))
		}),
		act("POST /api/tasks/:id/pause", "Stop a task from starting by itself", func(c *echo.Context) error {
			return s.Tasks.Pause(c.Param("id"))
		}),
		act("POST /api/tasks/:id/resume", "Let a paused task start again, from now on", func(c *echo.Context) error {
			return s.Tasks.Resume(c.Param("id"))
		}),
		get("GET /api/tasks/:id/runs", "Read a task's history, newest first", func(c *echo.Context) ([]task.TaskRun, error) {
			return s.Tasks.History(c.Param("id"))
		}),
		call("POST /api/tasks/:id/runs", "Run a task now", func(c *echo.Context, in task.TaskStart) (task.TaskRun, error) {
			return s.Tasks.Start(c.Param("id"), in)
		}),
		act("POST /api/tasks/:id/stop", "Cancel a task's run", func(c *echo.Context) error {
			return s.Tasks.Stop(c.Param("id"))
		}),
		get("GET /api/tasks/:id/automation", "Give an automation that starts the task and waits for its result", func(c *echo.Context) (task.TaskAutomation, error) {
			return s.Tasks.Automation(c.Request().Context(), c.Param("id"))
		}),
	}
}
