name: The remote sets the temperature, and reads the fan's speed
extends: thermostat.header.yaml
steps:
  - write-serial: {part-id: remote, text: "set 19\n"}
  - wait-serial: {part-id: remote, text: "saved\n", timeout: 100ms}
  - wait-pwm: {pin: fan, duty: 25%, timeout: 110ms}
  - write-serial: {part-id: remote, text: "set 90\n"}
  - wait-serial: {part-id: remote, text: "error\n", timeout: 50ms}
  - delay: 2s
  - write-serial: {part-id: remote, text: "rpm\n"}
  - wait-serial: {part-id: remote, pattern: "rpm {1170..1230}", timeout: 50ms}
