name: A stalled card holds the sensor up, and nothing is lost
firmware: back_pressure.c
steps:
  - wait-serial: "stored 3\n"
  - delay: 5ms
  - set-pin: {pin: 16, value: 0}
  # Each of the three stages holds what it is working on, and the channels hold the rest.
  - delay: 90ms
  - expect-hold: {pin: 25, value: 1, for: 1s}
  - set-pin: {pin: 16, value: z}
  - wait-serial: "stored 7\nstored 11\nstored 15\nstored 19\nstored 23\n"
