package codex

import (
	"fmt"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
)

// Health says whether turns can start, and if not, why.
type Health struct {
	Ready    bool            `json:"ready" jsonschema:"the sandbox passed its checks when Codex last started; in attach mode, the server is connected"`
	Reason   Reason          `json:"reason"`
	Message  string          `json:"message"`
	Codex    Activity        `json:"codex"`
	AppArmor Confinement     `json:"apparmor"`
	Checks   []sandbox.Check `json:"checks"`
}

// Reason is why the bridge is not ready, or empty.
type Reason string

const (
	Starting           Reason = "starting"
	SandboxUnavailable Reason = "sandbox_unavailable"
	CodexUnavailable   Reason = "codex_unavailable"
)

// Values lists the reasons.
func (Reason) Values() []Reason { return []Reason{"", Starting, SandboxUnavailable, CodexUnavailable} }

// Activity is the state of the app-server process.
type Activity string

const (
	Asleep  Activity = "asleep"
	Waking  Activity = "starting"
	Running Activity = "running"
)

// Values lists the activities.
func (Activity) Values() []Activity { return []Activity{Asleep, Waking, Running} }

// Confinement says whether AppArmor stands behind the namespaces.
type Confinement string

const (
	Enforcing Confinement = "enforcing"
	Absent    Confinement = "absent"
)

// Values lists the confinements.
func (Confinement) Values() []Confinement { return []Confinement{Enforcing, Absent} }

func unstartable(cause error) Health {
	return Health{
		Reason: CodexUnavailable, Message: fmt.Sprintf("Codex could not start: %v. The bridge keeps trying; if this lasts, reinstall it.", cause),
		Codex: Asleep, AppArmor: Absent, Checks: []sandbox.Check{},
	}
}

func judge(box *sandbox.Sandbox, checks []sandbox.Check) Health {
	health := Health{Ready: true, Codex: Running, AppArmor: Absent, Checks: checks}
	if box.NeedAppArmor && checks[0].OK {
		health.AppArmor = Enforcing
	}
	if last := checks[len(checks)-1]; !last.OK {
		health.Ready, health.Reason, health.Codex = false, SandboxUnavailable, Asleep
		health.Message = fmt.Sprintf("The sandbox failed its %q check, so Codex stays off: %s", last.Name, last.Detail)
	}
	return health
}

func (h Health) refusal() error {
	if h.Ready || h.Reason == Starting {
		return nil
	}
	return problem.New(problem.Unavailable, string(h.Reason), "%s", h.Message)
}
