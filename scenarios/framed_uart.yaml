name: A stalled frame times out, and the next one is understood
firmware: framed_uart.c
steps:
  - write-serial: [2, 10]
  - delay: 15ms
  - write-serial: [20, 30]
  - wait-serial: {text: "ack 2\n", timeout: 1ms}
  - delay: 5ms
  - write-serial: [3, 1]
  - delay: 19ms
  - wait-serial: {text: "timeout\n", timeout: 2ms}
  - delay: 5ms
  - write-serial: [1, 7]
  - delay: 1ms
  - write-serial: [8]
  - wait-serial: {text: "nak\n", timeout: 1ms}
