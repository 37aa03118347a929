// Package access decides which browsers may enter.
//
// A browser pairs once, with a one-time code, and then holds a random token of
// which only the hash is stored. The token counts only at the host and from the
// origin where it was paired, which defeats DNS rebinding and requests from
// other sites without trusting any proxy to keep Host and Origin alike.
//
// Under Home Assistant, [Ingress] pairs administrators without a code, and the
// sessions are visits, which end when the panel closes.
package access

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/store"
)

const (
	// CodeLife is how long an unused pairing code is good for.
	CodeLife = 24 * time.Hour
	// briefCode is the life of one that a paired browser shows on its screen.
	briefCode = 10 * time.Minute
	maxCodes  = 100
	// SessionLife is the longest that browsers keep a cookie.
	SessionLife = 400 * 24 * time.Hour
	// maxSessions bounds the paired browsers; a further one displaces the oldest.
	maxSessions = 200
)

var (
	errUnpaired  = problem.New(problem.Unpaired, "unpaired", "This browser is not paired.")
	errElsewhere = problem.New(problem.Unpaired, "unpaired", "This browser was paired at another address.")
	errNoSession = problem.New(problem.NotFound, "not_found", "No paired browser has that id.")
	errBadCode   = problem.New(problem.Forbidden, "bad_code", "That pairing code is wrong, used or expired.")
)

// Caller is where a request says it comes from.
type Caller struct {
	Host   string `json:"host"`
	Origin string `json:"origin"` // empty on a browser's own reads, and from programs
	// Claim is the user whom Home Assistant's ingress names. That is no proof,
	// so it can only count against a caller.
	Claim string `json:"-"`
}

// Session is a paired browser.
type Session struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	Caller
	User     string    `json:"user,omitempty" jsonschema:"the Home Assistant administrator who proved the role; absent after a code"`
	PairedAt time.Time `json:"pairedAt"`
}

const bucket = store.Bucket[Session]("sessions") // by the hash of the token

type live struct {
	Session
	ctx    context.Context
	revoke context.CancelCauseFunc
	visit  *visit // nil if the session is stored
}

type code struct {
	expiry time.Time
	issuer string // the session that asked for it, and with which it ends
}

// Gate holds the sessions and the unused codes. Codes end with the process.
type Gate struct {
	db *store.DB

	mu       sync.Mutex
	sessions map[string]live // by the hash of the token
	codes    map[string]code // by the hash of each
	attempts attempts
}

// Open loads the sessions.
func Open(db *store.DB) (*Gate, error) {
	g := &Gate{db: db, sessions: map[string]live{}, codes: map[string]code{}, attempts: attempts{}}
	return g, db.View(func(tx store.Tx) error {
		return bucket.Each(tx, "", "", func(key string, session Session) error {
			g.admit(key, session, nil)
			return nil
		})
	})
}

func (g *Gate) admit(key string, session Session, v *visit) {
	ctx, revoke := context.WithCancelCause(context.Background())
	g.sessions[key] = live{session, ctx, revoke, v}
}

// NewCode returns a code that pairs one browser. At 130 bits it cannot be guessed.
// The issuer is the id of the session that asks for it, or empty.
func (g *Gate) NewCode(issuer string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if issuer != "" {
		return g.newCode(code{time.Now().Add(briefCode), issuer})
	}
	return g.newCode(code{expiry: time.Now().Add(CodeLife)})
}

func (g *Gate) newCode(c code) string {
	secret := rand.Text()
	maps.DeleteFunc(g.codes, func(_ string, old code) bool { return time.Now().After(old.expiry) })
	if len(g.codes) >= maxCodes {
		delete(g.codes, slices.MinFunc(slices.Collect(maps.Keys(g.codes)), func(a, b string) int { return g.codes[a].expiry.Compare(g.codes[b].expiry) }))
	}
	g.codes[hash(secret)] = c
	return secret
}

// Pair spends the code and returns the new session's token. A peer that keeps sending wrong codes is not heard.
func (g *Gate) Pair(code string, caller Caller, peer netip.Addr, userAgent string) (token string, err error) {
	g.mu.Lock()
	allowance := g.attempts.of(peer)
	g.mu.Unlock()
	if allowance.Tokens() < 1 {
		return "", errTooMany
	}
	err = g.spend(code, func(time.Time) error {
		token, err = g.create(Session{Caller: caller, Name: deviceName(userAgent)}, nil)
		return err
	})
	if err == errBadCode {
		allowance.Reserve()
	}
	return token, err
}

// spend calls use, under the lock, if the code is good. A failure leaves the code unspent.
func (g *Gate) spend(code string, use func(expiry time.Time) error) error {
	key := hash(strings.ToUpper(strings.TrimSpace(code)))
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Now().After(g.codes[key].expiry) {
		return errBadCode
	}
	err := use(g.codes[key].expiry)
	if err == nil {
		delete(g.codes, key)
	}
	return err
}

func (g *Gate) create(session Session, v *visit) (token string, err error) {
	if list := g.list(); len(list) >= maxSessions {
		if err := g.remove(list[0].ID); err != nil {
			return "", err
		}
	}
	token, session.ID, session.PairedAt = rand.Text(), uuid.NewString(), time.Now().UTC()
	if v != nil {
		v.idle = time.AfterFunc(Linger, func() { g.Revoke(session.ID) })
	} else if err := g.db.Update(func(tx store.Tx) error { return bucket.Put(tx, hash(token), session) }); err != nil {
		return "", fmt.Errorf("store the pairing: %w", err)
	}
	g.admit(hash(token), session, v)
	return token, nil
}

// Pass lets one request in.
type Pass struct {
	Session
	Valid context.Context // ends when the session does
	Leave func()          // to be called once, when the request is over
}

// Enter admits a request that bears a session's token.
func (g *Gate) Enter(token string, caller Caller) (Pass, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s, found := g.sessions[hash(token)]
	switch {
	case !found || time.Since(s.PairedAt) > SessionLife:
		return Pass{}, errUnpaired
	case caller.Claim != s.Claim:
		g.remove(s.ID) // someone else has logged in to Home Assistant in this browser
		return Pass{}, errUnpaired
	case caller.Host != s.Host || caller.Origin != "" && caller.Origin != s.Origin:
		return Pass{}, errElsewhere
	}
	return Pass{s.Session, s.ctx, g.hold(s.visit)}, nil
}

// List returns the sessions, oldest first.
func (g *Gate) List() []Session {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.list()
}

func (g *Gate) list() []Session {
	list := []Session{}
	for _, s := range g.sessions {
		list = append(list, s.Session)
	}
	slices.SortFunc(list, func(a, b Session) int { return a.PairedAt.Compare(b.PairedAt) })
	return list
}

// Revoke ends a session, and with it the browser's open streams.
func (g *Gate) Revoke(id string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.remove(id)
}

func (g *Gate) remove(id string) error {
	for key, s := range g.sessions {
		if s.ID != id {
			continue
		}
		if s.visit != nil {
			s.visit.idle.Stop()
		} else if err := g.db.Update(func(tx store.Tx) error { return bucket.Delete(tx, key) }); err != nil {
			return fmt.Errorf("revoke the pairing: %w", err)
		}
		delete(g.sessions, key)
		maps.DeleteFunc(g.codes, func(_ string, c code) bool { return c.issuer == id })
		s.revoke(errUnpaired)
		return nil
	}
	return errNoSession
}

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
