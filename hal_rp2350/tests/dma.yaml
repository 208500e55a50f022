name: DMA copies, writes and reads, and a cancelled read stops
firmware: dma.c
steps:
  - write-serial: "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN"
  - wait-serial: "over the FIFO.\n"
  - delay: 1ms
  - write-serial: "OPQRSTUVWXYZ0123456789abcdefghijklmnopqrstuvwxyz<>"
  - wait-serial: "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789abc"
  - delay: 1ms
  - write-serial: "part"
  - wait-serial: "xyz<>part|cancelled\n"
  - write-serial: "later"
  - wait-serial: "later"
