name: A thread waits for a slow modem, and the heartbeat goes on
firmware: modem.c
parts:
  button: {type: button, pin: 16}
  heartbeat: {type: led, pin: 25}
  sent: {type: led, pin: 15}
steps:
  - delay: 10ms
  - press: {part-id: button}
  - wait-serial: "AT\n"
  - expect-blink: {pin: heartbeat, on: 50ms, off: 50ms, times: 1}
  - wait-serial: {text: "AT\n", timeout: 200ms}
  - write-serial: "OK\n"
  - wait-serial: "AT+SEND=1\n"
  - expect-hold: {pin: sent, value: 0, for: 100ms}
  - write-serial: "OK\n"
  - expect-pin: {pin: sent, value: 1}
