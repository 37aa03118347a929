package hass

import (
	"context"
	"slices"
)

// AdminGroup is the id of the group of administrators.
const AdminGroup = "system-admin"

// User is an account in Home Assistant.
type User struct {
	ID              string   `json:"id"`
	Owner           bool     `json:"is_owner"`
	Active          bool     `json:"is_active"`
	SystemGenerated bool     `json:"system_generated"`
	Groups          []string `json:"group_ids"`
}

// Administrators returns the ids of the people who administer the home now.
// The Supervisor's user, as which every add-on acts, is not a person.
func (c *Core) Administrators(ctx context.Context) (map[string]bool, error) {
	var users []User
	if err := c.Call(ctx, "config/auth/list", nil, &users); err != nil {
		return nil, err
	}
	ids := map[string]bool{}
	for _, u := range users {
		if u.ID != "" && u.Active && !u.SystemGenerated && (u.Owner || slices.Contains(u.Groups, AdminGroup)) {
			ids[u.ID] = true
		}
	}
	return ids, nil
}
