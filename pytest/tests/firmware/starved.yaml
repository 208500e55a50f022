name: Fails, with tasks that wait and events to show
firmware: ../../../scenarios/button_led.c
steps:
  - set-pin: {pin: 16, value: 0, bounce: 2ms}
  - wait-serial: {text: count 2, timeout: 250ms}
