package addon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"codexbridge/bridge/access"
	"codexbridge/bridge/account"
	"codexbridge/bridge/api"
	"codexbridge/bridge/ask"
	"codexbridge/bridge/attach"
	"codexbridge/bridge/chat"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/direct"
	"codexbridge/bridge/feed"
	"codexbridge/bridge/hass"
	"codexbridge/bridge/history"
	"codexbridge/bridge/notify"
	"codexbridge/bridge/sandbox"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/store"
	"codexbridge/bridge/task"
	"codexbridge/bridge/terminal"
	"codexbridge/bridge/tools"
	"codexbridge/bridge/transcript"
	"codexbridge/bridge/undo"
	"codexbridge/bridge/workspace"
	"codexbridge/panel"
)

// An app is the whole program while it is being joined together.
type app struct {
	*api.Server
	settings *Settings
	public   net.Listener
	site     site
	db       *store.DB
	box      *sandbox.Sandbox
	places   sandbox.Places
	core     *hass.Core // nil without Home Assistant
	door     tools.Door
	jobs     []func(context.Context)
}

// wire builds the parts and joins them. Each step uses only what those above it have made. Nothing runs yet.
func (a *app) wire() error {
	for _, step := range []func() error{
		// Chats, and the Codex that answers in them.
		a.wireChats, a.wireCodex,
		// The ways in, and the connection to the home.
		a.wireReach, a.wireHomeAssistant,
		// Workspaces, and all that works in them.
		a.wireFiles, a.wireProjects, a.wireUndo, a.wireTerminals, a.wireSkills,
		// What else a turn can use.
		a.wireMCP, a.wireBrowser, a.wireHome, a.wireDoor, a.wireClaude,
		// What happens with nobody there.
		a.wireNotices, a.wireTasks, a.wireRest,
		a.recoverWorkspaces,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// background has job run beside the server. It must return soon after its context ends.
func (a *app) background(job func(context.Context)) { a.jobs = append(a.jobs, job) }

func (a *app) wireChats() (err error) {
	settings := a.settings
	options := codex.Options{
		Sandbox: a.box, Places: a.places, SleepAfter: settings.SleepAfter, Version: Version,
		CloudURL: strings.TrimSuffix(settings.CloudURL, "/"),
	}
	if settings.Attach == "" {
		if options.Binary, err = codex.Locate(settings.Codex); err != nil {
			return err
		}
	}
	if settings.CloudCA != "" {
		if options.CloudCA, err = os.ReadFile(settings.CloudCA); err != nil {
			return fmt.Errorf("--cloud-ca: %w", err)
		}
	}
	a.Server = &api.Server{
		About: api.About{
			Version: Version, Demo: settings.CloudURL != "",
			Addon: a.site.supervisor != nil, HomeTools: settings.EnableHomeTools,
		},
		Panel:      panel.Handler(),
		Codex:      codex.NewHost(options),
		Workspaces: &workspace.Folders{Dir: a.places.Workspaces, User: a.box.User},
		Requests:   new(ask.Board),
		Changes:    new(feed.Changes),
	}
	if a.Gate, err = access.Open(a.db); err != nil {
		return err
	}
	if a.Account, err = account.Open(a.db, a.Codex); err != nil {
		return err
	}
	if a.Transcripts, err = transcript.Open(a.db, filepath.Join(a.places.State, "files")); err != nil {
		return err
	}
	a.Chats = &chat.Service{
		DB: a.db, Transcripts: a.Transcripts, Workspaces: a.Workspaces, Codex: a.Codex, Account: a.Account, Requests: a.Requests,
		Tools: &a.door, Slots: settings.MaxParallelTurns,
	}
	return nil
}

// wireCodex has the host run the bridge's own Codex, or attach to another.
func (a *app) wireCodex() error {
	address := a.settings.Attach
	if a.site.supervisor == nil {
		if home, _ := codex.RealPath(a.settings.CodexHome); home == a.places.CodexHome {
			return fmt.Errorf("%s is the bridge's own Codex home; name yours with --codex-home", home)
		}
		a.History = &history.Service{Chats: a.Chats, Home: a.settings.CodexHome}
		a.background(a.History.Run)
	}
	if address == "" {
		a.background(func(ctx context.Context) { a.Codex.Run(ctx, a.Account) })
		return nil
	}
	a.Attached, a.About.Attached = attach.New(a.Chats), address
	a.History.InPlace = a.Attached.Open
	a.background(func(ctx context.Context) { a.Codex.Attach(ctx, address, a.Account, a.Attached) })
	return nil
}

// wireHomeAssistant connects to Core, if there is one, and under the Supervisor puts the server behind ingress.
func (a *app) wireHomeAssistant() error {
	supervisor := a.site.supervisor
	if supervisor == nil {
		return a.wireHomeURL()
	}
	core := supervisor.Core()
	a.Ingress = access.NewIngress(a.Gate, core, os.Stdout)
	a.background(a.Ingress.Run)
	if !supervisor.HasAccess() {
		slog.Warn("neither SUPERVISOR_SOCKET nor SUPERVISOR_TOKEN is set, so Home Assistant is out of reach and browsers must pair with a code")
		return nil
	}
	a.core = core
	a.background(core.Run)
	a.background(func(ctx context.Context) {
		if err := showInSidebarOnce(ctx, supervisor, a.db); err != nil {
			slog.Error("keep track of the sidebar entry", "cause", err)
		}
	})
	return nil
}

func (a *app) wireFiles() error {
	a.Workspaces.DB = a.db
	a.Workspaces.Depend(a.Chats.Dependent())
	a.Workspaces.Depend(a.Chats.HomeMarkDependent())
	a.Workspaces.OnEdit(func(_, _ string) { a.Changes.Note("files") })
	a.background(func(context.Context) { a.Workspaces.Sweep() })
	return nil
}

func (a *app) wireUndo() error {
	a.Undo = undo.New(filepath.Join(a.places.State, "undo"), a.Workspaces)
	a.Undo.Restored = func() {
		a.Changes.Note("undo")
		a.Changes.Note("files")
	}
	a.Chats.Undo = a.Undo
	a.Chats.RecoverChanges()
	return nil
}

func (a *app) wireTerminals() error {
	a.Terminals = &terminal.Service{
		Sandbox: a.box, Guard: a.Chats.Guard(), Readiness: a.Codex, Workspaces: a.Workspaces, Transcripts: a.Transcripts,
		Changed: func() { a.Changes.Note("terminals") }, IdleLimit: terminal.IdleLimit, DetachedLimit: terminal.DetachedLimit,
	}
	a.Workspaces.Depend(a.Terminals.Dependent())
	a.Undo.Shells = a.Terminals
	a.background(a.Terminals.Run)
	return nil
}

func (a *app) wireSkills() error {
	a.Skills = &skills.Service{
		DB: a.db, Workspaces: a.Workspaces, Changes: a.Changes,
		CodexHome: a.places.CodexHome, User: a.box.User, Copies: filepath.Join(a.places.State, "marketplaces"),
	}
	a.Skills.Follow()
	a.background(a.Skills.Run)
	a.Chats.Skills = a.Skills
	return nil
}

func (a *app) wireNotices() (err error) {
	a.Notices, err = notify.Open(notify.Options{
		DB: a.db, Requests: a.Requests, Changes: a.Changes, Core: a.core, Supervisor: a.site.supervisor, Version: Version,
		Address: func() string { return a.Address },
		ChatTitle: func(id string) string {
			record, _ := a.Transcripts.Get(id)
			return record.Title
		},
		IsChatDeleted: a.Transcripts.IsDeleted,
		Vitals:        a.vitals,
		Sources:       []notify.Source{a.Codex.Watch, a.Account.Watch, a.Requests.Watch, a.watchChats},
	})
	a.Chats.BeforeCompact = a.Notices.PurgeDeletedChats
	a.background(a.Notices.Run)
	return err
}

func (a *app) vitals() notify.Vitals {
	signIn := a.Account.Get()
	v := notify.Vitals{Unready: string(a.Codex.Health().Reason), Running: a.Chats.Busy(), Usage: signIn.Usage}
	if v.Unready == "" && signIn.State != account.SignedIn {
		v.Unready = account.ErrSignedOut.Code
	}
	for _, request := range a.Requests.List() {
		if !request.Optional {
			v.Waiting++
		}
	}
	return v
}

func (a *app) watchChats(r *feed.Reader) (leave func()) {
	leave, err := a.Transcripts.WatchList(r)
	if err != nil {
		slog.Error("the sensors cannot follow the chats", "cause", err)
		return func() {}
	}
	return leave
}

func (a *app) wireTasks() error {
	a.Tasks = &task.Service{
		DB: a.db, Transcripts: a.Transcripts, Workspaces: a.Workspaces, Changes: a.Changes,
		Core: a.core, Supervisor: a.site.supervisor, Chats: a.Chats, Account: a.Account, Notices: a.Notices,
	}
	a.background(func(ctx context.Context) {
		if a.site.supervisor != nil {
			// No child inherits stdin. A read of it cannot be interrupted, so this ends with the process.
			go a.Tasks.ReadRequests(os.Stdin)
		}
		a.Tasks.Run(ctx)
	})
	return a.Tasks.Open()
}

// wireRest sheds memory when a start is over, and when Codex goes to sleep.
func (a *app) wireRest() error {
	a.background(func(ctx context.Context) {
		ctx, end := context.WithCancelCause(ctx)
		defer end(nil)
		reader := feed.NewReader(ctx, end)
		defer a.Codex.Watch(reader)()
		for _, err := reader.Next(); err == nil; _, err = reader.Next() {
			if a.Codex.Health().Codex != codex.Waking {
				direct.Shed()
			}
		}
	})
	return nil
}

// recoverWorkspaces comes last, when all that depends on a workspace's name is wired.
func (a *app) recoverWorkspaces() error {
	if err := a.Workspaces.Recover(); err != nil { // a full disk must not keep the bridge from starting
		slog.Error("could not finish renaming or deleting a workspace", "cause", err)
	}
	a.background(a.Workspaces.RunTrashExpiry)
	return nil
}
