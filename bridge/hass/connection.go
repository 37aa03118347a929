package hass

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"syscall"

	"codexbridge/bridge/feed"
)

// ConnectionState is where the connection to Core stands.
type ConnectionState string

const (
	Connecting  ConnectionState = "connecting"
	Connected   ConnectionState = "connected"
	Unreachable ConnectionState = "unreachable"
	Refused     ConnectionState = "refused"
)

// Values lists the states.
func (ConnectionState) Values() []ConnectionState {
	return []ConnectionState{Connecting, Connected, Unreachable, Refused}
}

// HomeConnection is what people see of the connection.
type HomeConnection struct {
	State   ConnectionState `json:"state"`
	Address string          `json:"address,omitempty" jsonschema:"empty in the add-on"`
	Cause   string          `json:"cause,omitempty" jsonschema:"why it is unreachable or refused"`
}

// A refusal is an outage that trying again does not mend.
type refusal string

func (r refusal) Error() string { return string(r) }

const (
	errRefused  refusal = "the access token was refused; it may be incomplete, deleted, or another home's"
	errNotAdmin refusal = "the access token belongs to a user who is not an administrator; create one as an administrator"
)

// Connection says where the connection stands. The end of Run does not change
// it, so that those who stop with it know whether Fetch is worth a last call.
func (c *Core) Connection() HomeConnection {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.connection()
}

func (c *Core) connection() HomeConnection {
	switch _, refused := errors.AsType[refusal](c.outage); {
	case refused:
		return HomeConnection{Refused, c.address, c.outage.Error()}
	case c.outage != nil:
		return HomeConnection{Unreachable, c.address, c.outage.Error()}
	case c.reached:
		return HomeConnection{Connected, c.address, ""}
	}
	return HomeConnection{Connecting, c.address, ""}
}

// Announce has the signal raised at once, since Core may be connected already, and whenever the state of the connection changes.
func (c *Core) Announce(changed feed.Signal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.followers = append(c.followers, changed)
	changed.Raise()
}

func (c *Core) announce() {
	for _, follower := range c.followers {
		follower.Raise()
	}
}

// setOutage logs only a change of state, since Run keeps trying.
func (c *Core) setOutage(cause error) ConnectionState {
	c.mu.Lock()
	defer c.mu.Unlock()
	before := c.connection().State
	c.outage = cause
	now := c.connection().State
	if now != before {
		slog.Warn("no connection to Home Assistant; will keep trying", "cause", cause)
		c.announce()
	}
	return now
}

// explain says what a failed handshake, whose response may be nil, means for the address.
func explain(response *http.Response, err error) error {
	if response == nil {
		if errors.Is(err, syscall.ECONNREFUSED) {
			return errors.New("nothing listens at that port; Home Assistant is stopped, or uses another, such as 8123")
		} else if failed, ok := errors.AsType[*url.Error](err); ok {
			return failed.Err
		}
		return err
	}
	status := response.StatusCode
	if target, err := response.Location(); err == nil && status/100 == 3 {
		return fmt.Errorf("the address redirects to %s://%s, and redirects are not followed; give the address of Home Assistant itself", target.Scheme, target.Host)
	}
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return refusal(fmt.Sprintf("the server answered %d; a proxy wants a login, or Home Assistant has banned this computer in ip_bans.yaml", status))
	case status >= http.StatusInternalServerError:
		return fmt.Errorf("the server answered %d; Home Assistant may be restarting", status)
	}
	return fmt.Errorf("the server answered %d; it is not Home Assistant, or a proxy does not pass WebSockets", status)
}

// requireAdministrator gives one clear refusal in place of many: Core lets no other user hear events or set states.
func requireAdministrator(ctx context.Context, link *link) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var user struct {
		Admin bool `json:"is_admin"`
	}
	answer, err := link.call(ctx, "auth/current_user", nil)
	if err == nil {
		err = json.Unmarshal(answer, &user)
	}
	if err == nil && !user.Admin {
		return errNotAdmin
	}
	return err
}
