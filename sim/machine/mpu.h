/* The MPU of a foreign image's core, with the registers of Armv7-M or of Armv8-M. While it is on,
   `cpu.is_protected` is set. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void mpu_start(void);
void mpu_reset(void);

bool mpu_has(uint32_t address);
uint32_t mpu_read(uint32_t address, unsigned size);
void mpu_write(uint32_t address, unsigned size, uint32_t value);

typedef enum { MPU_READ = 1, MPU_WRITE = 2, MPU_EXECUTE = 4 } mpu_use;

/* Null if the running code may use the address so. Otherwise words for the fault, which last until
   the next call. */
const char *mpu_objection(uint32_t address, mpu_use use);
