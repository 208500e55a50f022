name: A slow clock does not drift, and a fast one runs only while it is used
firmware: low_power.c
parts:
  led: {type: led, pin: 25}
steps:
  - set-pin: {pin: 16, value: 0}
  - wait-serial: "timing; may doze\n"
  - delay: 1200ms
  - set-pin: {pin: 16, value: 1}
  - wait-serial: "held for 12 tenths; may standby\n"

  # The 16-bit counter wraps 300 times.
  - delay: 10min
  - expect-edges:
      pin: led
      tolerance: 2ms
      edges: [{value: on, after: 1300ms}]
  - expect-blink: {pin: led, on: 20ms, off: 2480ms, times: 3, tolerance: 1ms}
