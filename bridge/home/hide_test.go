package home

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// viewOf builds a view from entities that are both their state and their entry in the registry.
func viewOf(entities []entity, devices map[string]device, hidden ...HomeThing) *view {
	v := &view{rules: HomeRules{Hidden: hidden}, zone: time.UTC, devices: devices, areas: map[string]area{"den": {Name: "Den"}, "hall": {Name: "Hall"}}}
	for i := range entities {
		entities[i].Attributes = parsed(map[string]any{"entity_id": entities[i].Members})
	}
	v.join(entities, slices.Values(slices.Clone(entities)))
	return v
}

// anyHome has groups that nest and loop, and hides things in each way. It also returns the ids that must be hidden.
func anyHome(r *rand.Rand) (v *view, hidden []string) {
	entities := make([]entity, 12)
	rules := []HomeThing{{Kind: Area, ID: "den"}, {Kind: Domain, ID: "fan"}}
	for i := range entities {
		e := &entities[i]
		e.ID, e.Name, e.Key = fmt.Sprintf("%s.thing_%d", oneOf(r, "light", "light", "light", "group", "group", "lock", "fan"), i), fmt.Sprintf("Thing %d", i), fmt.Sprintf("%032x", i)
		hide := e.domain() == "fan"
		switch r.IntN(16) {
		case 0:
			e.Area, hide = "den", true
		case 1:
			e.Device, hide = "child", true
		case 2:
			rules, hide = append(rules, HomeThing{Kind: Entity, ID: "light.its_old_name", Key: e.Key}), true
		case 3:
			e.Device, e.Area = "child", "hall"
		}
		if hide {
			hidden = append(hidden, e.ID)
		}
	}
	for i := range entities {
		for range oneOf(r, 0, 0, 1, 2) {
			entities[i].Members = append(entities[i].Members, oneOf(r, entities...).ID)
		}
	}
	return viewOf(entities, map[string]device{"parent": {Area: "den"}, "child": {Parent: "parent"}}, rules...), hidden
}

func TestNoTargetReachesWhatIsHiddenOrALockUnasked(t *testing.T) {
	r, calls := seeded(), 0
	for range 1000 {
		v, hidden := anyHome(r)
		target := oneOf(r, append(idsOf(v.where(func(*entity) bool { return true })), " ALL")...)
		entities, err := v.targets(context.Background(), "light", Target{EntityIDs: []string{target}})
		if err != nil {
			continue
		}
		calls++
		reached := idsOf(entities)
		for i := 0; i < len(reached); i++ {
			for _, member := range v.entities[reached[i]].Members {
				if !slices.Contains(reached, member) {
					reached = append(reached, member)
				}
			}
		}
		locks := strings.Count(strings.Join(reached, " "), "lock.")
		if slices.ContainsFunc(hidden, func(id string) bool { return slices.Contains(reached, id) }) || len(v.guards(v.reach(entities...))) < locks {
			t.Fatalf("%s reaches %v, with %v hidden and the guards %v", target, reached, hidden, v.guards(v.reach(entities...)))
		}
	}
	if calls < 200 {
		t.Errorf("only %d calls were allowed", calls)
	}
}

func TestMaskingTakesOutWhatIsHiddenAndNothingElse(t *testing.T) {
	r := seeded()
	for range 300 {
		v, hidden := anyHome(r)
		for id, e := range v.entities {
			text := oneOf(r, id, strings.ToUpper(id), "{{ states."+id+".state }}", "is_state('"+id+"', 'on')", "a.b,"+id, e.Name+" is on.", "entity_id: "+e.Key)
			document := parsed(oneOf[any](r, map[string]any{"a": []any{id}}, map[string]any{id: "its state"}, []any{map[string]any{"entity_id": id, "state": "its state"}}))
			want := slices.Contains(hidden, id)
			if _, err := v.entity(id); (err != nil) != want || (v.conceal(text) != text) != want || v.mentions(document, v.maskIDs) != want {
				t.Fatalf("with %v hidden, %s gives %v, and %q becomes %q", hidden, id, err, text, v.conceal(text))
			}
			if shown := v.show(document).Raw; want && (strings.Contains(shown, "thing") || strings.Contains(shown, "its state")) || !want && shown != document.Raw {
				t.Fatalf("with %v hidden, %s shows as %s", hidden, document, shown)
			}
		}
	}
}

func TestASwitchAndWhatItIsShownAsAreHiddenTogether(t *testing.T) {
	for _, id := range []string{"switch.relay", "lock.gate"} {
		v := viewOf([]entity{{ID: "switch.relay"}, {ID: "lock.gate", Wraps: "switch.relay"}, {ID: "input_text.alarm_code"}}, nil, HomeThing{Kind: Entity, ID: id})
		if len(v.visible) > 0 {
			t.Errorf("with %s hidden, %v shows", id, v.visible)
		}
	}
}

func TestWhatAlwaysAsks(t *testing.T) {
	always := []entity{
		{ID: "lock.a", Device: "opener"}, {ID: "alarm_control_panel.a"}, {ID: "valve.a", Wraps: "switch.tap"}, {ID: "scene.a", Device: "hub"}, {ID: "script.a"}, {ID: "automation.a"},
		{ID: "cover.door", Class: "door"}, {ID: "cover.garage", Class: "garage"}, {ID: "cover.gate", Class: "gate"}, {ID: "cover.unsaid"},
		{ID: "switch.tap"}, {ID: "button.unlatch", Device: "opener"}, {ID: "switch.made", Platform: "template"}, {ID: "button.reboot", Class: "restart"},
		{ID: "button.shut_down", Upkeep: true}, {ID: "media_player.made", Platform: "universal"}, {ID: "button.beside", Device: "channel"},
	}
	free := []entity{{ID: "cover.blind", Class: "blind"}, {ID: "light.opener", Device: "opener"}, {ID: "switch.hub", Device: "hub"}, {ID: "button.bell"}, {ID: "switch.led", Upkeep: true}}
	v := viewOf(slices.Concat(always, free), map[string]device{"channel": {Parent: "opener"}})
	for i, e := range slices.Concat(always, free) {
		if guards := v.guards([]*entity{v.entities[e.ID]}); len(guards) > 0 != (i < len(always)) {
			t.Errorf("%s has the guards %v", e.ID, guards)
		}
	}
}

func TestNoTargetReachesAnAddonsSwitch(t *testing.T) {
	v := viewOf([]entity{
		{ID: "switch.addon", Platform: "hassio"}, {ID: "switch.plug"}, {ID: "light.shown", Wraps: "switch.addon"},
		{ID: "switch.both", Members: []string{"switch.addon", "switch.plug"}}, {ID: "scene.away", Members: []string{"switch.addon"}},
	}, nil)
	for _, id := range []string{"switch.addon", "switch.both", "light.shown", "scene.away"} {
		if _, err := v.targets(t.Context(), domainOf(id), Target{EntityIDs: []string{id}}); !strings.Contains(fmt.Sprint(err), "administers the system") {
			t.Errorf("%s gives %v", id, err)
		}
	}
	if all, err := v.targets(t.Context(), "switch", Target{EntityIDs: []string{"all"}}); fmt.Sprint(idsOf(all)) != "[switch.plug]" {
		t.Errorf("all gives %v, %v", all, err)
	}
}

func TestAnAddressIsNoticedHoweverItIsSpelt(t *testing.T) {
	for text, want := range map[string]bool{
		"https://a.example/x": true, "rtsp://a.example": true, "HTTP:/a.example": true, `http:\\a.example`: true, "http:a.example": true, "//a.example": true,
		"media-source://media_source/local/a.mp3": false, "spotify:track:1": false, "AC/DC": false,
	} {
		if givesAddress(parsed(map[string]any{"media": text})) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestATraceKeepsABlueprintsSecretInput(t *testing.T) {
	lines := viewOf(nil, nil).traceLines(gjson.Parse(`{"blueprint_inputs": {"use_blueprint": {"input": {"api_key": "hunter2"}}},
		"config": {"actions": [{"data": {"message": "hunter2"}}]}, "trace": {"action/0": [{"path": "action/0"}]}}`))
	if text := strings.Join(lines, "\n"); !strings.Contains(text, `"message":"[redacted]"`) {
		t.Error(text)
	}
}

func TestEveryStepIsReviewed(t *testing.T) {
	const key = "0123456789abcdef0123456789abcdef"
	v := viewOf([]entity{{ID: "lock.door", Name: "Door", Key: key}, {ID: "group.all", Members: []string{"lock.door"}}, {ID: "light.a"}}, nil)
	steps := []string{
		`{"action":"lock.unlock","target":{"entity_id":["lock.door"]}}`, `{"service":"Lock.Unlock","entity_id":"light.a, LOCK.DOOR"}`,
		`{"action":"lock.open","data":{"entity_id":"all"}}`, `{"action":"homeassistant.turn_off","data_template":{"entity_id":"group.all"}}`,
		`{"action":"lock.open","target":{"entity_id":"` + key + `"}}`, `{"action":"scene.apply","data":{"entities":{"lock.door":"unlocked"}}}`,
		`{"service_template":"{{ x }}","entity_id":"lock.door"}`, `{"action":"lock.open","target":{"entity_id":"{{ 'lock.door' }}"}}`,
	}
	nests := []string{
		`{"sequence":%s}`, `{"if":[],"then":[%s]}`, `{"if":[],"then":[],"else":[%s]}`, `{"choose":[{"conditions":[],"sequence":[%s]}]}`,
		`{"choose":[],"default":%s}`, `{"repeat":{"count":1,"sequence":[%s]}}`, `{"parallel":[%s]}`, `{"parallel":[[%s]]}`,
	}
	r := seeded()
	for range 500 {
		step := oneOf(r, steps...)
		for range r.IntN(4) {
			step = fmt.Sprintf(oneOf(r, nests...), step)
		}
		review := v.newReview()
		err := review.config(context.Background(), "automation", gjson.Parse(`{"`+oneOf(r, "action", "actions")+`":[`+step+`]}`))
		if err != nil || !strings.Contains(strings.Join(review.warnings, " "), "Door (lock.door), which is a lock") {
			t.Fatalf("%s gives %q, %v", step, review.warnings, err)
		}
	}
}
