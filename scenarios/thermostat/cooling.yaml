name: The fan follows the room, and every change is logged
extends: thermostat.header.yaml
explore: true
steps:
  - wait-serial: {pattern: "ready, set to {20..25} C"}
  - expect-transfer: {part-id: sensor, write: [0], read: [0x14, 0]}
  - wait-control: {part-id: display, control: registers, at: 0, value: [20, 22], timeout: 10ms}
  - expect-pwm: {pin: fan, duty: 0%, rate: 25kHz}

  # Two degrees too warm.
  - set-control: {part-id: sensor, control: registers, at: 0, value: 0x1800}
  - wait-pwm: {pin: fan, duty: 50%, rate: 25kHz, timeout: 110ms}
  - wait-control: {part-id: log, control: memory, at: 0, value: [24, 50], timeout: 60ms}

  # The knob limits the fan.
  - set-control: {part-id: limiter, control: level, value: 1V}
  - wait-pwm: {pin: fan, duty: 30%, timeout: 110ms}
  - wait-transfer: {part-id: log, write: [0x02, 0, 0, 2, 24, 30], timeout: 10ms}
  - expect-control: {part-id: alarm, control: "on", value: false}
