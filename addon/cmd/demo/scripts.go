package main

import (
	_ "embed"
	"time"

	"codexbridge/bridge/codex/codextest"
)

//go:embed tour.md
var tour string

const menu = `This is a scripted demo: Codex and its sandbox are real, but no model is reading your messages. Try one of these:

- **Tell me what you can do**
- **Run a command**
- **Write a file**
- **Plan the porch light**, with Plan switched on
- **Work through a checklist**
- **Draw a sunset**

Or one of these, on a made-up home:

- **Why did my hallway automation not fire last night?**
- **Turn the porch light on at sunset**
- **Chart last week's energy**
- **Check my home for unavailable devices**
- **Show the temperature**
- **Unlock the front door**`

const plan = `# Porch light at dusk

1. Write an automation that fires at sunset.
2. Have it turn on the porch light.
3. Read the file back to check it.`

const automation = `alias: Porch light at dusk
triggers:
  - trigger: sun
    event: sunset
actions:
  - action: light.turn_on
    target:
      entity_id: light.porch
`

func say(text string) codextest.Step { return codextest.Say(text).Paced(6, 20*time.Millisecond) }

func addScripts(cloud *codextest.Cloud) {
	addHomeScripts(cloud)
	think := func(text string) codextest.Step { return codextest.Think(text).Paced(5, 20*time.Millisecond) }

	cloud.Script("", say(menu))
	cloud.Script("Tell me what you can do",
		think("**Planning a short tour**\n\nA list of abilities, a table of the modes and one example should cover it."),
		say(tour),
	)
	cloud.Script("Run a command",
		say("I'll run a short loop in the sandbox, so that you can watch its output arrive."),
		codextest.Run(`for step in 1 2 3 4 5; do sleep 0.6; echo "Step $step of 5"; done`),
		say("Open the step above to see what became of the command. Edit mode asks before it runs one like this; Full auto does not."),
	)
	cloud.Script("Write a file",
		say("I'll draft an automation for the porch light."),
		codextest.AddFile("porch-light.yaml", automation),
		think("**Refining the draft**\n\nIt is already dim before sunset, so the light should come on earlier, and softly."),
		codextest.Patch(
			"*** Update File: porch-light.yaml",
			"@@",
			"     event: sunset",
			`+    offset: "-00:20:00"`,
			" actions:",
			"   - action: light.turn_on",
			"     target:",
			"-      entity_id: light.porch",
			"+      area_id: porch",
			"+    data:",
			"+      brightness_pct: 60",
		),
		say("Open the steps above to see each change to `porch-light.yaml` as a diff. Edit mode asks before it changes a file, and Observe never changes one."),
	)
	cloud.Script("Plan the porch light",
		say("One thing first. Codex asks this only while Plan is on."),
		codextest.Ask("When should the light come on?", "At sunset: Follows the seasons.", "At 18:00: The same time all year."),
		codextest.Propose(plan).Paced(6, 20*time.Millisecond),
	)
	for _, prompt := range []string{"Implement this plan", "Work through a checklist"} {
		cloud.Script(prompt,
			codextest.Checklist("[>] Write the automation", "[ ] Check the file"),
			say("First the automation."),
			codextest.AddFile("porch-light.yaml", automation),
			codextest.Checklist("[x] Write the automation", "[>] Check the file"),
			say("Now I'll read it back."),
			codextest.Run("cat porch-light.yaml"),
			codextest.Checklist("[x] Write the automation", "[x] Check the file"),
			say("That was the last step."),
		)
	}
	cloud.Script("Draw a sunset",
		codextest.Draw("A sun setting behind hills"),
		say("The demo draws this picture by code. With an account, a model paints what you describe."),
	)
	cloud.Script("Goal: ", codextest.CompleteGoal(), say("A real model would work until the goal is reached. The demo declares it done."))
}
