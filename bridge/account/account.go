// Package account follows the ChatGPT sign-in, with its models and usage.
//
// Codex holds the credentials. What it last said about them is stored, so that
// showing the account never wakes it, and is read afresh whenever it starts.
package account

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

// State is where the sign-in stands.
type State string

const (
	Unknown   State = "unknown"
	SignedOut State = "signedOut"
	SigningIn State = "signingIn"
	SignedIn  State = "signedIn"
	Expired   State = "expired"
)

// Values lists the states.
func (State) Values() []State { return []State{Unknown, SignedOut, SigningIn, SignedIn, Expired} }

// Account is what people see of the sign-in.
type Account struct {
	State    State            `json:"state"`
	Email    string           `json:"email,omitempty"`
	Plan     string           `json:"plan,omitempty"`
	Login    *Login           `json:"login,omitempty"`
	Problem  *problem.Problem `json:"problem,omitempty" jsonschema:"why the last sign-in failed"`
	Models   []Model          `json:"models"`
	Daybreak bool             `json:"daybreak" jsonschema:"some model lists a Daybreak program"`
	Usage    Usage            `json:"usage"`
}

// ErrSignedOut refuses a turn, or ends one, for want of a sign-in.
var ErrSignedOut = problem.New(problem.Conflict, "signed_out", "Not signed in to ChatGPT. Sign in, then send the message again.")

// known is the stored part. Its State is never SigningIn, and its slices are
// replaced, never changed.
type known struct {
	State    State   `json:"state"`
	Identity string  `json:"identity"`
	Email    string  `json:"email"`
	Plan     string  `json:"plan"`
	Models   []Model `json:"models"`
	Usage    Usage   `json:"usage"`
}

func nobody(state State) known {
	return known{State: state, Models: []Model{}, Usage: Usage{Windows: []Window{}}}
}

const bucket = store.Bucket[known]("account")

// Service keeps the account. It is the codex.Host's Observer.
type Service struct {
	db    *store.DB
	host  *codex.Host
	poked feed.Signal

	talking sync.Mutex // one exchange with Codex at a time, so that answers apply in order

	mu       sync.Mutex
	hub      feed.Hub
	known    known
	login    *attempt
	problem  *problem.Problem
	outcomes chan<- *codex.Event // where the latest attempt listens
	session  *codex.Session      // the latest
	checked  *codex.Session      // the one whose word on the account is current, if any
	tenure   context.Context
	depose   context.CancelCauseFunc
}

// Open loads what is known of the account.
func Open(db *store.DB, host *codex.Host) (*Service, error) {
	s := &Service{db: db, host: host, poked: feed.NewSignal(), known: nobody(Unknown)}
	s.tenure, s.depose = context.WithCancelCause(context.Background())
	return s, db.View(func(tx store.Tx) error {
		stored, found, err := bucket.Get(tx, "current")
		if found {
			s.known = stored
		}
		return err
	})
}

// Run follows Codex and stores each change, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	saved := s.snapshot()
	type reading struct {
		through *codex.Session
		during  context.Context // a tenure
	}
	var measured reading // the last of the usage
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-s.poked:
		}
		s.mu.Lock()
		session := s.session
		s.mu.Unlock()
		if session != nil && !session.Ended() && ctx.Err() == nil {
			err := s.check(ctx, session)
			s.mu.Lock()
			signedIn, due := s.known.State == SignedIn, reading{session, s.tenure}
			s.mu.Unlock()
			if err == nil && signedIn && measured != due {
				measured, err = due, s.readUsage(ctx, session)
			}
			if err != nil && ctx.Err() == nil {
				slog.Warn("could not read the account", "cause", err)
			}
		}
		now := s.snapshot()
		if saved.Usage.ReadAt = now.Usage.ReadAt; reflect.DeepEqual(now, saved) {
			continue // a new reading time alone is not worth a write
		}
		if err := s.db.Update(func(tx store.Tx) error { return bucket.Put(tx, "current", now) }); err != nil {
			slog.Error("could not store the account", "cause", err)
		}
		saved = now
	}
}

// Started implements codex.Observer.
func (s *Service) Started(session *codex.Session) {
	s.change(func() { s.session = session })
}

// Notified implements codex.Observer.
func (s *Service) Notified(_ *codex.Session, e *codex.Event) {
	switch e.Method {
	case codex.AccountUpdated, codex.ModelListChanged:
		s.change(func() { s.checked = nil })
	case codex.LoginCompleted:
		s.loginCompleted(e)
	case codex.LimitsUpdated:
		if e.RateLimits != nil {
			s.mergeUsage(*e.RateLimits)
		}
	}
}

// check asks the session who is signed in, unless it has said so already.
func (s *Service) check(ctx context.Context, session *codex.Session) error {
	s.talking.Lock()
	defer s.talking.Unlock()
	s.mu.Lock()
	current := s.checked == session
	s.checked = session // first, so that news which arrives meanwhile unsets it
	s.mu.Unlock()
	if current {
		return nil
	}
	who, err := session.ReadIdentity(ctx)
	var models []codex.Model
	if err == nil && who.ID != "" {
		models, err = session.ListModels(ctx)
	}
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.checked = nil
		return err
	}
	s.change(func() {
		if session.Shared() && (s.known.State == Expired || who.ID == "") {
			s.leave(SignedOut) // its other clients sign in and out, so its word is all that counts
		}
		switch {
		case who.ID == "" && s.known.State == SignedIn:
			s.leave(Expired)
		case who.ID == "" && s.known.State == Unknown:
			s.leave(SignedOut)
		case who.ID != "" && s.known.State != Expired: // a refused token can still name its owner
			if s.known.Identity != "" && s.known.Identity != who.ID {
				s.leave(SignedOut)
			}
			s.known = known{SignedIn, who.ID, who.Email, who.Plan, catalogue(models), s.known.Usage}
		}
	})
	return nil
}

// leave forgets the account and ends the turns that run under it.
func (s *Service) leave(state State) {
	s.known = nobody(state)
	s.depose(ErrSignedOut)
	s.tenure, s.depose = context.WithCancelCause(context.Background())
}

// Confirm returns the identity under which the session would run a turn, and
// a context that ends when that sign-in does.
func (s *Service) Confirm(ctx context.Context, session *codex.Session) (identity string, tenure context.Context, err error) {
	if err := s.check(ctx, session); err != nil {
		if refusal, ok := errors.AsType[*codex.Refusal](err); ok {
			err = problem.New(problem.Unavailable, "account_unknown", "ChatGPT could not confirm who is signed in. Check the connection and try again. (%s)", refusal.Message)
		}
		return "", nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known.State != SignedIn {
		return "", nil, ErrSignedOut
	}
	return s.known.Identity, s.tenure, nil
}

// Refusal returns ErrSignedOut when no turn could succeed. It never wakes Codex.
func (s *Service) Refusal() error {
	if state := s.snapshot().State; state == SignedOut || state == Expired {
		return ErrSignedOut
	}
	return nil
}

// Expire records that OpenAI no longer accepts the sign-in of this tenure.
func (s *Service) Expire(tenure context.Context) {
	s.change(func() {
		if tenure == s.tenure {
			s.leave(Expired)
		}
	})
}

// Get returns the account. It never wakes Codex.
func (s *Service) Get() Account {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view()
}

// Watch sends r the account as "account", now and after each change.
func (s *Service) Watch(r *feed.Reader) (leave func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hub.Join("", r, "account", s.view())
}

func (s *Service) view() Account {
	k := s.known
	account := Account{State: k.State, Email: k.Email, Plan: k.Plan, Problem: s.problem, Models: k.Models, Usage: k.Usage}
	account.Daybreak = slices.ContainsFunc(k.Models, Model.hasDaybreak)
	if s.login != nil {
		account.State, account.Login = SigningIn, &s.login.Login
	}
	return account
}

func (s *Service) snapshot() known {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.known
}

// change applies edit, tells the watchers what differs, and has Run look again.
func (s *Service) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.view()
	edit()
	if after := s.view(); !reflect.DeepEqual(before, after) {
		s.hub.Publish("", "account", after)
	}
	s.poked.Raise()
}
