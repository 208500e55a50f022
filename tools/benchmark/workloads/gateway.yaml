name: Five seconds of the gateway
firmware: gateway.c
parts:
  key: {type: button, pin: 16}
  door: {type: button, pin: 17}
steps:
  - delay: 220ms
  - press: {part-id: key, for: 15ms, bounce: 1ms}
  - wait-serial: "key 1\n"
  - delay: 610ms
  - write-serial: R1
  - wait-serial: "relay 1\n"
  - delay: 330ms
  - press: {part-id: door, for: 400ms, bounce: 4ms}
  - wait-serial: "archived 1\n"
  - delay: 900ms
  - press: {part-id: key, for: 20ms, bounce: 600us}
  - wait-serial: "key 2\n"
  - delay: 740ms
  - press: {part-id: door, for: 250ms, bounce: 2ms}
  - wait-serial: "archived 2\n"
  - delay: 800ms
  - write-serial: R0
  - wait-serial: "relay 0\n"
  - delay: 650ms
  - press: {part-id: key, for: 10ms, bounce: 2ms}
  - wait-serial: "key 3\n"
