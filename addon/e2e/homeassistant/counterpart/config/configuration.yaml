# Core loads its default integrations, the frontend among them, and hassio by itself.
homeassistant:
  name: Test home
  time_zone: America/Chicago
  country: US
  packages: !include_dir_named packages
recorder:
  commit_interval: 0
  exclude: # recording these thousands would hold up the next restart
    entity_globs: [input_button.crowd_*]
history:
logbook:
mobile_app:
automation: !include automations.yaml
script: !include scripts.yaml
scene: !include scenes.yaml
logger:
  logs: # these two complain of programs that no test needs
    haffmpeg: critical
    homeassistant.components.camera.img_util: critical
