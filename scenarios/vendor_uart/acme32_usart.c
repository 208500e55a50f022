/* An interrupt-driven UART driver in a vendor's style. It knows nothing of Pawl.
   With BROKEN, starting a transmission can undo what the handler does to the same register. */
#include "acme32_usart.h"

void HAL_USART_Init(USART_HandleTypeDef *husart)
{
    husart->Instance->CR1 = 0U;
    NVIC_SetPriority(USART1_IRQn, 5U);
    NVIC_ClearPendingIRQ(USART1_IRQn);
    NVIC_EnableIRQ(USART1_IRQn);
}

HAL_StatusTypeDef HAL_USART_Transmit_IT(USART_HandleTypeDef *husart, const uint8_t *pData,
                                        uint16_t Size)
{
    if (husart->TxXferCount != 0U) {
        return HAL_BUSY;
    }
    husart->pTxBuffPtr = pData;
    husart->TxXferCount = Size;
    __DMB();
#ifdef BROKEN
    SET_BIT(husart->Instance->CR1, USART_CR1_TXIE);
#else
    ATOMIC_SET_BIT(husart->Instance->CR1, USART_CR1_TXIE);
#endif
    NVIC_SetPendingIRQ(USART1_IRQn);
    return HAL_OK;
}

HAL_StatusTypeDef HAL_USART_Receive_IT(USART_HandleTypeDef *husart, uint8_t *pData, uint16_t Size)
{
    if (husart->RxXferCount != 0U) {
        return HAL_BUSY;
    }
    const uint32_t primask = __get_PRIMASK();
    __disable_irq();
    husart->pRxBuffPtr = pData;
    husart->RxXferCount = Size;
    SET_BIT(husart->Instance->CR1, USART_CR1_RXIE);
    NVIC_SetPendingIRQ(USART1_IRQn);
    __set_PRIMASK(primask);
    return HAL_OK;
}

void HAL_USART_WaitIdle(const USART_HandleTypeDef *husart)
{
    __disable_irq();
    while (husart->TxXferCount != 0U || husart->RxXferCount != 0U) {
        __DSB();
        __WFI();
        __enable_irq();
        __ISB();
        __disable_irq();
    }
    __enable_irq();
}

void HAL_USART_IRQHandler(USART_HandleTypeDef *husart)
{
    USART_TypeDef *const usart = husart->Instance;
    if ((usart->CR1 & USART_CR1_RXIE) != 0U && (usart->RDR & USART_RDR_VALID) != 0U) {
        *husart->pRxBuffPtr++ = (uint8_t)usart->RDR;
        usart->RDR = 0U;
        if (--husart->RxXferCount == 0U) {
            CLEAR_BIT(usart->CR1, USART_CR1_RXIE);
        }
    }
    if ((usart->CR1 & USART_CR1_TXIE) != 0U && (usart->TDR & USART_TDR_VALID) == 0U) {
        usart->TDR = *husart->pTxBuffPtr++ | USART_TDR_VALID;
        if (--husart->TxXferCount == 0U) {
            CLEAR_BIT(usart->CR1, USART_CR1_TXIE);
        }
    }
}
