name: A thread blocks on a pin and on the UART
firmware: thread_io.c
steps:
  - repeat:
      times: 2
      steps:
        - delay: 10ms
        - set-pin: {pin: 16, value: 0}
        - delay: 10ms
        - set-pin: {pin: 16, value: 1}
        - delay: 10ms
        - write-serial: "hi\n"
  - wait-serial: "hi\nhi\ndone"
