name: A handler preempts work, and its time does not count towards it
firmware: preempted_work.c
steps:
  - delay: 2ms
  - set-pin: {pin: 2, value: 1}
  - expect-edges:
      pin: 4
      tolerance: 500us
      edges:
        - {value: 1, after: 0ms}
        - {value: 0, after: 3ms}
  - set-pin: {pin: 2, value: 0} # This edge is not routed.
  - expect-edges:
      pin: 3
      edges:
        - {value: 0, after: 4ms, tolerance: 1ms}
