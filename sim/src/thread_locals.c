/* Finds the firmware's thread-local variables, of which the host keeps one copy. */
#include "sim.h"

#include "host_objects.h"

/* The executable comes first. */
static int find_in_first(struct dl_phdr_info *object, size_t size PAWL_UNUSED, void *found)
{
    for (unsigned i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_TLS) {
            *(pawl_sim_locals *)found = (pawl_sim_locals){
                .live = object->dlpi_tls_data,
                .size = segment->p_memsz,
                .image = (const char *)(object->dlpi_addr + segment->p_vaddr),
                .image_size = segment->p_filesz,
            };
        }
    }
    return true;
}

pawl_sim_locals pawl_sim_find_locals(void)
{
    pawl_sim_locals found = {0};
    dl_iterate_phdr(find_in_first, &found);
    return found;
}
