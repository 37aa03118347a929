package house

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

const hallway = "hallway_motion"

const hallwayConfig = `{"id": "hallway_motion", "alias": "Hallway light on motion",
	"triggers": [{"trigger": "state", "entity_id": "binary_sensor.hallway_motion", "to": "on"}],
	"conditions": [{"condition": "state", "entity_id": "input_boolean.guest_mode", "state": "off"}],
	"actions": [{"action": "light.turn_on", "target": {"entity_id": "light.hallway"}}]}`

func (h *House) furnish(size int) {
	add := func(id, name, area, state string, attributes object) {
		h.entities[id] = &entity{id: id, name: name, area: area, state: state, attributes: attributes, changed: time.Now().Add(-time.Hour)}
	}
	measuring := func(class, unit string) object {
		return object{"device_class": class, "unit_of_measurement": unit, "state_class": "measurement"}
	}
	add("light.porch", "Porch light", "porch", "off", nil)
	add("light.hallway", "Hallway light", "hallway", "off", nil)
	add("light.sofa", "Sofa lamp", "living_room", "on", object{"brightness": 140})
	add("light.bedside", "Bedside lamp", "bedroom", "off", nil)
	add("lock.front_door", "Front door", "hallway", "locked", nil)
	add("binary_sensor.hallway_motion", "Hallway motion", "hallway", "off", object{"device_class": "motion"})
	add("input_boolean.guest_mode", "Guest mode", "", "on", nil)
	add("sensor.living_room_temperature", "Living room temperature", "living_room", "20.6", measuring("temperature", "°C"))
	add("sensor.garden_moisture", "Garden moisture", "garden", "unavailable", measuring("moisture", "%"))
	add("sensor.front_door_battery", "Front door battery", "hallway", "12", measuring("battery", "%"))
	add("sensor.grid_energy", "From the grid", "", "8412.6", measuring("energy", "kWh"))
	add("sensor.solar_energy", "From the sun", "", "3120.4", measuring("energy", "kWh"))
	h.load("automation", hallway, hallwayConfig)
	for i := len(h.entities); i < size; i++ {
		add(fmt.Sprintf("sensor.plug_%d_power", i), fmt.Sprintf("Plug %d power", i), fmt.Sprintf("room_%d", i%200), strconv.Itoa(i%900), measuring("power", "W"))
	}
}

// lastNight is the run of the hallway's automation that its condition stopped.
func lastNight() object {
	year, month, day := time.Now().In(zone).Date()
	at := time.Date(year, month, day-1, 23, 42, 7, 0, zone)
	trigger := object{"entity_id": "binary_sensor.hallway_motion", "from_state": object{"state": "off"}, "to_state": object{"state": "on"}}
	step := func(path string, n time.Duration, key string, value object) []object {
		return []object{{"path": path, "timestamp": at.Add(n * time.Second), key: value}}
	}
	return object{
		"run_id": "1", "item_id": hallway, "script_execution": "failed_conditions", "last_step": "condition/0/entity_id/0",
		"timestamp": object{"start": at}, "config": gjson.Parse(hallwayConfig).Value(),
		"trace": object{
			"trigger/0":               step("trigger/0", 0, "changed_variables", object{"trigger": trigger}),
			"condition/0/entity_id/0": step("condition/0/entity_id/0", 1, "result", object{"result": false, "state": "on", "wanted_state": "off"}),
		},
	}
}

func meters() (all []object) {
	for _, id := range []string{"sensor.grid_energy", "sensor.solar_energy"} {
		all = append(all, object{"statistic_id": id, "display_unit_of_measurement": "kWh", "has_sum": true})
	}
	return all
}

// sumEnergy returns a meter's synthetic consumption from start to end, both multiples of 5 minutes.
func sumEnergy(id string, start, end time.Time) float64 {
	const meanWattHours = 38 // in 5 minutes
	total := 0.0
	for at := start.In(zone); at.Before(end); at = at.Add(5 * time.Minute) {
		wattHours := math.Round(meanWattHours * (1 + 0.3*math.Sin(float64(at.Weekday())*1.3) + 0.2*math.Sin(float64(at.Hour())/4)))
		if id == "sensor.solar_energy" {
			wattHours = 1.75*meanWattHours - wattHours
		}
		total += wattHours
	}
	return total / 1000
}

// getEnergyRows returns a row for each period. Like Core, it widens the span to whole days, weeks and months.
func getEnergyRows(id, period string, start, end time.Time) (rows []object) {
	year, month, day := start.Date()
	var getNext func(time.Time) time.Time
	switch period {
	case "day":
		start = time.Date(year, month, day, 0, 0, 0, 0, zone)
		getNext = func(t time.Time) time.Time { return t.AddDate(0, 0, 1) }
	case "week":
		start = time.Date(year, month, day-(int(start.Weekday())+6)%7, 0, 0, 0, 0, zone)
		getNext = func(t time.Time) time.Time { return t.AddDate(0, 0, 7) }
	case "month":
		start = time.Date(year, month, 1, 0, 0, 0, 0, zone)
		getNext = func(t time.Time) time.Time { return t.AddDate(0, 1, 0) }
	default:
		length := time.Hour
		if period == "5minute" {
			length = 5 * time.Minute
		}
		start = start.Add(length - 1).Truncate(length)
		getNext = func(t time.Time) time.Time { return t.Add(length) }
	}
	for at := start; at.Before(end); at = getNext(at) {
		rows = append(rows, object{"start": at.UnixMilli(), "change": sumEnergy(id, at, getNext(at))})
	}
	return rows
}

// history makes up a reading a minute, around the entity's state. What is not a number is on for a while each evening.
func (h *House) history(id, _ string, start, end time.Time) (rows []object) {
	for at := start; at.Before(end) && h.entities[id] != nil; at = at.Add(time.Minute) {
		state := map[bool]string{true: "on", false: "off"}[at.Hour() >= 18 && at.Hour() < 23]
		if usual, err := strconv.ParseFloat(h.entities[id].state, 64); err == nil {
			state = fmt.Sprintf("%.1f", usual*(1-0.08*math.Cos(float64(at.Hour()*60+at.Minute()-240)*math.Pi/720)))
		}
		rows = append(rows, object{"s": state, "lu": at.Unix()})
	}
	return rows
}
