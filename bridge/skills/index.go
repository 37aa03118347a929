package skills

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/skills/market"
)

// An index has a line for each plugin: its name, its folded title, its other
// folded words and its entry as JSON, with tabs between. A search scans the
// lines and decodes one page, so no catalogue stays in memory.

const pageSize = 50

// A PluginQuery asks for a page of the catalogue.
type PluginQuery struct {
	Query       string `json:"query,omitempty" jsonschema:"words that must all occur; case and accents do not count"`
	Marketplace string `json:"marketplace,omitempty"`
	Offset      int    `json:"offset,omitempty"`
}

// A PluginPage is up to 50 plugins: those whose names match, then the others, each in their marketplaces' order.
type PluginPage struct {
	Plugins []PluginListing `json:"plugins"`
	Total   int             `json:"total"`
}

// A PluginListing is a plugin in the catalogue.
type PluginListing struct {
	Marketplace string `json:"marketplace"`
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Category    string `json:"category"`
	Skills      *int   `json:"skills,omitempty" jsonschema:"unknown for a plugin that has a repository of its own"`
	Problem     string `json:"problem,omitempty" jsonschema:"why it cannot be installed"`
}

// writeIndex returns how many of the entries have a name of their own.
func writeIndex(w io.Writer, entries []market.Entry) (int, error) {
	names := map[string]bool{}
	for _, e := range entries {
		if e.Name = slug(e.Name); e.Name == "" || names[e.Name] {
			continue
		}
		names[e.Name] = true
		fmt.Fprintf(w, "%s\t%s\t%s\t", e.Name, prose.Fold(e.Title), prose.Fold(e.Category+" "+e.Description))
		if err := json.NewEncoder(w).Encode(e); err != nil {
			return 0, err
		}
	}
	return len(names), nil
}

// scan visits a marketplace's lines. They are good only during the visit.
func (s *Service) scan(m copied, visit func(words, entry []byte)) error {
	file, err := os.Open(s.indexOf(m.Copy))
	if errors.Is(err, fs.ErrNotExist) {
		return errNoCopy
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), 1<<20)
	for lines.Scan() {
		if i := bytes.LastIndexByte(lines.Bytes(), '\t'); i > 0 {
			visit(lines.Bytes()[:i], lines.Bytes()[i+1:])
		}
	}
	return lines.Err()
}

// entries returns those of the named plugins that the marketplace has.
func (s *Service) entries(m copied, names ...string) (map[string]market.Entry, error) {
	found := map[string]market.Entry{}
	err := s.scan(m, func(words, line []byte) {
		var e market.Entry
		name, _, _ := bytes.Cut(words, []byte("\t"))
		if slices.ContainsFunc(names, func(wanted string) bool { return wanted == string(name) }) && json.Unmarshal(line, &e) == nil {
			found[e.Name] = e
		}
	})
	return found, err
}

// Search returns a page of the catalogue. It passes over a marketplace whose copy is gone.
func (s *Service) Search(q PluginQuery) (PluginPage, error) {
	page := PluginPage{Plugins: []PluginListing{}}
	if len(q.Query) > 256 || q.Offset < 0 {
		return page, problem.New(problem.Invalid, "bad_query", "A search holds up to 256 bytes, and its offset is not negative.")
	}
	known, err := all(s.DB, marketplaces)
	if q.Marketplace != "" {
		known = make([]copied, 1)
		known[0], err = s.marketplace(q.Marketplace)
	}
	if err != nil {
		return page, err
	}
	wanted := bytes.Fields([]byte(prose.Fold(q.Query)))
	holds := func(text []byte) bool {
		return !slices.ContainsFunc(wanted, func(word []byte) bool { return !bytes.Contains(text, word) })
	}
	for _, byName := range []bool{true, false} {
		for _, m := range known {
			err := s.scan(m, func(words, line []byte) {
				if !holds(words) || holds(words[:bytes.LastIndexByte(words, '\t')]) != byName {
					return
				}
				var e market.Entry
				if page.Total++; page.Total > q.Offset && len(page.Plugins) < pageSize && json.Unmarshal(line, &e) == nil {
					page.Plugins = append(page.Plugins, listing(m.Name, e))
				}
			})
			if err != nil && err != errNoCopy {
				return page, err
			}
		}
	}
	return page, nil
}

func listing(marketplace string, e market.Entry) PluginListing {
	l := PluginListing{marketplace, e.Name, e.Title, e.Description, e.Category, nil, e.Problem}
	if e.Remote == "" {
		l.Skills = &e.Skills
	}
	return l
}
