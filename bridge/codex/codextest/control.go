package codextest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// Control returns the routes that the package comment lists. They ask for no
// credentials, so serve them on loopback only.
func (c *Cloud) Control() http.Handler {
	mux := http.NewServeMux()
	type script struct {
		Prompt string
		Steps  []Step
	}
	mux.Handle("POST /script", checked(func(in script) error { return c.setScript(in.Prompt, in.Steps) }))
	mux.Handle("POST /release", command(func(in struct{ Gate string }) { c.Release(in.Gate) }))
	mux.Handle("POST /account", command(c.SetAccount))
	mux.Handle("POST /login", checked(func(in struct{ Mode LoginMode }) error {
		if !slices.Contains([]LoginMode{LoginAutomatic, LoginManual, LoginDisabled}, in.Mode) {
			return fmt.Errorf("unknown login mode %q", in.Mode)
		}
		c.SetLogin(in.Mode)
		return nil
	}))
	mux.Handle("POST /login/approve", command(func(struct{}) { c.ApproveLogin() }))
	mux.Handle("POST /expire", command(func(in struct{ RefuseRefresh bool }) { c.ExpireTokens(in.RefuseRefresh) }))
	mux.Handle("POST /usage", command(func(in struct{ Windows []Window }) { c.SetUsage(in.Windows...) }))
	mux.Handle("POST /models", command(func(in struct{ Models []Model }) { c.SetModels(in.Models...) }))
	mux.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, c.Requests()) })
	mux.HandleFunc("GET /counts", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, c.Counts()) })
	return mux
}

func command[In any](do func(In)) http.HandlerFunc {
	return checked(func(in In) error {
		do(in)
		return nil
	})
}

// checked decodes the body strictly, so that a misspelt field is an error.
func checked[In any](do func(In) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var in In
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&in)
		if err == nil {
			err = do(in)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusNoContent)
	}
}
