name: The stop button preempts a long computation
firmware: urgent_button.c
parts:
  stop: {type: button, pin: 16}
  motor: {type: led, pin: 15}
limits:
  latency: {guard: 400}
  masked: 300
  stack: 1024
steps:
  - delay: 30ms
  - set-control: {part-id: stop, control: pressed, value: 1}
  - expect-pin: {pin: motor, value: off}
  - delay: 10ms
  - set-control: {part-id: stop, control: pressed, value: 0}
  - expect-pin: {pin: motor, value: on}
  - delay: 100ms
