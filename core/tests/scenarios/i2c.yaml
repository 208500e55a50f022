name: I2C moves every size, shares its bus, and stays sound through timeouts and faults
firmware: i2c.c
parts:
  chip: {type: i2c-registers, sda: 6, scl: 7, address: 0x48}
  other: {type: i2c-registers, sda: 6, scl: 7, address: 0x20}
  elsewhere: {type: i2c-registers, sda: 4, scl: 5, address: 0x49}
steps:
  - expect-transfer: {part-id: chip, write: [0x10, 0], read: []}
  - expect-transfer: {part-id: chip, write: [0x10], read: [0]}
  - wait-transfer: {part-id: chip, write: [0x10, 11, any, 25, ...]}
  - wait-serial: "nak twice\n"
  - inject-fault: {part-id: chip, fault: nak, times: 2}
  - wait-serial: "nak a byte\n"
  - inject-fault: {part-id: chip, fault: nak, byte: 40}
  - repeat:
      times: 2
      steps:
        - wait-serial: "stretch\n"
        - inject-fault: {part-id: chip, fault: stretch, for: 20ms}
  - wait-serial: "stick\n"
  - inject-fault: {part-id: other, fault: stuck, for: 10ms}
  - wait-serial: "done\n"
  - expect-control: {part-id: chip, control: registers, at: 0x0F, value: [0, 11, {min: 17, max: 19}]}
