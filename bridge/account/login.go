package account

import (
	"context"
	"errors"
	"strings"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
)

// Login tells a person where to go and what to type.
type Login struct {
	URL  string `json:"url"`
	Code string `json:"code"`
}

// An attempt is a device login under way. It keeps Codex awake; Codex itself
// gives up after 15 minutes.
type attempt struct {
	Login
	id      string
	session *codex.Session
	outcome chan *codex.Event
}

var errDeviceLoginOff = problem.New(problem.Conflict, "device_login_disabled",
	"This account does not allow device login. In ChatGPT, open Settings, then Security, and switch on device code authorization for Codex; in a team workspace an administrator does that. Then try again.")

// Login begins a device login, unless one is under way or has succeeded.
func (s *Service) Login(ctx context.Context) (Account, error) {
	session, release, err := s.host.Acquire(ctx)
	if err != nil {
		return Account{}, err
	}
	s.check(ctx, session) // an account that cannot be confirmed may be replaced
	s.talking.Lock()
	defer s.talking.Unlock()
	if now := s.Get(); now.State == SignedIn || now.State == SigningIn {
		release()
		return now, nil
	}
	// Listen before asking: a login can complete before the call returns.
	a := &attempt{session: session, outcome: make(chan *codex.Event, 4)}
	s.mu.Lock()
	s.outcomes = a.outcome
	s.mu.Unlock()
	login, err := session.StartLogin(context.WithoutCancel(ctx))
	if err != nil {
		release()
		failure := loginFailure(problem.DescribeCause(err))
		if errors.Is(err, codex.ErrDeviceLoginOff) {
			failure = errDeviceLoginOff
		}
		s.change(func() { s.problem = failure })
		return Account{}, failure
	}
	a.id, a.Login = login.LoginID, Login{login.VerificationURL, login.UserCode}
	s.change(func() { s.login, s.problem = a, nil })
	started := s.Get()
	go func() {
		defer release()
		s.conclude(a, a.wait())
	}()
	return started, nil
}

func (s *Service) loginCompleted(e *codex.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.outcomes <- e:
	default:
	}
}

// wait returns why the attempt failed, or nil. It ends with the session at the latest.
func (a *attempt) wait() *problem.Problem {
	for {
		select {
		case <-a.session.Done():
			return loginFailure("Codex stopped")
		case e := <-a.outcome:
			switch {
			case e.LoginID != a.id:
			case e.Success:
				return nil
			case e.Error != nil:
				return loginFailure(e.Error.Message)
			default:
				return loginFailure("no reason was given")
			}
		}
	}
}

// conclude shows the outcome in one step, so that a success never looks signed out in between.
func (s *Service) conclude(a *attempt, failure *problem.Problem) {
	if failure == nil {
		s.talking.Lock()
		s.change(func() { s.known.State, s.checked = Unknown, nil })
		s.talking.Unlock()
		s.check(context.Background(), a.session) // on failure, Run and the next turn ask again
	}
	s.change(func() {
		if s.login == a {
			s.login, s.problem = nil, failure
		}
	})
}

func loginFailure(cause string) *problem.Problem {
	return problem.New(problem.Unavailable, "login_failed", "The sign-in did not finish: %s. Try again.", strings.TrimRight(cause, ". "))
}

// CancelLogin abandons the login under way, if there is one.
func (s *Service) CancelLogin(ctx context.Context) error {
	var a *attempt
	s.change(func() { a, s.login, s.problem = s.login, nil, nil })
	if a == nil {
		return nil
	}
	return a.session.CancelLogin(context.WithoutCancel(ctx), a.id)
}

// Logout ends the running turns, revokes the sign-in and deletes it.
func (s *Service) Logout(ctx context.Context) error {
	session, release, err := s.host.Acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := s.CancelLogin(ctx); err != nil {
		return err
	}
	s.talking.Lock()
	defer s.talking.Unlock()
	if err := session.Logout(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	s.change(func() { s.leave(SignedOut) })
	return nil
}
