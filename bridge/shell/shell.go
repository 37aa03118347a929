// Package shell reads the command lines that Codex runs, without running them.
// Whatever it cannot be sure of counts as a command that may write.
package shell

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var systemShell = regexp.MustCompile(`^(/usr)?/bin/(ba|da)?sh$`)

// Script returns what a command line has the system's shell run. Any other
// command line is returned whole, with false.
func Script(command string) (string, bool) {
	calls, ok := plainCalls(command)
	if ok && len(calls) == 1 {
		if c := calls[0]; len(c.words) == 3 && !c.globs && systemShell.MatchString(c.words[0]) && c.words[1] == "-c" {
			return c.words[2], true
		}
	}
	return command, false
}

var loginShell = regexp.MustCompile(`^(/usr)?/bin/(ba|z)sh -lc `)

// Readable is Script for people to read. Other Codexes than ours run each command in a login shell.
func Readable(command string) string {
	line, plain := Script(loginShell.ReplaceAllLiteralString(command, "/bin/sh -c "))
	if !plain {
		return command
	}
	return line
}

// OnlyReads reports whether a script plainly does nothing but read, list or
// search. Codex labels commands too, but for display: to it, `find -delete` lists files.
func OnlyReads(script string) bool {
	calls, ok := plainCalls(script)
	return ok && len(calls) > 0 && !slices.ContainsFunc(calls, func(c call) bool { return !c.onlyReads() })
}

var (
	// readers have no option that writes a file or runs a program.
	readers = strings.Fields("cat cd cut df du echo grep head ls nl pwd realpath stat tail true wc which")
	// actingOptions are the options with which the other readers do.
	actingOptions = map[string]*regexp.Regexp{
		"find": regexp.MustCompile(`^-(delete|exec|ok|fls|fprint)`),
		"rg":   regexp.MustCompile(`^(--(pre|hostname-bin|search-zip)|-[^-]*z)`),
		"sort": regexp.MustCompile(`^(--|-[^-]*[oT])`),
	}
	printLines = regexp.MustCompile(`^\d+(,(\d+|\$))?p$`)
)

// A call is a program and its arguments.
type call struct {
	words []string
	globs bool // the shell may replace a word by file names, which can look like options
}

func (c call) onlyReads() bool {
	program, args := c.words[0], c.words[1:]
	switch {
	case slices.Contains(readers, program):
		return true
	case c.globs:
		return false
	case program == "sed":
		return len(args) >= 2 && args[0] == "-n" && printLines.MatchString(args[1]) &&
			!slices.ContainsFunc(args[2:], func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	acting, known := actingOptions[program]
	return known && !slices.ContainsFunc(args, acting.MatchString)
}

var continued = regexp.MustCompile(`(^|[^\\])(\\\\)*\\\n`)

// plainCalls parses a script that is only calls with literal words, joined by
// pipes, &&, || and line ends, and that redirects nothing but errors.
func plainCalls(script string) (calls []call, ok bool) {
	// The parser recurses, and differs from bash on carriage returns and continued
	// lines: to bash, a "$" at the end of one can begin a substitution.
	if len(script) > 64<<10 || strings.ContainsAny(script, "\r\x00") || continued.MatchString(script) {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, false
	}
	ok = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd:
		case *syntax.Stmt:
			ok = ok && node.Cmd != nil && !node.Background && !node.Coprocess
		case *syntax.Redirect:
			target := node.Word.Lit()
			ok = ok && (node.N == nil || node.N.Value == "2") &&
				(node.Op == syntax.RdrOut && target == "/dev/null" || node.Op == syntax.DplOut && target == "1")
			return false
		case *syntax.CallExpr:
			c, plain := callOf(node)
			calls, ok = append(calls, c), ok && plain
			return false
		default:
			ok = false
		}
		return ok
	})
	return calls, ok
}

var (
	escaped       = regexp.MustCompile(`(?s)\\(.)`)
	escapedQuoted = regexp.MustCompile("\\\\([\"\\\\$`])")
)

func callOf(expr *syntax.CallExpr) (c call, ok bool) {
	for _, word := range expr.Args {
		var text strings.Builder
		for _, part := range word.Parts {
			switch part := part.(type) {
			case *syntax.Lit:
				c.globs = c.globs || strings.ContainsAny(part.Value, "*?[{~")
				text.WriteString(escaped.ReplaceAllString(part.Value, "$1"))
			case *syntax.SglQuoted:
				if part.Dollar {
					return c, false
				}
				text.WriteString(part.Value)
			case *syntax.DblQuoted:
				for _, inner := range part.Parts {
					literal, isLiteral := inner.(*syntax.Lit)
					if !isLiteral || part.Dollar {
						return c, false
					}
					text.WriteString(escapedQuoted.ReplaceAllString(literal.Value, "$1"))
				}
			default:
				return c, false
			}
		}
		c.words = append(c.words, text.String())
	}
	return c, len(expr.Assigns) == 0 && len(c.words) > 0
}
