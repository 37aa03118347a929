package codex

import (
	"context"
	"errors"
)

// ErrDeviceLoginOff means that the account does not allow device login.
var ErrDeviceLoginOff = errors.New("device login is not enabled")

// Identity is who Codex is signed in as.
type Identity struct {
	ID    string // the user and the ChatGPT workspace; empty when signed out
	Email string
	Plan  string
}

// ReadIdentity asks who is signed in. An error means unknown, not signed out.
func (s *Session) ReadIdentity(ctx context.Context) (Identity, error) {
	var reply struct {
		Account          *struct{ Email, PlanType string }
		UserID           string
		WorkspaceRouting struct{ ChatgptAccountID string }

		RequiresOpenaiAuth bool
	}
	err := s.call(ctx, "account/read", table{}, &reply)
	if err == nil && reply.Account == nil && s.Shared() && !reply.RequiresOpenaiAuth {
		return Identity{ID: "another provider"}, nil
	} else if err != nil || reply.Account == nil {
		return Identity{}, err
	}
	return Identity{reply.UserID + "/" + reply.WorkspaceRouting.ChatgptAccountID, reply.Account.Email, reply.Account.PlanType}, nil
}

// Login is a device login under way. A LoginCompleted event ends it.
type Login struct{ LoginID, VerificationURL, UserCode string }

// StartLogin begins a device login.
func (s *Session) StartLogin(ctx context.Context) (login Login, err error) {
	err = s.call(ctx, "account/login/start", table{"type": "chatgptDeviceCode"}, &login)
	if refused(err, "not enabled") {
		err = ErrDeviceLoginOff
	}
	return login, err
}

// CancelLogin abandons a device login.
func (s *Session) CancelLogin(ctx context.Context, id string) error {
	return s.call(ctx, "account/login/cancel", table{"loginId": id}, nil)
}

// Logout revokes the sign-in and deletes its file.
func (s *Session) Logout(ctx context.Context) error { return s.call(ctx, "account/logout", nil, nil) }

// Model is an entry of the catalogue.
type Model struct {
	ID                        string
	DisplayName               string
	Description               string
	IsDefault                 bool
	Hidden                    bool
	ServiceTiers              []struct{ ID, Name, Description string }
	AvailableAccessPrograms   struct{ Cyber []string }
	DefaultReasoningEffort    string
	SupportedReasoningEfforts []struct{ ReasoningEffort, Description string }
}

// ListModels returns the catalogue, hidden models included.
func (s *Session) ListModels(ctx context.Context) ([]Model, error) {
	return all[Model](ctx, s, "model/list", table{"includeHidden": true})
}

// Limits is the use of one allowance. A window is nil where it is not reported.
type Limits struct {
	LimitID            string
	Primary, Secondary *Window
}

// Window is the use within one period. ResetsAt is in Unix seconds.
type Window struct {
	UsedPercent        float64
	WindowDurationMins int
	ResetsAt           int64
}

// ReadLimits asks OpenAI how much of the allowance is used.
func (s *Session) ReadLimits(ctx context.Context) (Limits, error) {
	var reply struct{ RateLimits Limits }
	err := s.call(ctx, "account/rateLimits/read", nil, &reply)
	return reply.RateLimits, err
}
