name: SPI reaches each chip of its bus, and a cancelled transfer lets go of its own
firmware: spi.c
parts:
  flash:
    {type: spi-flash, sck: 10, mosi: 11, miso: 12, cs: 13, erase-time: 10ms, memory: {0x1000: [0x12, 0x34]}}
  twin: {type: spi-flash, sck: 10, mosi: 11, miso: 12, cs: 2, id: 0xC22017}
steps:
  - expect-transfer: {part-id: flash, write: [3, 0, 0x0F, 0xFF, ...], read: [any, any, any, any, 0xFF, 0x12, ...]}
  - wait-control: {part-id: flash, control: busy, value: true}
  - wait-control: {part-id: flash, control: memory, at: 0x1000, value: [0xFF, 0xFF], timeout: 11ms}
  - wait-serial: "nak\n"
  - inject-fault: {part-id: flash, fault: nak}
  - wait-serial: "stick\n"
  - inject-fault: {part-id: twin, fault: stuck, for: 10ms}
  - wait-serial: "done\n"
