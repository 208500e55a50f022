name: A serial command sets the duty cycle
firmware: dimmer.c
parts:
  led: {type: led, pin: 25}
steps:
  - write-serial: "duty 250\n"
  - wait-serial: "usage: duty 0..100\n"
  - expect-hold: {pin: led, value: off, for: 50ms}

  - write-serial: "duty 25\n"
  - wait-serial: {text: "ok\n", timeout: 10ms}
  - wait-pin: {pin: led, value: on, timeout: 20ms}
  - expect-duty: {pin: led, duty: 25%, for: 1s, tolerance: 1%}
