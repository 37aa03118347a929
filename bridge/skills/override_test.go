package skills

import (
	"strings"
	"testing"
)

func TestCreateAppliesTypedNameToPastedSkill(t *testing.T) {
	const body = "---\nname: in the body\n"
	for _, test := range []struct{ name, description, pasted, expected string }{
		{"Weekly report", "", "name: pdf\ndescription: Use for: PDFs\n", "name: weekly-report\ndescription: Use for: PDFs\n"},
		{"copy", "", "# comment\nmetadata:\n  name: me\n'name': >\n  pdf\n\n  tools\ndescription: d\n", "# comment\nmetadata:\n  name: me\nname: copy\ndescription: d\n"},
		{"nameless", "", "description: d\n", "name: nameless\ndescription: d\n"},
		{"crlf", "", "name: pdf\r\ndescription: d\r\n", "name: crlf\r\ndescription: d\r\n"},
		{"both", "Typed", "name: pdf\ndescription: |\n  old\nlicense: MIT\n", "name: both\ndescription: Typed\nlicense: MIT\n"},
		{"empty", "Typed", "", "name: empty\ndescription: Typed\n"},
		{"same", "", "{name: same, description: d}\n", "{name: same, description: d}\n"},
	} {
		service := newService(t)
		_, err := service.Workspaces.Ensure("default")
		check(t, err)
		skill, err := service.Create("default", NewSkill{Name: test.name, Description: test.description, Text: "---\n" + test.pasted + body})
		check(t, err)
		expected := strings.ReplaceAll("---\n"+test.expected+body, "\r", "")
		if skill.Name != slug(test.name) || strings.ReplaceAll(skill.Text, "\r", "") != expected {
			t.Errorf("name %q: created %q with text %q, expected %q", test.name, skill.Name, skill.Text, expected)
		}
	}
}

func TestOverrideHeaderNamesTheCauseOfAFailure(t *testing.T) {
	for pasted, expected := range map[string]string{
		"---\nname: pdf\n":                        "closing line",
		"---\nname: pdf\n---\n":                   "needs a description",
		"---\n{name: pdf, description: d}\n---\n": "cannot be set",
	} {
		if _, err := overrideHeader(document(pasted), header{Name: "typed"}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: err = %v, expected %q", pasted, err, expected)
		}
	}
}
