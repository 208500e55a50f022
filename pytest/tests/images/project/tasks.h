/* A stand-in for FreeRTOS. It has the names and the data layout that Pawl reads, and no more. */
#pragma once

#include "chip.h"

typedef struct {
    uint32_t count, index, end_value, end_next, end_previous;
} list;

/* As a mutex it has no storage; as a semaphore its storage is itself. */
typedef struct queue {
    struct queue *storage;
    void *write_to, *holder, *read_from;
    list senders, receivers;
    uint32_t count, length, item_size;
} queue;

#define MUTEX                                                                                      \
    {                                                                                              \
        .count = 1, .length = 1                                                                    \
    }
#define SEMAPHORE(name)                                                                            \
    {                                                                                              \
        .storage = &(name), .length = 1                                                            \
    }

void xTaskCreate(void (*function)(void), const char *name, unsigned words, unsigned priority);
_Noreturn void vTaskStartScheduler(void);
void vTaskDelay(unsigned ticks);
void vTaskDelete(void);
void xSemaphoreTake(queue *wanted);
void xSemaphoreGive(queue *given);
