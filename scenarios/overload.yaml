name: A periodic task misses deadlines under load, and recovers
firmware: overload.c
parts:
  button: {type: button, pin: 16}
  heartbeat: {type: led, pin: 25}
steps:
  - expect-blink: {pin: heartbeat, on: 10ms, off: 10ms, times: 2}
  - delay: 5ms
  - press: {part-id: button, for: 1ms}
  - expect-hold: {pin: heartbeat, value: on, for: 38ms}
  - wait-serial: {text: "missed 3\n", timeout: 2ms}
  - delay: 26ms
  - expect-blink: {pin: heartbeat, on: 10ms, off: 10ms, times: 3}
