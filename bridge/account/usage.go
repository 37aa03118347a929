package account

import (
	"context"
	"slices"
	"time"

	"codexbridge/bridge/codex"
)

// Usage is how much of the allowance is gone. A window that is not listed is unknown.
type Usage struct {
	Windows []Window  `json:"windows"`
	ReadAt  time.Time `json:"readAt,omitzero"`
}

// Window is the use within one period.
type Window struct {
	Minutes     int       `json:"minutes" jsonschema:"300 for the 5-hour window, 10080 for the weekly one"`
	UsedPercent float64   `json:"usedPercent"`
	ResetsAt    time.Time `json:"resetsAt,omitzero"`
}

// readUsage replaces the windows, since a change of plan can remove one.
func (s *Service) readUsage(ctx context.Context, session *codex.Session) error {
	limits, err := session.ReadLimits(ctx)
	if err == nil {
		s.setUsage(func(Usage) Usage { return Usage{Windows: []Window{}}.with(limits) })
	}
	return err
}

// mergeUsage takes the figures that follow a model's reply, which may be only some.
func (s *Service) mergeUsage(limits codex.Limits) {
	if limits.LimitID == "" || limits.LimitID == "codex" { // some models have an allowance of their own
		s.setUsage(func(u Usage) Usage { return u.with(limits) })
	}
}

func (s *Service) setUsage(next func(Usage) Usage) {
	s.change(func() {
		if s.known.Identity != "" { // not State, which is Unknown for a moment at the end of a login
			s.known.Usage = next(s.known.Usage)
		}
	})
}

func (u Usage) with(limits codex.Limits) Usage {
	for _, reported := range []*codex.Window{limits.Primary, limits.Secondary} {
		if reported == nil || reported.WindowDurationMins == 0 {
			continue
		}
		window := Window{Minutes: reported.WindowDurationMins, UsedPercent: reported.UsedPercent}
		if reported.ResetsAt > 0 {
			window.ResetsAt = time.Unix(reported.ResetsAt, 0).UTC()
		}
		windows := slices.DeleteFunc(slices.Clone(u.Windows), func(w Window) bool { return w.Minutes == window.Minutes })
		windows = append(windows, window)
		slices.SortFunc(windows, func(a, b Window) int { return a.Minutes - b.Minutes })
		u = Usage{windows, time.Now().UTC()}
	}
	return u
}
