package access

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/store"
)

const maxName = 64

// deviceName is what a browser is called until someone names it.
func deviceName(userAgent string) string {
	for _, system := range []string{"iPhone", "iPad", "Android", "Windows", "Mac", "Linux"} {
		if strings.Contains(userAgent, system) {
			return system
		}
	}
	return ""
}

// Rename names a paired browser.
func (g *Gate) Rename(id, name string) error {
	name = prose.OneLine(name)
	if name == "" || utf8.RuneCountInString(name) > maxName {
		return problem.New(problem.Invalid, "bad_name", "A device's name holds 1 to %d characters.", maxName)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for key, s := range g.sessions {
		if s.ID != id || s.visit != nil {
			continue
		}
		s.Name = name
		if err := g.db.Update(func(tx store.Tx) error { return bucket.Put(tx, key, s.Session) }); err != nil {
			return fmt.Errorf("store the name: %w", err)
		}
		g.sessions[key] = s
		return nil
	}
	return errNoSession
}
