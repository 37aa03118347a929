package access

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"codexbridge/bridge/hass"
)

const (
	// ProofEvent is the type of the event by which a panel shows who its user is.
	ProofEvent = "codex_bridge_pairing"
	// nonceLife is how long a browser has to follow its event with the secret.
	nonceLife = 30 * time.Second
	// nonceWait is how long a secret waits for an event that it has overtaken.
	nonceWait = 5 * time.Second
	maxNonces = 256
)

// Challenge is what a browser needs to prove who its user is. It fires the
// event with {"nonce": Nonce} over its own connection to Home Assistant, which
// adds the user, and then hands in Secret. The nonce is the hash of the secret,
// so seeing or replaying the event gains nothing, and asking for challenges
// costs the bridge no memory.
type Challenge struct {
	Event  string `json:"event"`
	Nonce  string `json:"nonce"`
	Secret string `json:"secret"`
}

func newChallenge() Challenge {
	secret := rand.Text()
	return Challenge{ProofEvent, hash(secret), secret}
}

type heardNonce struct {
	nonce string
	user  string // empty once it is spent
	at    time.Time
}

// nonces remembers who fired each recent nonce.
type nonces struct {
	mu      sync.Mutex
	heard   []heardNonce  // oldest first; a further one displaces the oldest
	arrival chan struct{} // closed at the next one; nil while no one waits
}

// hear takes only a nonce's first event. It passes over those from a phone's
// webhook, whose address acts for the phone's user but is not a login.
func (n *nonces) hear(event hass.Event) {
	var data struct{ Nonce string }
	if json.Unmarshal(event.Data, &data) != nil || len(data.Nonce) != len(hash("")) || event.Origin != hass.Local {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.find(data.Nonce) != nil {
		return
	}
	n.heard = append(n.heard[max(0, len(n.heard)+1-maxNonces):], heardNonce{data.Nonce, event.Context.UserID, time.Now()})
	if n.arrival != nil {
		close(n.arrival)
		n.arrival = nil
	}
}

func (n *nonces) find(nonce string) *heardNonce {
	if i := slices.IndexFunc(n.heard, func(h heardNonce) bool { return h.nonce == nonce }); i >= 0 {
		return &n.heard[i]
	}
	return nil
}

// spend returns, once, the user who fired the secret's nonce. It is empty if no one did.
func (n *nonces) spend(ctx context.Context, secret string) (user string) {
	ctx, cancel := context.WithTimeout(ctx, nonceWait)
	defer cancel()
	for {
		user, arrival := n.take(hash(secret))
		if arrival == nil {
			return user
		}
		select {
		case <-ctx.Done():
			return ""
		case <-arrival:
		}
	}
}

// take returns a channel to wait on if the nonce has yet to be heard.
func (n *nonces) take(nonce string) (user string, arrival <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if h := n.find(nonce); h != nil {
		if time.Since(h.at) <= nonceLife {
			user, h.user = h.user, ""
		}
		return user, nil
	}
	if n.arrival == nil {
		n.arrival = make(chan struct{})
	}
	return "", n.arrival
}
