// Package claude drives the user's own Claude Code, one process for each turn,
// and reads the sessions that it has saved.
//
// Claude Code runs outside the sandbox, in a folder that sandboxed commands can
// write to. So nothing in that folder may configure it or start a program
// unasked, it is never root, and its environment holds nothing of the bridge's.
package claude

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"codexbridge/bridge/problem"
	"codexbridge/bridge/sandbox"
)

// Program is an installed Claude Code.
type Program struct {
	Command string       // its name on the PATH, or its absolute path
	User    sandbox.User // who runs it
	Home    string       // of a User other than the bridge's own
	Owner   string       // tells this bridge's processes from another's
	// Exposed, if set, reports whether a sandboxed command could write at path.
	Exposed func(path string) bool
}

// settings keep git from running unasked, because a repository's own
// configuration names programs that even `git status` starts.
const settings = `{"includeGitInstructions":false,"permissions":{"ask":["Bash(git)","Bash(git *)"]}}`

var arguments = []string{
	"--print", "--verbose", "--include-partial-messages", "--input-format=stream-json", "--output-format=stream-json",
	"--permission-prompt-tool=stdio", "--setting-sources=user", "--settings=" + settings,
	// These would work on after the turn, with nobody to watch, or in another folder.
	"--disallowedTools=CronCreate,ScheduleWakeup,Monitor,RemoteTrigger,EnterWorktree",
}

// Locate returns the program's real path. An update moves it, so it is looked up for each turn.
func (p *Program) Locate() (string, error) {
	path, err := exec.LookPath(p.Command)
	if err == nil && p.exposed(path) {
		return "", failure("claude_error", "Claude Code is installed inside a workspace, where a sandboxed command could replace it. Install it elsewhere.")
	} else if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return "", problem.New(problem.Unavailable, "claude_missing", "Claude Code was not found as %q. Install it, or give its path with --claude.", p.Command)
	}
	return path, nil
}

// exposed counts a relative path too, which would lead into the turn's workspace.
func (p *Program) exposed(path string) bool {
	return !filepath.IsAbs(path) || p.Exposed != nil && p.Exposed(path)
}

// environment is the bridge's, without what belongs to the bridge, to Codex or to Home Assistant.
func (p *Program) environment(inherited []string) (env []string) {
	withheld := []string{"CODEX_", "OPENAI_", "SUPERVISOR_", "HASSIO_", "PWD="}
	if p.Home != "" {
		withheld = append(withheld, "HOME=", "USER=", "LOGNAME=", "XDG_", "SSH_", "SUDO_", "CLAUDE_CONFIG_DIR=")
		env = append(env, "HOME="+p.Home)
	}
	for _, variable := range inherited {
		if path, isPath := strings.CutPrefix(variable, "PATH="); isPath {
			variable = "PATH=" + strings.Join(slices.DeleteFunc(filepath.SplitList(path), p.exposed), ":")
		}
		if !slices.ContainsFunc(withheld, func(prefix string) bool { return strings.HasPrefix(variable, prefix) }) {
			env = append(env, variable)
		}
	}
	return append(env, "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1")
}

// saved opens the folder of Claude Code's sessions, which has a folder for each project.
func (p *Program) saved() (*os.Root, error) {
	if p.Home == "" {
		return os.OpenRoot(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude")), "projects"))
	}
	home, err := os.OpenRoot(p.Home) // its user must not lead the bridge out of it
	if err != nil {
		return nil, fmt.Errorf("open Claude Code's home: %w", err)
	}
	defer home.Close()
	return home.OpenRoot(".claude/projects")
}
