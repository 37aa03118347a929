package api

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"syscall"

	"github.com/labstack/echo/v5"

	"codexbridge/bridge/problem"
)

var statuses = map[problem.Kind]int{
	problem.Invalid:     http.StatusBadRequest,
	problem.Unpaired:    http.StatusUnauthorized,
	problem.Forbidden:   http.StatusForbidden,
	problem.NotFound:    http.StatusNotFound,
	problem.Conflict:    http.StatusConflict,
	problem.TooLarge:    http.StatusRequestEntityTooLarge,
	problem.TooMany:     http.StatusTooManyRequests,
	problem.Unavailable: http.StatusServiceUnavailable,
}

// reportError is the one edge at which errors leave the program.
func reportError(c *echo.Context, err error) {
	if c.Request().Context().Err() != nil {
		return // the caller has gone
	}
	status, p := explain(err)
	if replyOf(c).Committed {
		panic(http.ErrAbortHandler) // so that half a download does not pass for a whole one
	}
	header := c.Response().Header()
	header.Del("Content-Disposition")
	header.Del("Content-Type")
	header.Set("Cache-Control", "no-store")
	c.JSON(status, p)
}

// explain returns what a caller may know of err, and logs it if it is a fault.
func explain(err error) (status int, _ *problem.Problem) {
	if p, ok := errors.AsType[*problem.Problem](err); ok {
		return statuses[p.Kind], shortened(p)
	}
	if unrouted := echo.StatusCode(err); unrouted != 0 {
		return unrouted, &problem.Problem{Code: "no_route", Message: "The API has no such route, or not for this method."}
	}
	slog.Error("a request failed", "cause", err)
	if errors.Is(err, syscall.ENOSPC) {
		return http.StatusInsufficientStorage, problem.DiskFull
	}
	return http.StatusInternalServerError, &problem.Problem{Code: "internal", Message: "Something went wrong inside Codex Bridge. Its log has the cause."}
}

// shortened drops the middle of a message that quotes a very long input.
func shortened(p *problem.Problem) *problem.Problem {
	const kept = 1000
	if len(p.Message) <= 2*kept {
		return p
	}
	return &problem.Problem{Kind: p.Kind, Code: p.Code, Message: strings.ToValidUTF8(p.Message[:kept]+"…"+p.Message[len(p.Message)-kept:], "")}
}
