package access

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
)

const (
	// Between them, these two keep the last word on a role less than a minute old.
	reviewEvery = 40 * time.Second
	reviewWait  = 10 * time.Second
	// reprintAfter keeps anyone who can reach ingress from flooding the log.
	reprintAfter = 10 * time.Minute
)

var (
	errNotAdmin = problem.New(problem.Forbidden, "not_admin", "Codex is open to administrators of Home Assistant only.")
	errUnproved = problem.New(problem.Forbidden, "unproved", "Home Assistant did not confirm who you are.")
)

// Ingress lets Home Assistant's administrators in. Ingress itself may admit any
// user, so a browser must meet a [Challenge], or else bring a code from the
// add-on's log, which only administrators can read.
type Ingress struct {
	gate    *Gate
	core    *hass.Core
	log     io.Writer
	nonces  nonces
	changed feed.Signal // a user has changed
	entered feed.Signal // a visit has begun

	mu        sync.Mutex
	printed   string // the hash of the last code in the log
	printedAt time.Time
}

// NewIngress returns an Ingress that prints its codes to log.
func NewIngress(gate *Gate, core *hass.Core, log io.Writer) *Ingress {
	in := &Ingress{gate: gate, core: core, log: log, changed: feed.NewSignal(), entered: feed.NewSignal()}
	core.OnEvent(ProofEvent, in.nonces.hear)
	for _, eventType := range []string{"user_updated", "user_removed"} {
		core.OnEvent(eventType, func(hass.Event) { in.changed.Raise() })
	}
	return in
}

// Challenge fails unless the event would be heard.
func (in *Ingress) Challenge(ctx context.Context) (Challenge, error) {
	if _, err := in.administrators(ctx); err != nil {
		return Challenge{}, err
	}
	return newChallenge(), nil
}

// Prove begins a visit if an administrator has fired the secret's nonce.
func (in *Ingress) Prove(ctx context.Context, secret string, caller Caller) (token string, err error) {
	user := in.nonces.spend(ctx, secret)
	if user == "" {
		return "", errUnproved
	}
	if admins, err := in.administrators(ctx); err != nil {
		return "", err
	} else if !admins[user] {
		return "", errNotAdmin
	}
	defer in.entered.Raise()
	return in.gate.visitAs(user, caller)
}

// PrintCode makes sure that a recent, unspent code stands in the log.
func (in *Ingress) PrintCode(ctx context.Context, caller Caller) error {
	if admins, _ := in.administrators(ctx); ruledOut(caller, admins) {
		return errNotAdmin
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if time.Since(in.printedAt) < reprintAfter && in.gate.unspent(in.printed) {
		return nil
	}
	code := in.gate.NewCode("")
	in.printed, in.printedAt = hash(code), time.Now()
	_, err := fmt.Fprintf(in.log, "\nA browser asked for a pairing code. This one works once, within a day. Do not share it.\n\n%s\n\n", code)
	return err
}

// Redeem begins a visit with a code. The browser keeps next for its next visit,
// in storage that Home Assistant clears at logout.
func (in *Ingress) Redeem(ctx context.Context, code string, caller Caller) (token, next string, err error) {
	if admins, _ := in.administrators(ctx); ruledOut(caller, admins) {
		return "", "", errNotAdmin
	}
	defer in.entered.Raise()
	return in.gate.visitWith(code, caller)
}

// ruledOut reports whether even the caller's own claim is not to be an
// administrator. admins is nil if Core cannot be asked, which is what codes are for.
func ruledOut(caller Caller, admins map[string]bool) bool {
	return admins != nil && caller.Claim != "" && !admins[caller.Claim]
}

func (in *Ingress) administrators(ctx context.Context) (map[string]bool, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, reviewWait, hass.ErrDown)
	defer cancel()
	admins, err := in.core.Administrators(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return admins, err
}

// Run ends the visits of people who are administrators no longer, until ctx
// ends. With no visits it sleeps.
func (in *Ingress) Run(ctx context.Context) {
	var due <-chan time.Time
	for {
		if due == nil && len(in.gate.visitors()) > 0 {
			due = time.After(reviewEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-in.entered:
			continue
		case <-in.changed:
		case <-due:
			due = nil
		}
		in.review(ctx)
	}
}

// review also ends a proven visit whose role Core cannot confirm. Its panel
// proves itself again once Core is back.
func (in *Ingress) review(ctx context.Context) {
	visitors := in.gate.visitors()
	if len(visitors) == 0 {
		return
	}
	admins, _ := in.administrators(ctx)
	for _, v := range visitors {
		if v.User != "" && !admins[v.User] || v.User == "" && ruledOut(v.Caller, admins) || time.Now().After(v.expiry) {
			in.gate.Revoke(v.ID)
		}
	}
}
