name: Edges and levels wake all their waiters, and old edges wake nobody
firmware: gpio_edges.c
steps:
  - delay: 10ms
  - set-pin: {pin: 2, value: 1} # No change, so no edge.
  - delay: 10ms
  - set-pin: {pin: 2, value: 0}
  - delay: 10ms
  - set-pin: {pin: 2, value: z}
  - delay: 30ms
  - set-pin: {pin: 2, value: 0}
  - wait-serial: "high fall low any; rise any; fall fresh any; "
