package access

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
	"codexbridge/bridge/store"
)

type house struct {
	*testing.T
	*Ingress
	home    *hasstest.Home
	printed strings.Builder
}

// inHouse runs test in fake time.
func inHouse(t *testing.T, test func(h *house)) {
	synctest.Test(t, func(t *testing.T) {
		h := &house{T: t, home: hasstest.New(t)}
		db, err := store.Open(filepath.Join(t.TempDir(), "bridge.db"))
		h.want(err, nil)
		defer db.Close()
		gate, err := Open(db)
		h.want(err, nil)
		h.Ingress = NewIngress(gate, h.home.Supervisor().Core(), &h.printed)
		go h.core.Run(t.Context())
		go h.Ingress.Run(t.Context())
		synctest.Wait()
		test(h)
	})
}

func as(user string) Caller { return Caller{Host: "home", Origin: "http://home", Claim: user} }

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (h *house) want(got, want error) {
	h.Helper()
	if !errors.Is(got, want) {
		h.Fatalf("got %v, want %v", got, want)
	}
}

// fired returns a challenge whose event user has fired.
func (h *house) fired(user string) Challenge {
	h.Helper()
	c, err := h.Challenge(h.Context())
	h.want(err, nil)
	h.home.Fire(user, c.Event, hass.Args{"nonce": c.Nonce})
	return c
}

func (h *house) prove(secret string) error {
	_, err := h.Prove(h.Context(), secret, as(hasstest.Admin))
	return err
}

// open proves the administrator's role and holds the visit, as a panel's socket does.
func (h *house) open() (token string, socket Pass) {
	h.Helper()
	token, err := h.Prove(h.Context(), h.fired(hasstest.Admin).Secret, as(hasstest.Admin))
	h.want(err, nil)
	socket, err = h.gate.Enter(token, as(hasstest.Admin))
	h.want(err, nil)
	return token, socket
}

func (h *house) request(token string, caller Caller) error {
	pass, err := h.gate.Enter(token, caller)
	if err == nil {
		pass.Leave()
	}
	return err
}

func (h *house) codes() []string {
	return regexp.MustCompile(`(?m)^[A-Z2-7]{26}$`).FindAllString(h.printed.String(), -1)
}

func TestOnlyAnAdministratorsOwnEventProvesTheRole(t *testing.T) {
	inHouse(t, func(h *house) {
		// In every case the user header claims an administrator.
		for user, want := range map[string]error{
			hasstest.Owner: nil, hasstest.Admin: nil,
			hasstest.Guest: errNotAdmin, hasstest.System: errNotAdmin, "stranger": errNotAdmin, "": errUnproved,
		} {
			if err := h.prove(h.fired(user).Secret); !errors.Is(err, want) {
				h.Errorf("an event from %q gave %v, want %v", user, err, want)
			}
		}
		c := newChallenge()
		h.want(h.prove(c.Secret), errUnproved)
		h.home.FireFromPhone(hasstest.Admin, c.Event, hass.Args{"nonce": c.Nonce})
		h.want(h.prove(c.Secret), errUnproved)
	})
}

func TestASessionsUserIsTheProvedOne(t *testing.T) {
	inHouse(t, func(h *house) {
		h.want(h.prove(h.fired(hasstest.Owner).Secret), nil) // claiming to be another
		if user := h.gate.List()[0].User; user != hasstest.Owner {
			h.Errorf("the session is %q's", user)
		}
	})
}

func TestANonceServesOneBrowserOnce(t *testing.T) {
	inHouse(t, func(h *house) {
		c := h.fired(hasstest.Admin)
		h.home.Fire(hasstest.Guest, c.Event, hass.Args{"nonce": c.Nonce})
		h.want(h.prove(c.Nonce), errUnproved)
		h.want(h.prove(c.Secret), nil)
		h.home.Fire(hasstest.Admin, c.Event, hass.Args{"nonce": c.Nonce})
		h.want(h.prove(c.Secret), errUnproved)

		stale := h.fired(hasstest.Admin)
		pass(nonceLife + time.Second)
		h.want(h.prove(stale.Secret), errUnproved)
	})
}

func TestASecretMayOvertakeItsEvent(t *testing.T) {
	inHouse(t, func(h *house) {
		c := newChallenge()
		time.AfterFunc(time.Second, func() { h.fired(hasstest.Guest) })
		time.AfterFunc(2*time.Second, func() { h.home.Fire(hasstest.Admin, c.Event, hass.Args{"nonce": c.Nonce}) })
		h.want(h.prove(c.Secret), nil)
	})
}

func TestNoncesAreBounded(t *testing.T) {
	inHouse(t, func(h *house) {
		for i := range 2 * maxNonces {
			for _, data := range []any{hass.Args{"nonce": hash(fmt.Sprint(i))}, hass.Args{"nonce": i}, nil} {
				h.home.Fire(hasstest.Guest, ProofEvent, data)
			}
		}
		h.open()
		if n := len(h.nonces.heard); n != maxNonces {
			h.Errorf("%d nonces are kept", n)
		}
	})
}

func TestDemotionEndsAnOpenVisit(t *testing.T) {
	inHouse(t, func(h *house) {
		_, socket := h.open()
		h.home.Fire(hasstest.Owner, "user_updated", hass.Args{"user_id": hasstest.Admin})
		pass(time.Hour)
		h.want(socket.Valid.Err(), nil)
		h.home.SetUser(hass.User{ID: hasstest.Admin, Active: true})
		h.home.Fire(hasstest.Owner, "user_updated", hass.Args{"user_id": hasstest.Admin})
		synctest.Wait()
		if socket.Valid.Err() == nil {
			h.Error("the socket is still open")
		}
	})
}

func TestAnUnconfirmedRoleLastsUnderAMinute(t *testing.T) {
	for name, happen := range map[string]func(h *house){
		"demoted without an event": func(h *house) { h.home.SetUser(hass.User{ID: hasstest.Admin, Active: true}) },
		"Core is down":             func(h *house) { h.home.Stop() },
		"Core hangs":               func(h *house) { h.home.Handle("config/auth/list", hasstest.Hang(h.T)) },
	} {
		t.Run(name, func(t *testing.T) {
			inHouse(t, func(h *house) {
				token, socket := h.open()
				happen(h)
				pass(59 * time.Second)
				h.want(h.request(token, as(hasstest.Admin)), errUnpaired)
				if socket.Valid.Err() == nil {
					h.Error("the socket is still open")
				}
			})
		})
	}
}

func TestProofWorksAgainAfterCoreRestarts(t *testing.T) {
	inHouse(t, func(h *house) {
		h.home.Stop()
		pass(time.Minute)
		_, err := h.Challenge(h.Context())
		h.want(err, hass.ErrDown)
		h.home.Start()
		pass(5 * time.Second)
		h.open()
	})
}

func TestAVisitEndsWithItsPanelAndThenNothingIsAsked(t *testing.T) {
	inHouse(t, func(h *house) {
		token, socket := h.open()
		h.want(h.request(token, as(hasstest.Admin)), nil)
		pass(time.Hour)
		socket.Leave()
		pass(Linger / 2) // a reload
		h.want(h.request(token, as(hasstest.Admin)), nil)
		pass(Linger)
		h.want(h.request(token, as(hasstest.Admin)), errUnpaired)

		before := h.home.Requests()
		pass(time.Hour)
		if n := h.home.Requests() - before; n != 0 {
			h.Errorf("Core was asked %d times with no one there", n)
		}
	})
}

func TestAVisitEndsWhenTheBrowsersUserChanges(t *testing.T) {
	inHouse(t, func(h *house) {
		token, _ := h.open()
		h.want(h.request(token, as(hasstest.Guest)), errUnpaired)
		h.want(h.request(token, as(hasstest.Admin)), errUnpaired)
	})
}

func TestCodesCannotFloodTheLog(t *testing.T) {
	inHouse(t, func(h *house) {
		h.want(h.PrintCode(h.Context(), as(hasstest.Guest)), errNotAdmin)
		for range 3600 {
			h.want(h.PrintCode(h.Context(), as(hasstest.Admin)), nil)
			time.Sleep(time.Second)
		}
		if len(h.codes()) != 6 {
			h.Errorf("an hour of asking printed:\n%s", &h.printed)
		}
	})
}

func TestACodeWorksWithoutCoreForADay(t *testing.T) {
	inHouse(t, func(h *house) {
		h.home.Stop()
		caller := as(hasstest.Admin)
		h.want(h.PrintCode(h.Context(), caller), nil)
		_, next, err := h.Redeem(h.Context(), " "+strings.ToLower(h.codes()[0])+"\n", caller)
		h.want(err, nil)
		_, _, err = h.Redeem(h.Context(), h.codes()[0], caller)
		h.want(err, errBadCode)
		h.want(h.PrintCode(h.Context(), caller), nil)
		if len(h.codes()) != 2 {
			h.Errorf("a spent code was not replaced:\n%s", &h.printed)
		}

		h.home.Start()
		pass(CodeLife - time.Hour)
		_, _, err = h.Redeem(h.Context(), next, as(hasstest.Guest))
		h.want(err, errNotAdmin)
		token, next, err := h.Redeem(h.Context(), next, caller)
		h.want(err, nil)
		socket, err := h.gate.Enter(token, caller)
		h.want(err, nil)
		h.home.Stop()
		pass(time.Hour - time.Minute)
		h.want(socket.Valid.Err(), nil)
		pass(2 * time.Minute)
		h.want(h.request(token, caller), errUnpaired)
		_, _, err = h.Redeem(h.Context(), next, caller)
		h.want(err, errBadCode)
	})
}
