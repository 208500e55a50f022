name: The UART keeps input until it is read, and serves whole reads and writes
firmware: uart.c
steps:
  - delay: 2ms
  - write-serial: "one\ntw"
  - delay: 10ms
  - write-serial: "o\nfar too long\n\n"
  - wait-serial: "<one\n><two\n><far too>< long\n><\n>"
  - write-serial: [0, 255]
  - delay: 10ms
  - write-serial: [13, 10, 128, 4, 111, 107]
  - wait-serial: [0, 255, 13, 10, 128, 4]
  - wait-serial: "!ok\n"
