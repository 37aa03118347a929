package api

import (
	"runtime"
	"time"

	"github.com/labstack/echo/v5"
	"golang.org/x/sys/unix"

	"codexbridge/bridge/account"
	"codexbridge/bridge/browser"
	"codexbridge/bridge/codex"
)

// Diagnostics is what a bug report needs. Each field is chosen for holding no
// prompt, answer, account identifier or secret; nothing is filtered afterwards.
type Diagnostics struct {
	Status
	Time          time.Time             `json:"time"`
	Platform      string                `json:"platform"`
	Kernel        string                `json:"kernel"`
	Go            string                `json:"go"`
	Account       account.State         `json:"account"`
	LoginProblem  string                `json:"loginProblem,omitempty" jsonschema:"the code of the last failed sign-in"`
	Models        int                   `json:"models"`
	ParallelTurns int                   `json:"parallelTurns"`
	OpenRequests  int                   `json:"openRequests"`
	Browser       browser.BrowserStatus `json:"browser"`
}

func (s *Server) getAbout() About {
	about := s.About
	about.CodexVersion = s.Codex.Version()
	return about
}

func (s *Server) status() Status {
	return Status{s.getAbout(), s.Codex.Health(), s.Account.Get().State == account.SignedIn}
}

func (s *Server) diagnostics(c *echo.Context) (Diagnostics, error) {
	var system unix.Utsname
	if err := unix.Uname(&system); err != nil {
		return Diagnostics{}, err
	}
	now := s.Account.Get()
	d := Diagnostics{
		Status: s.status(), Time: time.Now().UTC(),
		Platform: runtime.GOOS + "/" + runtime.GOARCH, Kernel: unix.ByteSliceToString(system.Release[:]), Go: runtime.Version(),
		Account: now.State, Models: len(now.Models), ParallelTurns: s.Chats.Slots, OpenRequests: len(s.Requests.List()),
		Browser: s.Browser.Status(),
	}
	if now.Problem != nil {
		d.LoginProblem = now.Problem.Code
	}
	if d.Reason == codex.CodexUnavailable {
		d.Message = "Codex could not start." // the rest quotes Codex's own log
	}
	saveAs(c, "codex-bridge-diagnostics.json")
	return d, nil
}
