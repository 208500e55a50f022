name: One press blinks the LED three times
firmware: button_led.c
parts:
  button: {type: button, pin: 16}
  led: {type: led, pin: 25}
steps:
  - expect-hold: {pin: led, value: off, for: 10ms}
  - press: button
  - wait-serial: "count 1"
  - expect-blink: {pin: led, on: 100ms, off: 100ms, times: 3}
  - expect-hold: {pin: led, value: off, for: 1s}
