/* The device header of an imaginary chip, in the way that vendors write them. */
#ifndef ACME32_H
#define ACME32_H

typedef enum { SysTick_IRQn = -1, USART1_IRQn = 37 } IRQn_Type;

#define __NVIC_PRIO_BITS 4U /* NOLINT(bugprone-reserved-identifier) */
#include "core_cm4.h"

typedef struct {
    __IO uint32_t RDR;
    __IO uint32_t TDR;
    __IO uint32_t CR1;
} USART_TypeDef;

#define USART1_BASE 0x40013800UL
#define USART1 ((USART_TypeDef *)USART1_BASE)

/* Set by whoever fills a data register, and cleared by whoever empties it. */
#define USART_RDR_VALID (1UL << 8)
#define USART_TDR_VALID (1UL << 8)
#define USART_CR1_RXIE (1UL << 5)
#define USART_CR1_TXIE (1UL << 7)

#define SET_BIT(REG, BIT) ((REG) |= (BIT))
#define CLEAR_BIT(REG, BIT) ((REG) &= ~(BIT))
#define ATOMIC_SET_BIT(REG, BIT)                                                                   \
    do {                                                                                           \
    } while (__STREXW(__LDREXW(&(REG)) | (BIT), &(REG)) != 0U)

#endif
