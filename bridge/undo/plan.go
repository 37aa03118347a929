package undo

import (
	"cmp"
	"path"

	"codexbridge/bridge/store"
)

// A step takes one path from where Undo or Redo expects it to where it should be.
type step struct {
	listed
	from, to version
	found    entry  // what is there now
	conflict string // empty if nobody's work is in the way
	blocked  bool
	chosen   bool
}

// sides returns what is expected at the path, and what Undo or Redo would put there.
func (c change) sides() (from, to version) {
	if from, to = c.After, c.Before; c.Undone {
		from, to = to, from
	}
	return *cmp.Or(c.Placed, &from), *cmp.Or(c.Displaced, &to)
}

// alike overlooks the permissions of a folder that the step only makes or removes.
func (s step) alike(v version) bool {
	return s.found.version == v || s.found.walked() && v.Kind == folder && s.from.Kind != s.to.Kind
}

// plan works out, from a fresh index, the steps of Undo or Redo and which of them can be taken.
func plan(tx store.Tx, list []listed, redo, overwrite bool) ([]step, error) {
	steps, lost := []step{}, beyondRecall(list)
	for _, c := range list {
		if c.Undone != redo {
			continue
		}
		s := step{listed: c}
		s.from, s.to = c.sides()
		own, _ := change{Before: c.Before, After: c.After, Undone: c.Undone}.sides()
		var err error
		if s.found, _, err = files.Get(tx, indexKey(c.path)); err != nil {
			return nil, err
		}
		switch {
		case c.omitted() != "" || s.alike(s.to):
		case s.found.Omitted != "":
			s.conflict, s.blocked = "It has changed since, and what is there now cannot be saved.", true
		case !s.alike(s.from) && s.found.Kind == absent:
			s.conflict = "It has been deleted since."
		case !s.alike(s.from) || s.from != own:
			s.conflict = "It has changed since."
		case c.Shared && !redo && !(s.from.Kind == folder && s.to.Kind == absent): // which goes only if it is empty
			s.conflict = "Another chat, a terminal or a person was changing files at the same time."
		case lost != "" && !redo && s.from.Kind == file && s.to.Kind == absent:
			s.conflict = "It may be all that is left of " + Quoted(lost) + ", which Undo cannot bring back."
		}
		s.chosen = c.omitted() == "" && !s.blocked && (s.conflict == "" || overwrite)
		steps = append(steps, s)
	}
	return steps, obstruct(tx, steps)
}

// beyondRecall returns a file or repository that the turn removed or shortened, and of which there
// is no copy. The turn may have packed, split or converted it into the files that it added.
func beyondRecall(list []listed) string {
	stays := map[version]bool{} // what was only moved is left out under its new name too
	for _, c := range list {
		stays[c.After] = true
	}
	for _, c := range list {
		was := c.Before
		precious := was.Omitted != "" && (was.Kind == file || path.Base(c.path) == ".git")
		if precious && !stays[was] && (c.After.Kind != was.Kind || c.After.Size < was.Size) {
			return c.path
		}
	}
	return ""
}

// obstruct blocks the steps that need a folder where something else stays, or
// that would put a file in place of a folder in which something stays.
func obstruct(tx store.Tx, steps []step) error {
	planned := map[string]*step{}
	for i := range steps {
		planned[steps[i].path] = &steps[i]
	}
	final := func(name string, now entry) kind {
		if s := planned[name]; s != nil && s.chosen {
			return s.to.Kind
		}
		return now.Kind
	}
	for i := range steps { // a folder comes before its content
		s := &steps[i]
		if s.omitted() != "" || s.alike(s.to) || s.to.Kind == absent && s.from.Kind == folder {
			continue
		}
		// If what is in the way is itself a conflict that can be overwritten, this one can be too.
		block := func(why string, obstacle *step) {
			s.conflict, s.chosen = why, false
			s.blocked = s.blocked || obstacle == nil || obstacle.blocked || obstacle.conflict == "" || obstacle.chosen
		}
		for dir := path.Dir(s.path); dir != "." && s.to.Kind != absent; dir = path.Dir(dir) {
			now, _, err := files.Get(tx, indexKey(dir))
			if err != nil {
				return err
			}
			if cmp.Or(final(dir, now), folder) != folder {
				block(Quoted(dir)+" is no longer a folder.", planned[dir])
			}
		}
		if !s.found.walked() || s.to.Kind == folder {
			continue
		}
		err := below(tx, s.path, func(name string, e entry) error {
			if final(name, e) != absent {
				block("A folder with other files in it is in its place.", planned[name])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
