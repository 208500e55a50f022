name: Serving a crowd masks for one waiter at a time
firmware: crowded_streams.c
limits:
  masked: 450
steps:
  - wait-serial: "served 48"
