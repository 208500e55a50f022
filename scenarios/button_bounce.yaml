name: A bouncing contact counts as one press
firmware: button_led.c
parts:
  button: {type: button, pin: 16}
  led: {type: led, pin: 25}
steps:
  - delay: 10ms
  - press: {part-id: button, for: 20ms, bounce: {for: 5ms, times: 4}}
  - wait-serial: "count 1\n"
  - expect-blink: {pin: led, on: 100ms, off: 100ms, times: 3, tolerance: 1ms}
  - expect-hold: {pin: led, value: off, for: 1s} # A second count would blink again.

  - set-control: {part-id: button, control: pressed, value: 1, bounce: 5ms}
  - wait-serial: "count 2\n"
