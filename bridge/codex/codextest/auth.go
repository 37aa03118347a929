package codextest

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// Account is a ChatGPT account.
type Account struct {
	ID    string `json:"id"`
	Email string `json:"email"`
	Plan  string `json:"plan"`
}

// DefaultAccount signs in until SetAccount names another.
var DefaultAccount = Account{ID: "demo", Email: "demo@example.com", Plan: "plus"}

// UserCode is the code of every device login.
const UserCode = "DEMO-12345"

// LoginMode says what becomes of a device login.
type LoginMode string

const (
	LoginAutomatic LoginMode = "automatic" // approved at Codex's first poll
	LoginManual    LoginMode = "manual"    // pending until ApproveLogin; Codex polls each second
	LoginDisabled  LoginMode = "disabled"  // refused, as when ChatGPT's setting is off
)

// Counts tallies Codex's calls to the sign-in service.
type Counts struct {
	Logins      int `json:"logins"`    // completed ones
	Refreshes   int `json:"refreshes"` // refused ones too
	Revocations int `json:"revocations"`
}

// grant is what a token entitles its bearer to.
type grant struct {
	account        Account
	expired        bool // as an access token
	refreshRefused bool // as a refresh token
}

type auth struct {
	account  Account
	mode     LoginMode
	approved bool
	grants   map[string]*grant // by token
	counts   Counts
}

// SetAccount chooses who the next login signs in as. Issued tokens keep their account.
func (c *Cloud) SetAccount(account Account) { c.locked(func() { c.auth.account = account }) }

// SetLogin chooses what becomes of device logins.
func (c *Cloud) SetLogin(mode LoginMode) { c.locked(func() { c.auth.mode = mode }) }

// ApproveLogin approves the device login that is under way.
func (c *Cloud) ApproveLogin() { c.locked(func() { c.auth.approved = true }) }

// ExpireTokens makes every access token issued so far answer 401. Codex then
// refreshes; if that is refused, only a new login helps.
func (c *Cloud) ExpireTokens(refuseRefresh bool) {
	c.locked(func() {
		for _, g := range c.auth.grants {
			g.expired, g.refreshRefused = true, refuseRefresh
		}
	})
}

// Counts returns the tally so far.
func (c *Cloud) Counts() (counts Counts) {
	c.locked(func() { counts = c.auth.counts })
	return counts
}

func (c *Cloud) startLogin(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.auth.mode == LoginDisabled {
		http.NotFound(w, r)
		return
	}
	c.auth.approved = false
	reply(w, http.StatusOK, object{"device_auth_id": rand.Text(), "user_code": UserCode, "interval": "1"})
}

func (c *Cloud) pollLogin(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.auth.mode != LoginAutomatic && !c.auth.approved {
		reply(w, http.StatusForbidden, object{})
		return
	}
	reply(w, http.StatusOK, object{"authorization_code": "code", "code_challenge": "challenge", "code_verifier": "verifier"})
}

// issueTokens completes a login, which sends a form, or a refresh, which sends JSON.
func (c *Cloud) issueTokens(w http.ResponseWriter, r *http.Request) {
	var refresh struct {
		Token string `json:"refresh_token"`
	}
	refreshing := json.NewDecoder(r.Body).Decode(&refresh) == nil

	c.mu.Lock()
	defer c.mu.Unlock()
	account := c.auth.account
	if refreshing {
		c.auth.counts.Refreshes++
		old := c.auth.grants[refresh.Token]
		if old == nil || old.refreshRefused {
			refuse(w, "refresh_token_expired")
			return
		}
		account = old.account
	} else {
		c.auth.counts.Logins++
	}
	reply(w, http.StatusOK, c.grantTo(account))
}

// grantTo returns new tokens. The caller holds the lock.
func (c *Cloud) grantTo(account Account) object {
	access, renewal, g := newJWT(account), "refresh-"+rand.Text(), &grant{account: account}
	c.auth.grants[access], c.auth.grants[renewal] = g, g
	return object{"id_token": newJWT(account), "access_token": access, "refresh_token": renewal}
}

func (c *Cloud) revoke(w http.ResponseWriter, _ *http.Request) {
	c.locked(func() { c.auth.counts.Revocations++ })
	reply(w, http.StatusOK, object{})
}

// bearer returns the account behind a request's token and whether the token is still good.
func (c *Cloud) bearer(r *http.Request) (Account, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.auth.grants[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	if g == nil {
		return Account{}, false
	}
	return g.account, !g.expired
}

// signedIn makes a route that answers with reading(account), given a good token.
func (c *Cloud) signedIn(reading func(Account) object) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if account, ok := c.bearer(r); ok {
			reply(w, http.StatusOK, reading(account))
		} else {
			refuse(w, "token_expired")
		}
	}
}

func refuse(w http.ResponseWriter, code string) {
	reply(w, http.StatusUnauthorized, object{"error": object{"code": code, "message": "The token has expired."}})
}

func checkAccount(account Account) object {
	return object{
		"accounts": []object{{
			"id": account.ID, "name": "Personal", "structure": "personal", "plan_type": account.Plan,
			"workspace_backend_origin": "NO_CONSTRAINT", "account_routing_override": "NO_CONSTRAINT",
		}},
		"account_ordering":   []string{account.ID},
		"default_account_id": account.ID,
	}
}

// newJWT makes a token with the claims that Codex reads. It checks no signature.
func newJWT(account Account) string {
	part := func(v object) string { return base64.RawURLEncoding.EncodeToString(encode(v)) }
	return part(object{"alg": "none", "typ": "JWT"}) + "." + part(object{
		"email": account.Email,
		"exp":   time.Now().AddDate(0, 0, 10).Unix(),
		"https://api.openai.com/auth": object{
			"chatgpt_plan_type": account.Plan, "chatgpt_account_id": account.ID, "chatgpt_user_id": "user-" + account.ID,
		},
	}) + "." + rand.Text()
}
