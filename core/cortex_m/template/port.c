/* Interrupts, sleep and failure. */
#include <pawl/port/port.h>

#undef NDEBUG
#include <assert.h>

void pawl_port_irq_attach(unsigned line, void (*handler)(void), unsigned priority)
{
    pawl_nvic_set_vector(PAWL_IRQ_VECTOR(PAWL_IRQ_OF(line)), handler);
    pawl_nvic_set_priority(PAWL_IRQ_OF(line), priority);
}

/* A chip with deeper sleep states chooses among them here, by pawl_idle_depth. */
void pawl_port_sleep(void)
{
    __asm__ volatile("dsb\n\twfi" ::: "memory");
}

/* It ends as a failed `assert` does, in newlib or picolibc. */
void pawl_fail(pawl_fault fault, const char *message, const pawl_site *site,
               const pawl_site *earlier PAWL_UNUSED)
{
    pawl_port_mask();
    const char *text = fault == PAWL_FAULT_ASSERT ? site->text : message;
    __assert_func(site ? site->file : "Pawl", site ? (int)site->line : 0, NULL,
                  text ? text : "misuse");
}
