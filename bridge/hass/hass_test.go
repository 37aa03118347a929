package hass_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/hass/hasstest"
)

// connected runs test in fake time, with a client that has connected to a home.
func connected(t *testing.T, test func(*testing.T, *hasstest.Home, *hass.Core)) {
	synctest.Test(t, func(t *testing.T) {
		home := hasstest.New(t)
		core := home.Supervisor().Core()
		go core.Run(t.Context())
		synctest.Wait()
		test(t, home, core)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestAnswersFindTheirCallers(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		home.Handle("repeat", func(message json.RawMessage) (any, *hass.Error) {
			var in struct{ Count int }
			json.Unmarshal(message, &in)
			time.Sleep(time.Hour / time.Duration(in.Count)) // so that answers overtake each other
			return strings.Repeat("é", in.Count), nil
		})
		var callers sync.WaitGroup
		for count := 1; count < 1<<21; count *= 4 {
			callers.Go(func() {
				var got string
				if err := core.Call(t.Context(), "repeat", hass.Args{"count": count}, &got); err != nil || len(got) != 2*count {
					t.Errorf("asked for %d letters, got %d bytes and %v", count, len(got), err)
				}
			})
		}
		callers.Wait()
	})
}

func TestACameraThatIsOffIsNotTakenForCoreBeingDown(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		home.Route("GET /camera_proxy/camera.porch", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		if _, err := core.Snapshot(t.Context(), "camera.porch", ""); err == nil || err.Error() != "it is switched off" {
			t.Errorf("a camera that is off gives %v", err)
		}
		home.Stop()
		if _, err := core.Snapshot(t.Context(), "camera.porch", ""); err != hass.ErrDown {
			t.Errorf("a Core that is down gives %v", err)
		}
	})
}

func TestAFailedCallSparesTheConnection(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		err := core.Call(t.Context(), "nonsense", nil, nil)
		if refusal, ok := errors.AsType[*hass.Error](err); !ok || refusal.Code != "unknown_command" {
			t.Errorf("an unknown command gave %v", err)
		}
		home.Handle("slow", func(json.RawMessage) (any, *hass.Error) {
			time.Sleep(time.Minute)
			return "late", nil
		})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := core.Call(ctx, "slow", nil, nil); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an abandoned command gave %v", err)
		}
		pass(time.Minute)
		if _, err := core.Administrators(t.Context()); err != nil || home.Requests() != 4 {
			t.Errorf("got %v after %d requests; want one connection and three commands", err, home.Requests())
		}
	})
}

func TestCallsFailPlainlyWhileCoreIsDown(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		home.Handle("restart", func(json.RawMessage) (any, *hass.Error) {
			home.Stop()
			return nil, nil
		})
		for _, when := range []string{"under way", "afterwards"} {
			if err := core.Call(t.Context(), "restart", nil, nil); !errors.Is(err, hass.ErrDown) {
				t.Errorf("a call %s gave %v", when, err)
			}
		}
	})
}

func TestSubscriptionsOutliveARestart(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		var heard []string
		cancel := core.OnEvent("bell", func(e hass.Event) { heard = append(heard, e.Context.UserID+string(e.Data)) })
		synctest.Wait()
		home.Fire(hasstest.Guest, "bell", 1)
		home.Fire(hasstest.Guest, "other", 2)
		home.Stop()
		pass(time.Hour)
		home.Start()
		pass(5 * time.Second)
		home.Fire("", "bell", 3)
		synctest.Wait()
		cancel()
		synctest.Wait()
		if want := []string{"guest1", "3"}; !slices.Equal(heard, want) || home.Subscriptions() != 0 {
			t.Errorf("heard %q, want %q; %d subscriptions are left", heard, want, home.Subscriptions())
		}
	})
}

func TestAnIdleClientSendsNothing(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		before := home.Requests()
		pass(24 * time.Hour)
		if n := home.Requests() - before; n != 0 {
			t.Errorf("%d requests in an idle day", n)
		}
	})
}

func TestAWrongTokenIsTriedSeldomAndNeverShown(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	synctest.Test(t, func(t *testing.T) {
		home := hasstest.New(t)
		supervisor := home.Supervisor()
		supervisor.Token = "wrong-secret"
		go supervisor.Core().Run(t.Context())
		pass(time.Hour - time.Second)
		if home.Requests() != 12 {
			t.Errorf("%d logins in an hour", home.Requests())
		}
		if err := supervisor.ShowInSidebar(t.Context()); err == nil || err.Error() != "the Supervisor answered 401 Unauthorized" {
			t.Errorf("the Supervisor's refusal reads %v", err)
		}
	})
	if text := logged.String(); strings.Count(text, "token was refused") != 1 || strings.Contains(text, "wrong-secret") {
		t.Errorf("want one report, without the token:\n%s", text)
	}
}

func TestAdministratorsAreActivePeople(t *testing.T) {
	connected(t, func(t *testing.T, home *hasstest.Home, core *hass.Core) {
		home.SetUser(hass.User{ID: "deactivated", Groups: []string{hass.AdminGroup}})
		got, err := core.Administrators(t.Context())
		if diff := cmp.Diff(map[string]bool{hasstest.Owner: true, hasstest.Admin: true}, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}

func TestTheTokenLeavesTheEnvironment(t *testing.T) {
	t.Setenv("SUPERVISOR_TOKEN", "house-key")
	t.Setenv("HASSIO_TOKEN", "house-key")
	if token := hass.TakeSupervisor().Token; token != "house-key" {
		t.Errorf("the token is %q", token)
	}
	if strings.Contains(strings.Join(os.Environ(), " "), "house-key") {
		t.Error("a child would inherit the token")
	}
}
