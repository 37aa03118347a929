package history

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"codexbridge/bridge/codex"
	"codexbridge/bridge/transcript"
)

// MaxThreads is how many of the latest threads are listed.
const MaxThreads = 2000

// CodexHistory is what a Codex home holds.
type CodexHistory struct {
	Home     string        `json:"home"`
	InPlace  bool          `json:"inPlace" jsonschema:"a thread is continued itself, not as a copy"`
	Projects []PastProject `json:"projects"`
	More     bool          `json:"more" jsonschema:"there are older threads, which can still be read by their ids"`
}

// PastProject is a project, or a folder in which threads of no project were begun.
type PastProject struct {
	Name    string       `json:"name"`
	Folders []string     `json:"folders"`
	Threads []PastThread `json:"threads" jsonschema:"pinned ones first, then the latest"`

	id string
}

// PastThread is a thread's summary.
type PastThread struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Folder    string    `json:"folder"`
	Pinned    bool      `json:"pinned,omitempty"`
	UpdatedAt time.Time `json:"updatedAt"`
}

func summary(t codex.Thread) PastThread {
	return PastThread{ID: t.ID, Title: transcript.TitleOf(t.Name, t.Preview, "Untitled"), Folder: t.Cwd, UpdatedAt: time.Unix(t.UpdatedAt, 0).UTC()}
}

// List returns the projects in their order, with their threads or with their archived ones.
func (s *Service) List(ctx context.Context, archived bool) (CodexHistory, error) {
	session, release, err := s.open(ctx)
	if err != nil {
		return CodexHistory{}, err
	}
	defer release()
	threads, err := session.Threads(ctx, archived, MaxThreads+1)
	if err != nil {
		return CodexHistory{}, Explain(err)
	}
	projects, err := session.Projects(ctx)
	if _, old := errors.AsType[*codex.Refusal](err); err != nil && !old {
		return CodexHistory{}, err
	}
	return CodexHistory{
		Home: session.Home(), InPlace: s.InPlace != nil, More: len(threads) > MaxThreads,
		Projects: group(threads[:min(len(threads), MaxThreads)], projects, desktopState(session.Home())),
	}, nil
}

// desktopState reads what Codex's desktop app keeps to itself. Its form is not
// official, so whatever is missing or unfamiliar counts as empty.
func desktopState(home string) gjson.Result {
	file, err := os.Open(filepath.Join(home, ".codex-global-state.json"))
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, 16<<20))
	return gjson.ParseBytes(content)
}

// named returns the server's projects, or else the desktop app's.
func named(listed []codex.Project, state gjson.Result) (projects []PastProject) {
	for _, p := range listed {
		project := PastProject{id: p.ID, Name: p.Name, Folders: []string{}}
		for _, root := range p.Roots {
			project.Folders = append(project.Folders, root.Path)
		}
		projects = append(projects, project)
	}
	if len(projects) > 0 {
		return projects
	}
	for id, p := range state.Get("local-projects").ForEach {
		if p.IsObject() {
			projects = append(projects, PastProject{id: cmp.Or(id.Str, p.Get("id").Str), Name: p.Get("name").Str, Folders: texts(p.Get("rootPaths"))})
		}
	}
	if len(projects) == 0 { // as older versions had them
		for _, root := range texts(state.Get("electron-saved-workspace-roots")) {
			projects = append(projects, PastProject{id: root, Folders: []string{root}})
		}
	}
	order := texts(state.Get("project-order"))
	slices.SortStableFunc(projects, func(a, b PastProject) int { return rank(order, a.id) - rank(order, b.id) })
	return projects
}

func texts(list gjson.Result) []string {
	all := []string{}
	for _, element := range list.Array() {
		if element.Str != "" {
			all = append(all, element.Str)
		}
	}
	return all
}

// rank puts what is not in the order last.
func rank(order []string, id string) int {
	if i := slices.Index(order, id); i >= 0 {
		return i
	}
	return len(order)
}

// group puts each thread in the project that it is assigned to, else in the
// nearest that holds its folder, else with the others of that folder.
func group(threads []codex.Thread, listed []codex.Project, state gjson.Result) []PastProject {
	projects := named(listed, state)
	byID, byRoot, byFolder := map[string]int{}, map[string]int{}, map[string]int{}
	for i, p := range slices.Backward(projects) {
		byID[p.id] = i
		for _, root := range p.Folders {
			byRoot[filepath.Clean(root)] = i
		}
	}
	delete(byID, "")
	assigned, pins := state.Get("thread-project-assignments").Map(), texts(state.Get("pinned-thread-ids"))
	for _, thread := range threads {
		to := assigned[thread.ID]
		i, found := byID[cmp.Or(thread.ProjectID, to.Str, to.Get("projectId").Str)]
		for dir, last := thread.Cwd, ""; !found && dir != last; dir, last = filepath.Dir(dir), dir {
			i, found = byRoot[dir]
		}
		if !found {
			if i, found = byFolder[thread.Cwd]; !found {
				i, byFolder[thread.Cwd] = len(projects), len(projects)
				projects = append(projects, PastProject{Folders: []string{thread.Cwd}})
			}
		}
		entry := summary(thread)
		entry.Pinned = slices.Contains(pins, thread.ID)
		projects[i].Threads = append(projects[i].Threads, entry)
	}
	shown := []PastProject{}
	for _, p := range projects {
		if p.Name == "" && len(p.Folders) > 0 {
			p.Name = filepath.Base(p.Folders[0])
		}
		p.Name, p.Threads = cmp.Or(p.Name, "Unnamed project"), append([]PastThread{}, p.Threads...)
		slices.SortStableFunc(p.Threads, func(a, b PastThread) int { return rank(pins, a.ID) - rank(pins, b.ID) })
		shown = append(shown, p)
	}
	return shown
}
