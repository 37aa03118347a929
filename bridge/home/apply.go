package home

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/hass"
	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
)

const (
	// longestWrite bounds a change, from its conflict check to its rollback.
	longestWrite = 3 * time.Minute
	// reloadTime is how long Core's own reload is waited for, before it is asked for one that reports back.
	reloadTime = 3 * time.Second
)

var errUnreadableFile = problem.New(problem.Conflict, "file_unreadable",
	"Home Assistant's editor cannot read the file that this belongs in. It may hold !secret, or a mistake.")

func configPath(kind, id string) string { return "/config/" + kind + "/config/" + url.PathEscape(id) }

// stored returns an item as Core's file has it, or nothing if it is not there.
func (s *Service) stored(ctx context.Context, kind, id string) (string, error) {
	config, err := s.Core.Fetch(ctx, http.MethodGet, configPath(kind, id), nil)
	if refused(err, "404") {
		return "", nil
	} else if refused(err, "500") {
		return "", errUnreadableFile
	}
	return string(config), err
}

// put has Core store a record's item, or with no config, delete it.
func (s *Service) put(ctx context.Context, r *record, config string) (err error) {
	if config == "" {
		_, err = s.Core.Fetch(ctx, http.MethodDelete, configPath(r.Kind, r.Item), nil)
	} else {
		_, err = s.Core.Fetch(ctx, http.MethodPost, configPath(r.Kind, r.Item), json.RawMessage(config))
	}
	return err
}

// begin takes the turn to write. What follows goes on if its caller is stopped, since half a change is worse than a whole one.
func (s *Service) begin(ctx context.Context) (_ context.Context, done func()) {
	s.writing.Lock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), longestWrite)
	s.settleAll(ctx)
	return ctx, func() {
		cancel()
		s.writing.Unlock()
		s.release.Reset(releaseAfter)
	}
}

// apply makes a change that a person has approved, and returns the entity that it loaded, if any.
func (s *Service) apply(ctx context.Context, r *record, user string) (*entity, error) {
	ctx, done := s.begin(ctx)
	defer done()
	return s.write(ctx, r, user)
}

func (s *Service) write(ctx context.Context, r *record, user string) (*entity, error) {
	r.At, r.By = time.Now().UTC(), s.nameOf(ctx, user)
	old, err := s.expect(ctx, r, r.Before, "was changed after this was proposed, so nothing was written. Ask Codex to propose it again.")
	if err != nil {
		return nil, err
	}
	if err := s.save(r, Applying, ""); err != nil {
		return nil, err
	}
	if err := s.put(ctx, r, r.After); err != nil {
		return nil, s.troubled(ctx, r, "Home Assistant did not take it: %s", err)
	}
	// Core brings older spellings up to date as it stores them, and Undo compares with what it stored.
	if stored, err := s.stored(ctx, r.Kind, r.Item); err == nil && alike(stored, r.After) {
		r.After = stored
	}
	loaded, err := s.awaitLoad(ctx, r, r.After, old)
	if err == nil {
		return loaded, s.save(r, Applied, "")
	}
	if failure := s.rollBack(ctx, r); failure != nil {
		return nil, s.troubled(ctx, r, "It was stored, but %s. It could not be rolled back: %s", err, failure)
	}
	return nil, s.troubled(ctx, r, "It was rolled back, because %s.", err)
}

func (s *Service) rollBack(ctx context.Context, r *record) error {
	if now, err := s.stored(ctx, r.Kind, r.Item); err != nil || !alike(now, r.After) {
		return cmp.Or(err, errors.New("somebody has changed it since"))
	}
	return s.put(ctx, r, r.Before)
}

func (s *Service) undo(ctx context.Context, r *record, user string) error {
	r.UndoneAt, r.UndoneBy = time.Now().UTC(), s.nameOf(ctx, user)
	old, err := s.expect(ctx, r, r.After, "has been changed since, and Undo would lose that. Undo the later change first, or use Home Assistant's editor.")
	if err != nil {
		return err
	}
	if err := s.save(r, Undoing, ""); err != nil {
		return err
	}
	if err := s.put(ctx, r, r.Before); err != nil {
		return s.troubled(ctx, r, "Home Assistant did not take the Undo: %s", err)
	}
	if _, err := s.awaitLoad(ctx, r, r.Before, old); err != nil { // it may never have loaded
		return s.save(r, Undone, r.tell("The earlier version is back in its file, but %s.", err))
	}
	return s.save(r, Undone, "")
}

// expect is the conflict check. It is the last thing before a write, since Core has none of its own. It returns the item's entity, if any.
func (s *Service) expect(ctx context.Context, r *record, config, otherwise string) (*entity, error) {
	e, err := s.entityOf(ctx, r)
	if err != nil {
		return nil, err
	}
	stored, err := s.stored(ctx, r.Kind, r.Item)
	// An id that is not in the file may have been taken in another.
	if taken := config == "" && e != nil && e.present() && e.State != unavailable; err == nil && (taken || !alike(stored, config)) {
		err = problem.New(problem.Conflict, "conflict", "The %s %s", r.Kind, otherwise)
	}
	return e, err
}

func (s *Service) entityOf(ctx context.Context, r *record) (*entity, error) {
	v, err := s.look(ctx, deep)
	if err != nil {
		return nil, err
	} else if found := v.configured(r.Kind, r.Item); len(found) > 0 {
		return found[0], nil
	}
	return nil, nil
}

// awaitLoad returns the entity once Core runs config, or for none, once it is gone. Core answers a write
// before it reloads, and says nothing if that fails; a reloaded entity is a new one, so its state is newer than old's.
func (s *Service) awaitLoad(ctx context.Context, r *record, config string, old *entity) (*entity, error) {
	reloaded := false
	for wait := 50 * time.Millisecond; ; wait *= 2 {
		if wait > reloadTime/2 && !reloaded {
			reload := hass.Args{"domain": r.Kind, "service": "reload"}
			if r.Kind == "automation" {
				reload["service_data"] = hass.Args{"id": r.Item}
			}
			if _, err := s.command(ctx, "call_service", reload); err != nil {
				return nil, fmt.Errorf("reloading failed: %w", plainly(err))
			}
			reloaded, wait = true, reloadTime/6
		}
		time.Sleep(wait)
		e, err := s.entityOf(ctx, r)
		runs := e != nil && e.present() && e.State != unavailable
		switch {
		case err != nil:
			return nil, fmt.Errorf("its loading could not be confirmed: %w", plainly(err))
		case config == "" && !runs:
			return nil, nil
		case config != "" && runs && (reloaded || old == nil || e.Changed != old.Changed):
			return e, nil
		case !reloaded:
		case config == "":
			return nil, errors.New("it kept running, so it must be defined in another file too")
		case e != nil && e.present() && !e.Attributes.Get("restored").Bool():
			return nil, errors.New("it did not load; Home Assistant's log has the cause")
		default:
			return nil, fmt.Errorf("it did not load; check that configuration.yaml has the line “%s: !include %s”", r.Kind, files[r.Kind])
		}
	}
}

// tell words a trouble, in which Core may quote the configuration.
func (r *record) tell(format string, args ...any) string {
	text := scrubSecretsOf(gjson.Parse("["+cmp.Or(r.Before, "0")+","+cmp.Or(r.After, "0")+"]"), fmt.Sprintf(format, args...))
	return clip(strings.ReplaceAll(prose.OneLine(redact(text)), "..", "."), maxValue)
}

// troubled records what went wrong and where that has left the change, and returns it as the error.
func (s *Service) troubled(ctx context.Context, r *record, format string, args ...any) error {
	trouble := r.tell(format, args...)
	if err := cmp.Or(s.save(r, r.State, trouble), s.settle(ctx, r)); err != nil {
		trouble += " Home changes will show where it stands once Home Assistant is back."
	}
	return problem.New(problem.Conflict, "change_failed", "%s", trouble)
}

// settleAll settles the changes that were cut short. Those that it cannot wait for its next call.
func (s *Service) settleAll(ctx context.Context) {
	for _, state := range []HomeChangeState{Applying, Undoing} {
		open, err := s.inState(state)
		for i := range open {
			err = errors.Join(err, s.settle(ctx, &open[i]))
		}
		if err != nil && !errors.Is(err, hass.ErrDown) && ctx.Err() == nil {
			slog.Warn("settle a home change that was cut short", "cause", err)
		}
	}
}

// settle learns from Core's file whether a write took place. In doubt it leaves the change applied, so that it keeps its Undo.
func (s *Service) settle(ctx context.Context, r *record) error {
	stored, err := s.stored(ctx, r.Kind, r.Item)
	switch {
	case err != nil:
		return err
	case r.State == Undoing && alike(stored, r.Before):
		return s.save(r, Undone, "")
	case r.State == Undoing:
		r.UndoneAt, r.UndoneBy = time.Time{}, ""
		return s.save(r, Applied, cmp.Or(r.Trouble, "An Undo was cut short, and changed nothing."))
	case alike(stored, r.Before):
		return s.save(r, Failed, cmp.Or(r.Trouble, "It was cut short, and changed nothing."))
	}
	return s.save(r, Applied, cmp.Or(r.Trouble, "It was stored, but cut short before it was seen to load. Check it in Home Assistant."))
}

// newerKeys are the keys that Core renames as it stores a configuration.
var newerKeys = map[string]string{"service": "action", "platform": "trigger"}

// alike is same, but takes an older spelling for the newer.
func alike(a, b string) bool {
	var respell func(value gjson.Result, top bool) any
	respell = func(value gjson.Result, top bool) any {
		if !isNested(value) {
			return value.Value()
		}
		all := map[string]any{"": value.IsArray()}
		for key, item := range value.All() {
			name := "/" + cmp.Or(newerKeys[key.String()], key.String())
			if top {
				name = placeOf("", key)
			} else if value.Get(newerKeys[key.String()]).Exists() {
				name = "/" + key.String()
			}
			all[name] = respell(item, false)
		}
		return all
	}
	return reflect.DeepEqual(respell(gjson.Parse(a), true), respell(gjson.Parse(b), true))
}
