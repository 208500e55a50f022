name: A busy-wait on a pin sees each change
firmware: gpio_polling.c
steps:
  - repeat:
      times: 2
      steps:
        - expect-hold: {pin: 3, value: 0, for: 2ms}
        - set-pin: {pin: 2, value: 1}
        - wait-pin: {pin: 3, value: 1, timeout: 1ms}
        - expect-hold: {pin: 3, value: 1, for: 2ms}
        - set-pin: {pin: 2, value: 0}
        - wait-pin: {pin: 3, value: 0, timeout: 1ms}
