package codex

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// Skills say what a workspace's turns are to be offered.
type Skills struct {
	// Edition differs when the workspace's skills do. It is empty if there are none.
	Edition string
	// Allowed returns the real paths of the workspace's SKILL.md files that Codex may use.
	Allowed func() (map[string]bool, error)
	// Roots are further folders of skills, the same for all workspaces.
	Roots []string
}

// offers are what a session has been told of skills.
type offers struct {
	mu         sync.Mutex
	roots      []string
	workspaces map[string]offer
}

type offer struct{ edition, off string }

// OfferSkills has Codex look at the skills again if they have changed, which by
// itself it notices only seconds later. It returns the workspace's Terms.SkillsOff.
func (s *Session) OfferSkills(ctx context.Context, workspace string, skills Skills) (string, error) {
	o := &s.offers
	o.mu.Lock()
	defer o.mu.Unlock()
	if !slices.Equal(o.roots, skills.Roots) {
		o.roots = []string{""} // unknown, should the call fail
		if err := s.call(ctx, "skills/extraRoots/set", table{"extraRoots": append([]string{}, skills.Roots...)}, nil); err != nil {
			return "", err
		}
		o.roots = skills.Roots
	}
	if known := o.workspaces[workspace]; known.edition == skills.Edition {
		return known.off, nil
	}
	var reply struct {
		Data []struct {
			Skills []struct{ Path, Scope string }
		}
	}
	if err := s.host.distrust(workspace); err != nil {
		return "", err
	}
	if err := s.call(ctx, "skills/list", table{"cwds": []string{workspace}, "forceReload": true}, &reply); err != nil {
		return "", err
	}
	allowed, err := skills.Allowed()
	if err != nil {
		return "", err
	}
	var off []string
	for _, listed := range reply.Data {
		for _, skill := range listed.Skills {
			if skill.Scope == "repo" && !allowed[skill.Path] {
				off = append(off, skill.Path)
			}
		}
	}
	slices.Sort(off)
	if o.workspaces == nil {
		o.workspaces = map[string]offer{}
	}
	o.workspaces[workspace] = offer{skills.Edition, strings.Join(off, "\x00")}
	return o.workspaces[workspace].off, nil
}

func skillsConfig(off string) table {
	entries := []table{}
	for path := range strings.FieldsFuncSeq(off, func(r rune) bool { return r == 0 }) {
		entries = append(entries, table{"path": path, "enabled": false})
	}
	return table{"config": entries}
}
