package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/skills"
	"codexbridge/bridge/workspace"
)

// A shelf is the skills of the workspace that a flag names.
type shelf struct {
	*client
	workspace string
}

func (s *shelf) route() string { return workspacePath(s.workspace) + "/skills" }

func (s *shelf) list(cmd *cobra.Command, _ []string) ([]skills.Skill, error) {
	return fetch[[]skills.Skill](cmd.Context(), s.client, http.MethodGet, s.route(), nil)
}

// do calls the route of the skill with this folder, or else with this name.
func (s *shelf) do(cmd *cobra.Command, method, typed string, in, out any) error {
	list, err := s.list(cmd, nil)
	typed = strings.TrimPrefix(strings.TrimSpace(typed), "$")
	i := slices.IndexFunc(list, func(skill skills.Skill) bool { return skill.ID == typed })
	if i < 0 {
		i = slices.IndexFunc(list, func(skill skills.Skill) bool { return strings.EqualFold(skill.Name, typed) })
	}
	if err != nil || i < 0 {
		return cmp.Or(err, fmt.Errorf("workspace %q has no skill %q", s.workspace, typed))
	}
	return s.client.do(cmd.Context(), method, s.route()+"/"+workspace.Token(list[i].ID), in, out)
}

func (s *shelf) get(cmd *cobra.Command, args []string) (skill skills.SkillText, err error) {
	err = s.do(cmd, http.MethodGet, args[0], nil, &skill)
	return skill, err
}

func skillCommand(c *client) *cobra.Command {
	s := &shelf{client: c}
	var description string
	create := query("new NAME TEXT", "Make a skill from its steps or a whole SKILL.md; - reads stdin", func(cmd *cobra.Command, args []string) (skills.SkillText, error) {
		text, err := textOf(cmd, args[1])
		if err != nil {
			return skills.SkillText{}, err
		}
		return fetch[skills.SkillText](cmd.Context(), c, http.MethodPost, s.route(), skills.NewSkill{Name: args[0], Description: description, Text: text})
	}, func(w io.Writer, skill skills.SkillText) { fmt.Fprintln(w, skill.Name) })
	create.Flags().StringVar(&description, "description", "", "when Codex should use it")
	remove := action("delete NAME", "Delete a skill's folder", func(cmd *cobra.Command, args []string) error {
		if !confirm(cmd, fmt.Sprintf("Delete the skill %q with all its files?", args[0])) {
			return errUnconfirmed
		}
		return s.do(cmd, http.MethodDelete, args[0], nil, nil)
	})
	cmd := group("skill", "Manage a workspace's skills",
		query("list", "List the skills, broken ones with their cause", s.list, func(w io.Writer, list []skills.Skill) {
			table := newTable(w)
			defer table.Flush()
			for _, skill := range list {
				state := onOff(skill.Enabled)
				if skill.Problem != "" {
					state = "broken"
				}
				fmt.Fprintf(table, "%s\t%s\t%s\n", skill.Name, state, cmp.Or(skill.Problem, skill.Description))
			}
		}),
		query("show NAME", "Print a skill's SKILL.md", s.get, func(w io.Writer, skill skills.SkillText) { fmt.Fprint(w, skill.Text) }),
		create, asking(remove),
		editCommand("set NAME TEXT", "Replace a skill's SKILL.md; - reads stdin", func(cmd *cobra.Command, args []string, edit skills.Edit) error {
			old, err := s.get(cmd, args)
			if edit.Version = cmp.Or(edit.Version, old.Version); err != nil {
				return err
			}
			return s.do(cmd, http.MethodPut, args[0], edit, nil)
		}),
	)
	cmd.AddCommand(switchCommands("skill", func(cmd *cobra.Command, name string, in api.SkillSwitch) error {
		return s.do(cmd, http.MethodPatch, name, in, nil)
	})...)
	cmd.PersistentFlags().StringVar(&s.workspace, "workspace", workspace.Default, "the workspace's `name`")
	return cmd
}

func onOff(enabled bool) string { return map[bool]string{true: "on", false: "off"}[enabled] }

func switchCommands(what string, send func(*cobra.Command, string, api.SkillSwitch) error) (commands []*cobra.Command) {
	for _, on := range []bool{true, false} {
		commands = append(commands, action(onOff(on)+" NAME", fmt.Sprintf("Switch a %s %s, from the next turn", what, onOff(on)), func(cmd *cobra.Command, args []string) error {
			return send(cmd, args[0], api.SkillSwitch{Enabled: on})
		}))
	}
	return commands
}

// editCommand takes the new text as its last argument.
func editCommand(use, short string, save func(*cobra.Command, []string, skills.Edit) error) *cobra.Command {
	var edit skills.Edit
	cmd := action(use, short, func(cmd *cobra.Command, args []string) (err error) {
		if edit.Text, err = textOf(cmd, args[len(args)-1]); err != nil {
			return err
		}
		return save(cmd, args, edit)
	})
	cmd.Flags().StringVar(&edit.Version, "replaces", "", "fail unless the text still has this `version`, from show --json")
	return cmd
}

func instructionsCommand(c *client) *cobra.Command {
	route := func(cmd *cobra.Command) string {
		if flag := cmd.Flag("workspace"); flag.Changed {
			return workspacePath(flag.Value.String()) + "/instructions"
		}
		return "instructions"
	}
	get := func(cmd *cobra.Command, _ []string) (skills.Instructions, error) {
		return fetch[skills.Instructions](cmd.Context(), c, http.MethodGet, route(cmd), nil)
	}
	earlier := func(cmd *cobra.Command, args []string) (skills.EarlierInstructions, error) {
		return fetch[skills.EarlierInstructions](cmd.Context(), c, http.MethodGet, route(cmd)+"/"+segment(args[0]), nil)
	}
	save := func(cmd *cobra.Command, _ []string, edit skills.Edit) error {
		old, err := get(cmd, nil)
		if edit.Version = cmp.Or(edit.Version, old.Version); err != nil {
			return err
		}
		return c.do(cmd.Context(), http.MethodPut, route(cmd), edit, nil)
	}
	cmd := group("instructions", "Manage the global instructions, or with --workspace, a workspace's AGENTS.md",
		query("show", "Print the instructions", func(cmd *cobra.Command, _ []string) (skills.Instructions, error) {
			in, err := get(cmd, nil)
			if in.Problem != "" {
				err = errors.New(in.Problem)
			}
			return in, err
		}, func(w io.Writer, in skills.Instructions) { fmt.Fprint(w, in.Text) }),
		editCommand("set TEXT", "Replace the instructions; - reads stdin", save),
		query("history", "List the earlier versions, the newest first", func(cmd *cobra.Command, _ []string) ([]skills.InstructionVersion, error) {
			in, err := get(cmd, nil)
			return in.Earlier, err
		}, func(w io.Writer, versions []skills.InstructionVersion) {
			for _, v := range versions {
				fmt.Fprintf(w, "%s  %s  %d bytes\n", v.Version, v.At.Local().Format(time.DateTime), v.Size)
			}
		}),
		query("diff VERSION", "Show what restoring a version would change", earlier, func(w io.Writer, v skills.EarlierInstructions) { fmt.Fprint(w, v.Diff) }),
		action("restore VERSION", "Bring an earlier version back; the present one is kept", func(cmd *cobra.Command, args []string) error {
			v, err := earlier(cmd, args)
			if err != nil {
				return err
			}
			return save(cmd, nil, skills.Edit{Text: v.Text})
		}),
	)
	cmd.PersistentFlags().String("workspace", "", "the workspace's `name`")
	return cmd
}
