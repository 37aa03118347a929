package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"codexbridge/bridge/api"
	"codexbridge/bridge/prose"
	"codexbridge/bridge/task"
)

const maxPreview = 10000

func taskCommand(c *client) *cobra.Command {
	order := func(route, short string) *cobra.Command {
		return action(route+" ID", short, func(cmd *cobra.Command, args []string) error {
			return c.do(cmd.Context(), http.MethodPost, taskPath(args[0], route), nil, nil)
		})
	}
	return group("task", "Hand Codex standing jobs",
		newTaskCommand(c), setTaskCommand(c), runTaskCommand(c), deleteTaskCommand(c), previewTaskCommand(),
		order("pause", "Stop the task from starting by itself"),
		order("resume", "Let the task start again, from now on"),
		order("stop", "Cancel the task's run"),
		query("list", "List the tasks, with their next runs and last outcomes", func(cmd *cobra.Command, _ []string) ([]task.Task, error) {
			list, err := fetch[task.TaskList](cmd.Context(), c, http.MethodGet, "tasks", nil)
			return list.Tasks, err
		}, printTasks),
		query("show ID", "Show the task's settings and instructions", readTask[task.TaskDetail](c), printTask),
		query("history ID", "List the task's runs, newest first", readTask[[]task.TaskRun](c, "runs"), printTaskRuns),
		query("automation ID", "Print an automation that starts the task and waits for its result",
			readTask[task.TaskAutomation](c, "automation"), func(w io.Writer, a task.TaskAutomation) { fmt.Fprint(w, a.YAML) }),
	)
}

func taskPath(id string, rest ...string) string {
	return strings.Join(append([]string{"tasks", segment(id)}, rest...), "/")
}

func readTask[T any](c *client, rest ...string) func(*cobra.Command, []string) (T, error) {
	return func(cmd *cobra.Command, args []string) (T, error) {
		return fetch[T](cmd.Context(), c, http.MethodGet, taskPath(args[0], rest...), nil)
	}
}

func newTaskCommand(c *client) *cobra.Command {
	var flags *taskFlags
	cmd := query("new TITLE INSTRUCTIONS", "Make a task and print its id; - reads the instructions from stdin", func(cmd *cobra.Command, args []string) (made task.TaskDetail, err error) {
		var in task.NewTask
		in.Title = args[0]
		if in.Instructions, err = textOf(cmd, args[1]); err != nil {
			return made, err
		}
		if err := flags.apply(&in.TaskSpec); err != nil {
			return made, err
		}
		return fetch[task.TaskDetail](cmd.Context(), c, http.MethodPost, "tasks", in)
	}, func(w io.Writer, made task.TaskDetail) { fmt.Fprintln(w, made.ID) })
	cmd.Example = `  codex-bridge task new Briefing "Summarise notes.md" --at 7:00 --days mon,thu
  codex-bridge task new Door "Who is there?" --entity binary_sensor.bell --to on --camera camera.porch`
	flags = addTaskFlags(cmd, c)
	return cmd
}

func setTaskCommand(c *client) *cobra.Command {
	var flags *taskFlags
	cmd := query("set ID", "Change what the flags name, and leave the rest", func(cmd *cobra.Command, args []string) (task.TaskDetail, error) {
		old, err := readTask[task.TaskDetail](c)(cmd, args)
		if err != nil {
			return old, err
		}
		spec := task.TaskSpec{TaskSettings: old.TaskSettings, TaskTexts: old.TaskTexts}
		if err := flags.apply(&spec); err != nil {
			return old, err
		}
		return fetch[task.TaskDetail](cmd.Context(), c, http.MethodPut, taskPath(args[0]), task.TaskUpdate{Version: old.Version, TaskSpec: spec})
	}, printTask)
	flags = addTaskFlags(cmd, c)
	flags.text("title", "the new `title`", func(t *task.TaskSpec) *string { return &t.Title })
	flags.add("instructions", "the new `text`, or - for stdin", func(t *task.TaskSpec, typed string) (err error) {
		t.Instructions, err = textOf(cmd, typed)
		return err
	})
	return cmd
}

func runTaskCommand(c *client) *cobra.Command {
	var in task.TaskStart
	var variables map[string]string
	var wait bool
	cmd := query("run ID", "Run the task now", func(cmd *cobra.Command, args []string) (task.TaskRun, error) {
		in.Variables, _ = json.Marshal(variables)
		run, err := fetch[task.TaskRun](cmd.Context(), c, http.MethodPost, taskPath(args[0], "runs"), in)
		if err == nil && wait {
			err = c.follow(cmd.Context(), "", func(e api.Event) error {
				if e.Changed != "all" && e.Changed != "tasks" {
					return nil
				}
				runs, err := readTask[[]task.TaskRun](c, "runs")(cmd, args)
				if i := slices.IndexFunc(runs, func(r task.TaskRun) bool { return r.ID == run.ID }); i >= 0 && !runs[i].Outcome.Open() {
					run, err = runs[i], errDone
				}
				return err
			})
		}
		if err == nil && !run.Outcome.Open() && run.Outcome != task.Completed && run.Outcome != task.Quiet {
			err = fmt.Errorf("the run ended as %s: %s", run.Outcome, run.Reason)
		}
		return run, err
	}, func(w io.Writer, run task.TaskRun) { printTaskRuns(w, []task.TaskRun{run}) })
	cmd.Flags().BoolVar(&wait, "wait", false, "wait for its end, and exit 0 only if it went well")
	cmd.Flags().StringVar(&in.RequestID, "request-id", "", "an `id` of your own; a repeat starts nothing new")
	cmd.Flags().Func("var", "give Codex this `NAME=VALUE` as data; may be repeated", func(typed string) error { return addPair(&variables, typed) })
	return cmd
}

func deleteTaskCommand(c *client) *cobra.Command {
	cmd := action("delete ID", "Delete the task and its history; its chats stay", func(cmd *cobra.Command, args []string) error {
		doomed, err := readTask[task.TaskDetail](c)(cmd, args)
		if err != nil {
			return err
		} else if !confirm(cmd, fmt.Sprintf("Delete the task %q?", doomed.Title)) {
			return errUnconfirmed
		}
		return c.do(cmd.Context(), http.MethodDelete, taskPath(args[0]), nil, nil)
	})
	return asking(cmd)
}

func previewTaskCommand() *cobra.Command {
	var line, zoneName, after string
	var count int
	cmd := query("preview", "Print the times at which a cron line would run; needs no server", func(*cobra.Command, []string) ([]time.Time, error) {
		zone, err := time.LoadLocation(cmp.Or(strings.TrimSpace(zoneName), "Local"))
		if err != nil {
			return nil, fmt.Errorf("--zone: %q is not a time zone; they are named like America/Chicago", zoneName)
		}
		from := time.Now()
		if after != "" && from.UnmarshalText([]byte(strings.Replace(strings.ToUpper(strings.TrimSpace(after)), " ", "T", 1))) != nil {
			return nil, errors.New("--after must be an RFC 3339 time, such as 2030-03-01T12:00:00Z")
		} else if count < 1 || count > maxPreview {
			return nil, fmt.Errorf("--count must be from 1 to %d", maxPreview)
		}
		schedule, err := task.ParseCron(line, zone)
		if err != nil {
			return nil, err
		}
		return task.Upcoming(schedule, from, count), nil
	}, func(w io.Writer, times []time.Time) {
		for _, t := range times {
			fmt.Fprintln(w, t.Format(time.RFC3339))
		}
	})
	cmd.Flags().StringVar(&line, "cron", "", "the five-field `line`")
	cmd.Flags().StringVar(&zoneName, "zone", "", "the time `zone` (default: this machine's)")
	cmd.Flags().StringVar(&after, "after", "", "begin after this RFC 3339 `time` (default: now)")
	cmd.Flags().IntVar(&count, "count", 3, "how many times to print")
	cmd.MarkFlagRequired("cron")
	return cmd
}

// homeTime shows a time as the server gave it, which is in the home's zone.
func homeTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Format("2006-01-02 15:04")
}

func taskStanding(t task.Task) (next string, last task.RunOutcome) {
	if next, last = homeTime(t.Next), "-"; t.Paused {
		next = "paused"
	}
	if t.Last != nil {
		last = t.Last.Outcome
	}
	return next, last
}

func printTasks(w io.Writer, tasks []task.Task) {
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "ID\tNEXT\tLAST\tTITLE\tWHEN\tPROBLEM")
	for _, t := range tasks {
		next, last := taskStanding(t)
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", t.ID, next, last, t.Title, t.When, cmp.Or(prose.OneLine(t.Problem), "-"))
	}
}

func formatSeconds(seconds *int) string {
	if seconds == nil {
		return ""
	}
	return (time.Duration(*seconds) * time.Second).String()
}

func printTask(w io.Writer, t task.TaskDetail) {
	next, last := taskStanding(t.Task)
	var cooldown, dailyCap, search string
	if t.Trigger != nil {
		cooldown = formatSeconds(t.Trigger.CooldownSeconds)
	}
	if t.DailyCap != nil && (t.Trigger != nil || t.Automations) {
		dailyCap = fmt.Sprint(*t.DailyCap)
	}
	if t.LiveSearch {
		search = "live"
	}
	for _, line := range [][2]string{
		{"Title", t.Title}, {"When", t.When}, {"Next", next}, {"Last", string(last)}, {"Problem", t.Problem},
		{"Workspace", t.Workspace}, {"Chat", t.Chat}, {"Camera", t.Camera}, {"Mode", string(t.Mode)},
		{"Model", strings.TrimSpace(t.Model + " " + t.Effort)}, {"Limit", formatSeconds(t.LimitSeconds)},
		{"Cool-down", cooldown}, {"Daily cap", dailyCap}, {"Search", search},
		{"Notify", string(t.Notify)}, {"Send to", strings.Join(t.Destinations.To, ", ")}, {"Answer", string(t.Answer)},
	} {
		if line[1] != "" {
			fmt.Fprintf(w, "%-10s %s\n", line[0]+":", line[1])
		}
	}
	fmt.Fprintf(w, "\n%s\n", t.Instructions)
}

func printTaskRuns(w io.Writer, runs []task.TaskRun) {
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintln(table, "DUE\tSTARTED\tENDED\tOUTCOME\tCHAT\tREASON")
	for _, r := range runs {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", homeTime(r.Due), homeTime(r.Started), homeTime(r.Ended),
			r.Outcome, cmp.Or(r.Chat, "-"), prose.OneLine(r.Reason))
	}
}
