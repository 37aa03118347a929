//go:build system

package homeassistant

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"codexbridge/addon/e2e/rig"
)

// TestInChromium runs panel/test/homeassistant, and takes its orders to the home.
func TestInChromium(t *testing.T) {
	orders := http.NewServeMux()
	orders.Handle("/cloud/", http.StripPrefix("/cloud", home.Addon.Cloud.Control()))
	order := func(path string, do func(rig.T, *http.Request) string) {
		orders.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			if err := rig.Run(func(t rig.T) { fmt.Fprint(w, do(t, r)) }); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
		})
	}
	users := map[string]*User{}
	order("/add-admin", func(t rig.T, _ *http.Request) string {
		user := home.AddUser(t, Admins)
		users[user.Name] = user
		return user.Name
	})
	order("/demote/{name}", func(t rig.T, r *http.Request) string {
		home.SetGroup(t, users[r.PathValue("name")], Users)
		return ""
	})
	order("/restart-core", func(t rig.T, _ *http.Request) string {
		home.RestartCore(t)
		return ""
	})
	order("/log", func(rig.T, *http.Request) string { return home.Addon.Log() })
	order("/sessions", func(t rig.T, _ *http.Request) string { return home.Addon.CLI(t, "pair", "list", "--json").Result() })
	control := httptest.NewServer(orders)
	defer control.Close()

	setting, err := json.Marshal(rig.Body{"core": CoreURL, "lan": LANURL, "slug": Slug, "password": Password, "control": control.URL})
	rig.Check(t, err)
	tests := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", "test/homeassistant/sidebar.test.ts")
	tests.Dir, tests.Env = filepath.Join(rig.Checkout(t), "panel"), append(os.Environ(), "HOME_ASSISTANT="+string(setting))
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	rig.Check(t, tests.Run())
}
