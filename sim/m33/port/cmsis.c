/* The stand-in for the CMSIS core, on the core's own registers. */
#include <pawl/port/port.h>
#include <pawl_cmsis.h>

enum { AIRCR_KEY = _VAL2FLD(SCB_AIRCR_VECTKEY, 0x05FA) };

static unsigned line_of(int irq)
{
    PAWL_REQUIRE_LINE((unsigned)irq);
    return (unsigned)irq;
}

static void write_bit(volatile uint32_t *bits, int irq)
{
    if (irq >= 0) {
        __COMPILER_BARRIER();
        pawl_nvic_write(bits, line_of(irq));
        pawl_synchronise();
    }
}

static uint32_t read_bit(const volatile uint32_t *bits, int irq)
{
    return irq >= 0 && pawl_nvic_read(bits, line_of(irq));
}

static volatile uint8_t *priority_of(int irq)
{
    enum { FIRST_CONFIGURABLE = 4 };
    return irq >= 0 ? &NVIC->IPR[line_of(irq)]
                    : &SCB->SHPR[PAWL_SYSTEM_VECTORS + irq - FIRST_CONFIGURABLE];
}

void pawl_cmsis_set_priority(int irq, uint8_t priority)
{
    *priority_of(irq) = priority;
}

uint8_t pawl_cmsis_priority(int irq)
{
    return *priority_of(irq);
}

void pawl_cmsis_set_base_priority(uint8_t priority)
{
    __asm__ volatile("msr basepri, %0" : : "r"(priority) : "memory");
}

/* NOLINTBEGIN(bugprone-reserved-identifier): CMSIS names these. */

void NVIC_SetPriorityGrouping(uint32_t grouping)
{
    SCB->AIRCR = AIRCR_KEY | _VAL2FLD(SCB_AIRCR_PRIGROUP, grouping);
}

uint32_t NVIC_GetPriorityGrouping(void)
{
    return _FLD2VAL(SCB_AIRCR_PRIGROUP, SCB->AIRCR);
}

void NVIC_EnableIRQ(int irq)
{
    write_bit(PAWL_NVIC_ENABLE, irq);
}

void NVIC_DisableIRQ(int irq)
{
    write_bit(PAWL_NVIC_DISABLE, irq);
}

void NVIC_SetPendingIRQ(int irq)
{
    write_bit(PAWL_NVIC_PENDING, irq);
}

void NVIC_ClearPendingIRQ(int irq)
{
    write_bit(PAWL_NVIC_UNPEND, irq);
}

uint32_t NVIC_GetEnableIRQ(int irq)
{
    return read_bit(PAWL_NVIC_ENABLE, irq);
}

uint32_t NVIC_GetPendingIRQ(int irq)
{
    return read_bit(PAWL_NVIC_PENDING, irq);
}

uint32_t NVIC_GetActive(int irq)
{
    return read_bit(NVIC->IABR, irq);
}

void NVIC_SystemReset(void)
{
    for (;;) {
        SCB->AIRCR = AIRCR_KEY | SCB_AIRCR_SYSRESETREQ_Msk;
    }
}

uint32_t __get_PRIMASK(void)
{
    return pawl_primask();
}

void __set_PRIMASK(uint32_t mask)
{
    pawl_set_primask(mask);
}

uint32_t __get_BASEPRI(void)
{
    uint32_t priority;
    __asm__ volatile("mrs %0, basepri" : "=r"(priority));
    return priority;
}

uint32_t __get_IPSR(void)
{
    return pawl_active_vector();
}

void __SEV(void)
{
    __asm__ volatile("sev" ::: "memory");
}

void __WFE(void)
{
    __asm__ volatile("wfe" ::: "memory");
}

/* NOLINTEND(bugprone-reserved-identifier) */

/* The core's monitor holds the reservation, on a word of no other use. */
static uint32_t reserved_word;

void pawl_cmsis_reserve(void)
{
    __asm__ volatile("ldrex r0, %0" : : "Q"(reserved_word) : "r0", "memory");
}

bool pawl_cmsis_release(void)
{
    uint32_t has_failed;
    __asm__ volatile("strex %0, %2, %1"
                     : "=&r"(has_failed), "=Q"(reserved_word)
                     : "r"(0)
                     : "memory");
    return !has_failed;
}
