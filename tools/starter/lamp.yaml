# yaml-language-server: $schema=scenario.schema.json
name: A press lights the lamp for 30 s
firmware: main.c
parts:
  button: {type: button, pin: 16}
  lamp: {type: led, pin: 25}
steps:
  - expect-hold: {pin: lamp, value: off, for: 1s}
  - press: button
  - wait-serial: "on\n"
  - expect-blink: {pin: lamp, on: 30s, off: 1s, times: 1, tolerance: 5ms}
  - wait-serial: "off\n"
