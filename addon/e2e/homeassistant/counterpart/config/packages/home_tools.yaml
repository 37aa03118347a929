# For the tests of the home tools.
input_boolean:
  hall_motion: { name: Hall motion }
  hall_guests: { name: Hall guests }
  porch_dusk: { name: Porch dusk }
  diary: { name: Confidential Diary }
  remote_gone: { name: Remote gone }
input_number:
  remote_charge: { min: 0, max: 100, initial: 80 }
input_text:
  wifi: { name: Wifi, mode: password, initial: hunter2-wifi }
  mood: { name: Private Mood, initial: calm }
group:
  inner_things: { entities: [lock.kitchen_door, light.bed_light] }
  outer_things: { entities: [group.inner_things] }
  mixed_things: { entities: [input_boolean.diary, input_boolean.hall_guests] }
cover:
  - { platform: group, name: Inner covers, entities: [cover.garage_door] }
  - { platform: group, name: Outer covers, entities: [cover.inner_covers, cover.kitchen_window] }
template:
  - sensor:
      - name: Remote battery
        device_class: battery
        unit_of_measurement: "%"
        state: "{{ states('input_number.remote_charge') }}"
      - name: Remote signal
        state: good
        availability: "{{ is_state('input_boolean.remote_gone', 'off') }}"
        attributes:
          password: hunter2-attribute
          stream: rtsp://viewer:hunter2-stream@cam.example/live
  - button: # with no unique id, so not in the registry
      - name: Let them in
        press: [{ action: lock.unlock, entity_id: lock.front_door }]
automation:
  - id: from_a_package
    alias: From a package
    triggers: [{ trigger: event, event_type: never_fired }]
    actions: [{ variables: { street: !secret street } }]
