name: The guard runs before the loggers, which take turns
firmware: pipeline.c
steps:
  - delay: 50ms
  - set-pin: {pin: 16, value: 0}
  - expect-order: [sampler, guard, logger#1, sampler, guard, logger#2]
  - expect-pin: {pin: 25, value: 1}
  - wait-serial: "level 1\nlevel 1\n"
