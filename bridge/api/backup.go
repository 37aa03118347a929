package api

import (
	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
)

// Hooks are called around a backup by the Supervisor.
type Hooks struct{ Begin, End func() error }

func hook(do func() error) echo.HandlerFunc {
	return func(*echo.Context) error {
		if do == nil {
			return problem.New(problem.Conflict, "not_addon", "Only the add-on takes snapshots. To back up this server, stop it and copy its data folder.")
		}
		return do()
	}
}
