#ifndef ACME32_USART_H
#define ACME32_USART_H

#include "acme32.h"

typedef enum { HAL_OK, HAL_BUSY } HAL_StatusTypeDef;

typedef struct {
    USART_TypeDef *Instance;
    const uint8_t *pTxBuffPtr;
    __IO uint16_t TxXferCount;
    uint8_t *pRxBuffPtr;
    __IO uint16_t RxXferCount;
} USART_HandleTypeDef;

void HAL_USART_Init(USART_HandleTypeDef *husart);
HAL_StatusTypeDef HAL_USART_Transmit_IT(USART_HandleTypeDef *husart, const uint8_t *pData,
                                        uint16_t Size);
HAL_StatusTypeDef HAL_USART_Receive_IT(USART_HandleTypeDef *husart, uint8_t *pData, uint16_t Size);
void HAL_USART_WaitIdle(const USART_HandleTypeDef *husart);
void HAL_USART_IRQHandler(USART_HandleTypeDef *husart);

#endif
