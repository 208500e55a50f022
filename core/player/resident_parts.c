/* For parts that lie in the firmware's own image, which nothing saves or restores. */
#include <pawl/harness/parts.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for the ends of PAWL_PART's
 * section. */
__attribute__((weak)) extern const pawl_part_kind *const __start_pawl_parts[];
__attribute__((weak)) extern const pawl_part_kind *const __stop_pawl_parts[];
/* NOLINTEND(bugprone-reserved-identifier) */

const pawl_part_kind *pawl_harness_find_kind(pawl_text name, pawl_text library PAWL_UNUSED)
{
    for (const pawl_part_kind *const *each = __start_pawl_parts; each != __stop_pawl_parts;
         each++) {
        if (pawl_text_is(name, (*each)->name)) {
            return *each;
        }
    }
    return NULL;
}

void pawl_harness_touch(const void *bulky PAWL_UNUSED)
{
}
