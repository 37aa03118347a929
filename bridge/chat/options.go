package chat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"codexbridge/bridge/account"
	"codexbridge/bridge/codex"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/store"
	"codexbridge/bridge/transcript"
)

// Options are what a person can change about a chat. A nil one stays as it is.
type Options struct {
	Mode       *transcript.Mode   `json:"mode,omitempty"`
	Model      *string            `json:"model,omitempty"`
	Effort     *string            `json:"effort,omitempty"`
	Tier       *string            `json:"tier,omitempty" jsonschema:"default, fast or ultrafast"`
	Daybreak   *transcript.Switch `json:"daybreak,omitempty"`
	Plan       *bool              `json:"plan,omitempty"`
	NoHome     *bool              `json:"noHome,omitempty"`
	LiveSearch *bool              `json:"liveSearch,omitempty" jsonschema:"web search fetches live pages instead of OpenAI's cache; off by default"`
	Title      *string            `json:"title,omitempty"`
	Pinned     *bool              `json:"pinned,omitempty"`
	Archived   *bool              `json:"archived,omitempty"`
	Unread     *bool              `json:"unread,omitempty"`
}

const maxTitle = 160

var choicePattern = regexp.MustCompile(`^[\w.:/@+-]*$`)

// check also tidies the text options.
func (o Options) check(signedIn account.Account) error {
	invalid := func(code, format string, args ...any) error {
		return problem.New(problem.Invalid, code, format, args...)
	}
	for _, choice := range []*string{o.Model, o.Effort} {
		if choice == nil {
			continue
		}
		if *choice = strings.TrimSpace(*choice); len(*choice) > 128 || !choicePattern.MatchString(*choice) {
			return invalid("bad_model", "A model or reasoning level is named by its id: up to 128 characters, with no spaces.")
		}
	}
	if o.Tier != nil && *o.Tier == "default" {
		*o.Tier = ""
	}
	if o.Title != nil {
		*o.Title = prose.OneLine(*o.Title)
	}
	switch {
	case o.Mode != nil && !slices.Contains(o.Mode.Values(), *o.Mode):
		return invalid("bad_mode", "The mode must be observe, edit or auto.")
	case o.Tier != nil && !slices.Contains([]string{"", "fast", "ultrafast"}, *o.Tier):
		return invalid("bad_tier", "The tier must be default, fast or ultrafast.")
	case o.Title != nil && (*o.Title == "" || utf8.RuneCountInString(*o.Title) > maxTitle):
		return invalid("bad_title", "A title holds 1 to %d characters.", maxTitle)
	case o.Daybreak != nil && !slices.Contains(o.Daybreak.Values(), *o.Daybreak):
		return invalid("bad_daybreak", "Daybreak must be on or off.")
	case o.Daybreak != nil && *o.Daybreak != "" && !signedIn.Daybreak:
		return problem.New(problem.Conflict, "no_daybreak", "This account does not offer Daybreak.")
	}
	return nil
}

// tune reports whether any option is given that only Codex has.
func (o Options) tune() bool {
	return o.Mode != nil || o.Effort != nil || o.Tier != nil || o.Daybreak != nil || o.Plan != nil || o.LiveSearch != nil
}

func (o Options) apply(chat *transcript.Chat) {
	set(&chat.Mode, o.Mode)
	set(&chat.Model, o.Model)
	set(&chat.Effort, o.Effort)
	set(&chat.Tier, o.Tier)
	set(&chat.Daybreak, o.Daybreak)
	set(&chat.Plan, o.Plan)
	set(&chat.NoHome, o.NoHome)
	set(&chat.LiveSearch, o.LiveSearch)
	set(&chat.Title, o.Title)
	set(&chat.Pinned, o.Pinned)
	set(&chat.Archived, o.Archived)
	set(&chat.Unread, o.Unread)
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// Configure changes a chat. A running turn keeps the settings that it began with.
func (s *Service) Configure(id string, options Options) (transcript.Chat, error) {
	if err := cmp.Or(options.check(s.Account.Get()), s.unshared(options.Mode != nil, "set a mode")); err != nil {
		return transcript.Chat{}, err
	}
	if err := s.unshared(options.LiveSearch != nil, "switch web search"); err != nil {
		return transcript.Chat{}, err
	}
	if record, err := s.Transcripts.Get(id); err == nil && options.tune() {
		if err := s.provider(record.Chat).offers(tuning); err != nil {
			return transcript.Chat{}, err
		}
	}
	record, err := s.Transcripts.Update(id, func(r *transcript.Record) {
		archived := r.Archived
		options.apply(&r.Chat)
		r.Restored = r.Restored || archived && !r.Archived
	})
	if err == nil && (options.Mode != nil || options.Plan != nil || options.NoHome != nil || options.LiveSearch != nil) {
		s.outdate(func(t *turn) bool {
			return t.chat.ID == id && (t.chat.Mode != record.Mode || t.chat.Plan != record.Plan || t.chat.NoHome != record.NoHome ||
				t.chat.LiveSearch != record.LiveSearch)
		})
	}
	return record.Chat, err
}

// Settings apply to every chat, from its next turn.
type Settings struct {
	WebSearch *bool `json:"webSearch,omitempty" jsonschema:"whether Codex may search the web; on until it is changed"`
}

const settings = store.Bucket[Settings]("settings")

// Settings returns them all.
func (s *Service) Settings() (now Settings, err error) {
	err = s.DB.View(func(tx store.Tx) error {
		now, _, err = settings.Get(tx, "chat")
		return err
	})
	now.WebSearch = cmp.Or(now.WebSearch, new(true))
	return now, err
}

// SetSettings changes those that are not nil.
func (s *Service) SetSettings(in Settings) (Settings, error) {
	now, err := s.Settings()
	if err = cmp.Or(err, s.unshared(in.WebSearch != nil, "switch web search")); err != nil || in.WebSearch == nil || *in.WebSearch == *now.WebSearch {
		return now, err
	}
	now.WebSearch = in.WebSearch
	defer s.outdate(func(*turn) bool { return true })
	return now, s.DB.Update(func(tx store.Tx) error { return settings.Put(tx, "chat", now) })
}

// terms turns a chat's choices into Codex's, with a notice about any that cannot be met.
func (s *Service) terms(chat transcript.Chat) (terms codex.Terms, notice string, err error) {
	all, err := s.Settings()
	if err != nil {
		return terms, "", err
	}
	own, err := s.workspace(chat.Workspace)
	if err != nil {
		return terms, "", err
	}
	signedIn := s.Account.Get()
	model := signedIn.Model(chat.Model)
	terms = codex.Terms{
		Profile: codex.ProfileEdit, AskFirst: chat.Mode == transcript.Edit, Plan: chat.Plan, WebSearch: "disabled",
		Model: model.ID, Effort: cmp.Or(chat.Effort, model.DefaultEffort), Tier: chat.Tier,
	}
	if *all.WebSearch && !own.NoSearch {
		terms.WebSearch = "cached"
		if chat.LiveSearch {
			terms.WebSearch = "live"
		}
	}
	if chat.Mode == transcript.Observe || chat.Plan {
		terms.Profile, terms.AskFirst = codex.ProfileObserve, false
	}
	if signedIn.Daybreak {
		terms.Program = map[transcript.Switch]string{transcript.On: model.DaybreakProgram(), transcript.Off: account.Standard}[chat.Daybreak]
	}
	if chat.Tier != "" && !model.Offers(chat.Tier) { // Codex would drop it without a word
		terms.Tier, notice = "", fmt.Sprintf("%s has no %s tier, so this turn runs at the default speed.", cmp.Or(model.Name, model.ID), chat.Tier)
	}
	if terms.Workspace, err = s.Workspaces.Prepare(chat.Workspace); err == nil {
		terms.Grants, err = s.Workspaces.Grants(chat.Workspace)
	}
	return terms, notice, err
}
