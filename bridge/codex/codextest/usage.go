package codextest

import (
	"fmt"
	"net/http"
	"time"
)

// Window is one period of the account's allowance.
type Window struct {
	Minutes     int       `json:"minutes"`
	UsedPercent int       `json:"usedPercent"`
	ResetsAt    time.Time `json:"resetsAt"`
}

// SetUsage sets the primary and the secondary window. One that is left out is not reported.
func (c *Cloud) SetUsage(windows ...Window) { c.locked(func() { c.usage = windows }) }

// windows names the reported windows as OpenAI does.
func (c *Cloud) windows() map[string]Window {
	c.mu.Lock()
	defer c.mu.Unlock()
	named := map[string]Window{}
	for i, name := range []string{"primary", "secondary"} {
		if i < len(c.usage) {
			named[name] = c.usage[i]
		}
	}
	return named
}

func (c *Cloud) readUsage(account Account) object {
	limit := object{"allowed": true, "limit_reached": false}
	for name, w := range c.windows() {
		limit[name+"_window"] = object{
			"used_percent": w.UsedPercent, "limit_window_seconds": w.Minutes * 60,
			"reset_after_seconds": max(0, int(time.Until(w.ResetsAt).Seconds())), "reset_at": w.ResetsAt.Unix(),
		}
		if w.UsedPercent >= 100 {
			limit["allowed"], limit["limit_reached"] = false, true
		}
	}
	return object{"plan_type": account.Plan, "rate_limit": limit}
}

// reportUsage adds the headers that come with each model response.
func (c *Cloud) reportUsage(header http.Header) {
	for name, w := range c.windows() {
		header.Set("x-codex-"+name+"-used-percent", fmt.Sprint(w.UsedPercent))
		header.Set("x-codex-"+name+"-window-minutes", fmt.Sprint(w.Minutes))
		header.Set("x-codex-"+name+"-reset-at", fmt.Sprint(w.ResetsAt.Unix()))
	}
}
