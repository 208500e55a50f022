#include "access.h"

#include "stores.h"

#include <alloca.h>
#include <string.h>

enum { STAGED_MAX = 1 << 30 };

void (*pawl_access_unfinished)(void);
void (*pawl_access_observer)(pawl_access piece, bool is_write);

pawl_job_range pawl_access_unheard;

/* No stop lies between leaving something here and taking it, so snapshots need not hold it. */
static struct {
    pawl_access access;
    uint8_t *bytes;
} unfinished;

bool pawl_access_is_unreduced;

void pawl_access_start(void)
{
    unfinished.bytes = pawl_host_reserve(STAGED_MAX, false);
    pawl_access_is_unreduced = pawl_job_in_hand->order.unreduced;
    pawl_stores_start();
}

/* ---- Rivals ---- */

bool pawl_access_contested_by_threads(const void *address, size_t size, bool is_write)
{
    pawl_standing standing = pawl_machine.course.among_threads;
    standing.open_as = pawl_sim.masked ? 0 : standing.open_as;
    return !pawl_access_is_thread_local(address) &&
           pawl_sharing_contested((uintptr_t)address, size, is_write, PAWL_AMONG_THREADS, standing);
}

bool pawl_access_is_threatened(const void *address, size_t size)
{
    const unsigned level = pawl_access_level();
    const uint8_t thread_bit = level ? 0 : pawl_machine.course.among_threads.open_as;
    return pawl_sharing_is_threatened(address, size, PAWL_AMONG_LEVELS, (uint8_t)(1U << level)) ||
           (thread_bit &&
            pawl_sharing_is_threatened(address, size, PAWL_AMONG_THREADS, thread_bit));
}

/* ---- Pieces ---- */

static const pawl_job_range *range_around(const pawl_job_range *ranges, size_t count,
                                          const void *address)
{
    while (count) {
        const pawl_job_range *middle = ranges + count / 2;
        if ((uintptr_t)address < middle->start) {
            count /= 2;
        } else if ((uintptr_t)address < middle->end) {
            return middle;
        } else {
            count -= count / 2 + 1;
            ranges = middle + 1;
        }
    }
    return NULL;
}

/* Whether a pointer, a long or the like starts there. Only static data has a type by its address;
   for the rest the code must tell. */
static bool starts_whole(const void *address, pawl_access access)
{
    const pawl_job *job = pawl_job_in_hand;
    if (!pawl_host_is_static(address)) {
        return access.size == sizeof(void *) &&
               range_around(job->whole_code, job->whole_code_count, (const char *)access.code - 1);
    }
    const pawl_job_range *run = range_around(job->wholes, job->whole_count, address);
    return run && ((uintptr_t)address - run->start) % sizeof(void *) == 0;
}

static pawl_access piece_at(pawl_access whole, size_t offset)
{
    char *address = (char *)whole.address + offset;
    const size_t left = whole.size - offset;
    const size_t size = left >= sizeof(void *) && starts_whole(address, whole) ? sizeof(void *)
                        : left < PAWL_WORD                                     ? left
                                                                               : PAWL_WORD;
    return (pawl_access){address, size, whole.code};
}

static bool is_contested(const void *address, size_t size, bool is_write)
{
    return pawl_access_contested(address, size, is_write) || pawl_access_is_unreduced;
}

static void step_before(const void *address, size_t size, bool is_write)
{
    const bool contested = is_contested(address, size, is_write);
    if (!pawl_machine.course.in_hardware) {
        pawl_moves_step(PAWL_STOP_ACCESS, contested);
        pawl_machine.course.steps += pawl_access_words(size) - 1;
    }
}

static inline bool is_observed(const void *address, size_t size)
{
    return pawl_access_is_heard() &&
           (pawl_access_is_threatened(address, size) ||
            pawl_sharing_is_threatened(address, size, PAWL_AMONG_LEVELS, 1));
}

static inline void report(pawl_access piece, bool is_write)
{
    if (is_observed(piece.address, piece.size)) {
        pawl_access_observer(piece, is_write);
    }
}

/* Whether the access must be made piece by piece. */
static bool needs_care(const void *address, size_t size, bool is_write)
{
    const bool contested = is_contested(address, size, is_write);
    return is_observed(address, size) || (contested && !pawl_machine.course.in_hardware);
}

static bool copy_needs_care(const void *destination, const void *source, size_t size)
{
    const bool for_source = needs_care(source, size, false);
    return needs_care(destination, size, true) || for_source;
}

static bool pass_over(size_t steps)
{
    return pawl_machine.course.in_hardware || pawl_access_pass_over(steps);
}

static void copy_piece(pawl_access store, const void *source)
{
    uint64_t value = 0;
    step_before(source, store.size, false);
    memcpy(&value, source, store.size);
    report((pawl_access){(void *)source, store.size, store.code}, false);
    step_before(store.address, store.size, true);
    memcpy(store.address, &value, store.size);
    report(store, true);
}

static void copy_words(void *destination, const void *source, size_t size, const void *code)
{
    for (size_t offset = 0; offset < size;) {
        pawl_access piece = piece_at((pawl_access){destination, size, code}, offset);
        const size_t loaded = piece_at((pawl_access){(void *)source, size, code}, offset).size;
        piece.size = loaded > piece.size ? loaded : piece.size;
        copy_piece(piece, (const char *)source + offset);
        offset += piece.size;
    }
}

/* ---- Loads ---- */

static void mend(void)
{
    memcpy(unfinished.access.address, unfinished.bytes, unfinished.access.size);
}

static void mend_later(pawl_access access)
{
    unfinished.access = access;
    memcpy(unfinished.bytes, access.address, access.size);
    pawl_access_unfinished = mend;
}

static void load_in_pieces(pawl_access load)
{
    uint8_t *seen = memset(alloca(load.size), 0, load.size);
    for (size_t offset = 0; offset < load.size;) {
        const pawl_access piece = piece_at(load, offset);
        step_before(piece.address, piece.size, false);
        memcpy(seen + offset, piece.address, piece.size);
        report(piece, false);
        offset += piece.size;
    }
    if (memcmp(seen, load.address, load.size) != 0) {
        mend_later(load);
        memcpy(load.address, seen, load.size);
    }
}

/* The source of a struct copy never came, so there was no store to speak of. */
static void await_source(void)
{
}

void pawl_access_load(const void *address, size_t size, const void *code)
{
    if (pawl_access_unfinished == await_source && unfinished.access.size == size) {
        const pawl_access store = unfinished.access;
        pawl_access_forget();
        if (copy_needs_care(store.address, address, size) ||
            !pass_over(2 * pawl_access_words(size))) {
            /* The host's own copy follows, and its result is then replaced by this one's. */
            copy_words(store.address, address, size, code);
            mend_later(store);
        }
        return;
    }
    pawl_access_settle();
    if (!pawl_machine.runs_firmware || !size) {
        return;
    }
    const pawl_access load = {(void *)address, size, code};
    if (size <= PAWL_WORD) {
        step_before(address, size, false);
        report(load, false);
    } else if (needs_care(address, size, false) || !pass_over(pawl_access_words(size))) {
        load_in_pieces(load);
    }
}

/* ---- Stores ---- */

static void report_store(void)
{
    report(unfinished.access, true);
}

static void report_store_later(pawl_access store)
{
    if (pawl_access_observer) {
        unfinished.access = store;
        pawl_access_unfinished = report_store;
    }
}

/* The host has stored all. This takes back all but the first piece, and stores them in turn. */
static void store_other_pieces(void)
{
    const pawl_access store = unfinished.access;
    const pawl_access first = piece_at(store, 0);
    uint8_t *value = memcpy(alloca(store.size), store.address, store.size);
    memcpy((char *)store.address + first.size, unfinished.bytes + first.size,
           store.size - first.size);
    report(first, true);
    for (size_t offset = first.size; offset < store.size;) {
        const pawl_access piece = piece_at(store, offset);
        step_before(piece.address, piece.size, true);
        memcpy(piece.address, value + offset, piece.size);
        report(piece, true);
        offset += piece.size;
    }
}

static void store_in_pieces(pawl_access store)
{
    const pawl_access first = piece_at(store, 0);
    step_before(first.address, first.size, true);
    if (first.size == store.size) {
        report_store_later(store);
        return;
    }
    mend_later(store);
    pawl_access_unfinished = store_other_pieces;
}

/* The host loads after this returns, so it is given what the target would have loaded earlier. */
static void store_bit_field(pawl_access group, size_t word)
{
    const size_t left = group.size - word * PAWL_WORD;
    const pawl_access store = {(char *)group.address + word * PAWL_WORD,
                               left < PAWL_WORD ? left : PAWL_WORD, group.code};
    uint32_t stale = 0;
    is_contested(group.address, group.size, true);
    step_before(store.address, store.size, false);
    memcpy(&stale, store.address, store.size);
    report(store, false);
    step_before(store.address, store.size, true);
    memcpy(store.address, &stale, store.size);
    report_store_later(store);
}

void pawl_access_store(void *address, size_t size, const void *code)
{
    pawl_access_settle();
    if (!pawl_machine.runs_firmware || !size) {
        return;
    }
    const pawl_access store = {address, size, code};
    const unsigned kind = pawl_stores_kind(store);
    if (kind == PAWL_STORE_PLAIN) {
        if (size <= PAWL_WORD) {
            step_before(address, size, true);
            report_store_later(store);
        } else if (needs_care(address, size, true) || !pass_over(pawl_access_words(size))) {
            store_in_pieces(store);
        }
    } else if (kind == PAWL_STORE_COPY) {
        unfinished.access = store;
        pawl_access_unfinished = await_source;
    } else if (kind >= PAWL_STORE_BIT_FIELD) {
        store_bit_field(store, kind - PAWL_STORE_BIT_FIELD);
    }
}

/* ---- Accesses that the explorer makes for the firmware ---- */

void pawl_access_before(const void *address, size_t size, bool is_write)
{
    pawl_access_settle();
    if (pawl_machine.runs_firmware && size) {
        step_before(address, size, is_write);
    }
}

void pawl_access_after(const void *address, size_t size, bool is_write, const void *code)
{
    if (pawl_machine.runs_firmware) {
        report((pawl_access){(void *)address, size, code}, is_write);
    }
}

/* As the target's library does, these go by words where the addresses allow it, else by bytes. */
static size_t part_in_words(uintptr_t addresses, size_t size)
{
    return addresses % PAWL_WORD ? 0 : size - size % PAWL_WORD;
}

void pawl_access_copy(void *destination, const void *source, size_t size, const void *code)
{
    pawl_access_settle();
    char *to = destination;
    const char *from = source;
    const bool goes_down = to > from && to < from + size;
    const size_t worded = goes_down ? 0 : part_in_words((uintptr_t)to | (uintptr_t)from, size);
    if (!pawl_machine.runs_firmware ||
        (!copy_needs_care(to, from, size) &&
         pass_over(2 * (pawl_access_words(worded) + size - worded)))) {
        memmove(to, from, size);
        return;
    }
    copy_words(to, from, worded, code);
    for (size_t i = worded; i < size; i++) {
        const size_t offset = goes_down ? size - 1 - i : i;
        copy_piece((pawl_access){to + offset, 1, code}, from + offset);
    }
}

void pawl_access_fill(void *destination, int byte, size_t size, const void *code)
{
    pawl_access_settle();
    const size_t worded = part_in_words((uintptr_t)destination, size);
    if (!pawl_machine.runs_firmware || (!needs_care(destination, size, true) &&
                                        pass_over(pawl_access_words(worded) + size - worded))) {
        memset(destination, byte, size);
        return;
    }
    for (size_t offset = 0; offset < size;) {
        const pawl_access piece = piece_at(
            (pawl_access){destination, offset < worded ? worded : offset + 1, code}, offset);
        step_before(piece.address, piece.size, true);
        memset(piece.address, byte, piece.size);
        report(piece, true);
        offset += piece.size;
    }
}
