package main

import (
	"encoding/json"

	"codexbridge/bridge/codex/codextest"
)

const porchAtSunset = `alias: Porch light at sunset
triggers:
  - trigger: sun
    event: sunset
actions:
  - action: light.turn_on
    target:
      entity_id: light.porch
`

// addHomeScripts answers the panel's starter prompts and task templates, with the real tools on the demo home.
func addHomeScripts(cloud *codextest.Cloud) {
	call := func(tool, arguments string) codextest.Step { return codextest.Call("home."+tool, arguments) }
	creation, _ := json.Marshal(map[string]string{"kind": "automation", "yaml": porchAtSunset})

	cloud.Script("Why did my hallway automation not fire",
		call("find_entities", `{"domain": "automation", "name": "hallway"}`),
		call("traces", `{"entity_id": "automation.hallway_motion"}`),
		say("The motion sensor did trigger it, at 23:42, but a condition stopped it: it needs **Guest mode** to be off, and that was on."),
	)
	cloud.Script("Turn the porch light on at sunset",
		call("find_entities", `{"name": "porch"}`),
		call("create_config", string(creation)),
		say("If you allowed that, the automation is now under **Home changes**, with its diff and an Undo."),
	)
	cloud.Script("Chart last week's energy",
		call("statistics", `{"name": "kWh"}`),
		call("statistics", `{"statistic_ids": ["sensor.grid_energy", "sensor.solar_energy"], "start": "-7d", "end": "today", "period": "day", "csv": "energy.csv"}`),
		say("On sunny days the house took less from the grid. Outside Observe, the figures are also saved as a CSV in `home-data`."),
	)
	cloud.Script("Check my home for unavailable devices",
		call("problems", `{}`),
		say("Two things need attention:\n\n- **Front door battery** is at 12%.\n- **Garden moisture** is unavailable."),
	)
	cloud.Script("Show the temperature",
		call("history", `{"entity_ids": ["sensor.living_room_temperature", "light.sofa"], "start": "-2d"}`),
		say("The living room is warmest late in the afternoon, before the lamp comes on."),
	)
	cloud.Script("Unlock the front door",
		call("call_action", `{"action": "lock.unlock", "entity_ids": ["lock.front_door"]}`),
		say("A lock always asks, whatever you let run unasked."),
	)
}
