name: With a mutex the control loop waits only for the holder
firmware: inversion.c
steps:
  - expect-edges: {pin: 15, edges: [{value: 1, after: 8ms}]}
