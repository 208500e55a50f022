/* A model of the UART, and a test that sends and receives at once. The far end sends one byte more
   than is asked for, which must stay in the register. */
#include "acme32_usart.h"

#include <pawl/pawl.h>
#include <pawl/test.h>

#include <string.h>

static const uint8_t incoming[] = "ab!";
static const uint8_t outgoing[] = "xy";
static unsigned bytes_in, bytes_out;

static USART_HandleTypeDef husart1 = {.Instance = USART1};

static void byte_arrives(void)
{
    USART1->RDR = incoming[bytes_in++] | USART_RDR_VALID;
    pawl_irq_pend(USART1_IRQn);
}

static void byte_leaves(void)
{
    PAWL_ASSERT((uint8_t)USART1->TDR == outgoing[bytes_out++]);
    USART1->TDR = 0;
    pawl_irq_pend(USART1_IRQn);
}

/* What the driver did to a data register starts the hardware's next step. */
static void USART1_IRQHandler(void)
{
    static unsigned arrivals = 1, departures;
    HAL_USART_IRQHandler(&husart1);

    if (arrivals == bytes_in && !(USART1->RDR & USART_RDR_VALID) && incoming[arrivals]) {
        arrivals++;
        pawl_test_event(byte_arrives, 1);
    }
    if (departures == bytes_out && USART1->TDR & USART_TDR_VALID) {
        departures++;
        pawl_test_event(byte_leaves, 1);
    }
}

int main(void)
{
    static uint8_t received[4];
    pawl_irq_attach(USART1_IRQn, USART1_IRQHandler, 1);
    HAL_USART_Init(&husart1);
    pawl_test_event(byte_arrives, 1);

    PAWL_ASSERT(HAL_USART_Receive_IT(&husart1, received, 2) == HAL_OK);
    PAWL_ASSERT(HAL_USART_Transmit_IT(&husart1, outgoing, 2) == HAL_OK);
    HAL_USART_WaitIdle(&husart1);
    PAWL_ASSERT(!strcmp((const char *)received, "ab"));
    return 0;
}
