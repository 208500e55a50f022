name: Without inheritance the control loop waits for an unrelated job
firmware: inversion.c
defines: NO_INHERITANCE
steps:
  - expect-edges: {pin: 15, edges: [{value: 1, after: 58ms}]}
