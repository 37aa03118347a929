package access

import "time"

// Linger is how long a visit lasts with no request under way.
const Linger = 10 * time.Second

// A visit is a session that is never stored, and that lasts only while it is in
// use, as it is while a panel holds its socket. Home Assistant tells no add-on
// of a logout, but a logout closes the panel, so the cookie that it leaves in
// the browser is soon worth nothing. Its fields are guarded by Gate.mu.
type visit struct {
	expiry   time.Time
	requests int
	idle     *time.Timer // ends the visit; stopped while there are requests
}

// hold keeps a visit alive until release is called. The caller holds the lock.
func (g *Gate) hold(v *visit) (release func()) {
	if v == nil {
		return func() {}
	}
	v.requests++
	v.idle.Stop()
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if v.requests--; v.requests == 0 {
			v.idle.Reset(Linger)
		}
	}
}

// visitAs begins the visit of a proven administrator.
func (g *Gate) visitAs(admin string, caller Caller) (token string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.create(Session{Caller: caller, User: admin}, &visit{expiry: time.Now().Add(CodeLife)})
}

// visitWith spends a code on a visit, and returns one for the next visit that expires when this one would have.
func (g *Gate) visitWith(secret string, caller Caller) (token, next string, err error) {
	err = g.spend(secret, func(expiry time.Time) error {
		if token, err = g.create(Session{Caller: caller}, &visit{expiry: expiry}); err == nil {
			next = g.newCode(code{expiry: expiry})
		}
		return err
	})
	return token, next, err
}

// visitor is what a review needs to know of a visit.
type visitor struct {
	Session
	expiry time.Time
}

func (g *Gate) visitors() (all []visitor) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, s := range g.sessions {
		if s.visit != nil {
			all = append(all, visitor{s.Session, s.visit.expiry})
		}
	}
	return all
}

// unspent reports whether a code could still be used.
func (g *Gate) unspent(codeHash string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Now().Before(g.codes[codeHash].expiry)
}
