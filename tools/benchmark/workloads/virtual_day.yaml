name: A day with a press each second
firmware: ../../../scenarios/button_led.c
steps:
  - repeat:
      times: 86400
      steps:
        - set-pin: {pin: 16, value: 0}
        - delay: 20ms
        - set-pin: {pin: 16, value: 1}
        - delay: 980ms
  - wait-serial: "count 86400\n"
