name: Blinks keep their length while 32 bits of microseconds wrap
firmware: button_led.c
start-time: 4294.8s # The wrap is at 4294.967296 s, within the first blink.
steps:
  - delay: 10ms
  - repeat:
      times: 3
      steps:
        - set-pin: {pin: 16, value: 0}
        - expect-edges:
            pin: 25
            tolerance: 1ms
            edges:
              - {value: 1, after: 0ms}
              - {value: 0, after: 100ms}
              - {value: 1, after: 100ms}
        - set-pin: {pin: 16, value: 1}
        - delay: 1s
        - expect-pin: {pin: 25, value: 0}
  - wait-serial: "count 3\n"
