name: Five seconds of the fan controller
firmware: controller.c
parts:
  up: {type: button, pin: 16}
  down: {type: button, pin: 17}
  tacho: {type: button, pin: 18}
steps:
  - delay: 300ms
  - press: {part-id: up, for: 80ms, bounce: 2ms}
  - wait-serial: "level 1\n"
  - delay: 450ms
  - press: {part-id: up, for: 120ms}
  - wait-serial: "level 2\n"
  - repeat:
      times: 6
      steps:
        - delay: 170ms
        - press: {part-id: tacho, for: 3ms}
  - delay: 600ms
  - write-serial: "up\n"
  - wait-serial: "level 3\n"
  - delay: 700ms
  - press: {part-id: down, for: 60ms, bounce: 3ms}
  - wait-serial: "level 2\n"
  - delay: 800ms
  - press: {part-id: up, for: 40ms, bounce: 300us}
  - wait-serial: "level 3\n"
  - delay: 850ms
  - write-serial: "status\n"
  - wait-serial: "saved 3, turns 6\n"
