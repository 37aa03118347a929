package shell

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// The words by which a command is judged harmless are those that a shell would pass. Nothing is run here.
func FuzzCommand(f *testing.F) {
	for _, seed := range []string{
		`ls -l | head 2>/dev/null`, `find . -name 'a b' -del\ete`, `sed -n "1,\$p" a && cat "\a"`, `find . -{delete,print}`, `echo $(ls)`, "cat a\\\nb", `A=1 ls`, `ls >a`, `find . $'\x2ddelete'`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		calls, ok := plainCalls(line)
		if !ok {
			return
		}
		file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			t.Fatal(err)
		}
		syntax.Walk(file, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp, *syntax.ArithmExp, *syntax.Assign, *syntax.Subshell, *syntax.FuncDecl:
				t.Fatalf("it passes with a %T", node)
			case *syntax.CallExpr:
				if !calls[0].globs {
					if want, err := expand.Fields(nil, node.Args...); err != nil || !slices.Equal(calls[0].words, want) {
						t.Errorf("its words are taken for %q, and are %q, %v", calls[0].words, want, err)
					}
				}
				calls = calls[1:]
			}
			return true
		})
	})
}
