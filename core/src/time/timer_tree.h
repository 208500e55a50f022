/* Sleeping waiters, as a treap: a search tree by deadline that is also a heap by scattered rank,
   and so is about 2 ln n deep whatever the deadlines are. Unlike a pairing heap it keeps equal
   deadlines in order of arrival, and no single operation pays for earlier ones. */
#pragma once

#include <pawl/detail/shared_timers.h>

/* ---- Single steps, which a shared tree takes one mask at a time ---- */

/* A hash of the address, so that the tree's shape depends on who sleeps and not on history. One
   multiplication alone would leave the waiters of some arrays in order. */
static inline uint16_t pawl_timer_tree_rank(const pawl_waiter *waiter)
{
    const uint32_t golden_ratio = 0x9E3779B1;
    const uint32_t spread = (uint32_t)(uintptr_t)waiter * golden_ratio;
    return (uint16_t)((spread ^ spread >> 15) * golden_ratio >> 16);
}

static inline bool pawl_timer_tree_is_above(const pawl_waiter *node, const pawl_waiter *newcomer)
{
    return PAWL_LIKELY(node && node->rank >= newcomer->rank);
}

static inline pawl_waiter **pawl_timer_tree_side(pawl_waiter *node, uint64_t deadline_us)
{
    return node->deadline_us <= deadline_us ? &node->later : &node->earlier;
}

/* Puts the waiter at the link. The subtree that stood there is to be split around it. */
static inline pawl_timer_split pawl_timer_split_begin(pawl_waiter **link, pawl_waiter *waiter)
{
    const pawl_timer_split split = {*link, &waiter->earlier, &waiter->later};
    *link = waiter;
    return split;
}

/* While there is a rest. */
static inline void pawl_timer_split_step(pawl_timer_split *split, uint64_t deadline_us)
{
    pawl_waiter *node = split->rest;
    if (node->deadline_us <= deadline_us) {
        *split->earlier = node;
        split->earlier = &node->later;
        split->rest = node->later;
    } else {
        *split->later = node;
        split->later = &node->earlier;
        split->rest = node->earlier;
    }
}

static inline void pawl_timer_split_end(const pawl_timer_split *split)
{
    *split->earlier = NULL;
    *split->later = NULL;
}

/* The two subtrees of the waiter at the link are to take its place. */
static inline pawl_timer_zip pawl_timer_zip_begin(pawl_waiter **link)
{
    return (pawl_timer_zip){link, (*link)->earlier, (*link)->later};
}

/* Returns whether more steps are needed. */
static inline bool pawl_timer_zip_step(pawl_timer_zip *zip)
{
    if (!zip->earlier || !zip->later) {
        *zip->link = zip->earlier ? zip->earlier : zip->later;
        return false;
    }
    if (zip->earlier->rank >= zip->later->rank) {
        *zip->link = zip->earlier;
        zip->link = &zip->earlier->later;
        zip->earlier = zip->earlier->later;
    } else {
        *zip->link = zip->later;
        zip->link = &zip->later->earlier;
        zip->later = zip->later->earlier;
    }
    return true;
}

/* As pawl_timer_tree_find. If `gives_up` is not null it is asked before each node, and once it
   says so no node is touched again, and the result means nothing. */
static inline pawl_waiter **pawl_timer_tree_search(pawl_waiter **link, const pawl_waiter *waiter,
                                                   bool (*gives_up)(const void *context),
                                                   const void *context)
{
    for (pawl_waiter *node; !(gives_up && gives_up(context)) && (node = *link) != waiter;) {
        if (!pawl_timer_tree_is_above(node, waiter)) {
            return NULL;
        }
        pawl_waiter **among_equals =
            node->deadline_us == waiter->deadline_us
                ? pawl_timer_tree_search(&node->earlier, waiter, gives_up, context)
                : NULL;
        if (among_equals) {
            return among_equals;
        }
        link = pawl_timer_tree_side(node, waiter->deadline_us);
    }
    return link;
}

/* ---- Whole operations, for a tree that one context owns ---- */

/* The waiter brings its deadline and rank. */
static inline void pawl_timer_tree_insert(pawl_waiter **link, pawl_waiter *waiter)
{
    const uint64_t deadline_us = waiter->deadline_us;
    while (pawl_timer_tree_is_above(*link, waiter)) {
        link = pawl_timer_tree_side(*link, deadline_us);
    }
    pawl_timer_split split = pawl_timer_split_begin(link, waiter);
    while (split.rest) {
        pawl_timer_split_step(&split, deadline_us);
    }
    pawl_timer_split_end(&split);
}

/* The link to the earliest waiter of a tree that is not empty. */
static inline pawl_waiter **pawl_timer_tree_earliest(pawl_waiter **link)
{
    while ((*link)->earlier) {
        link = &(*link)->earlier;
    }
    return link;
}

static inline void pawl_timer_tree_remove_earliest(pawl_waiter **link)
{
    *link = (*link)->later;
}

/* The link to a waiter, or NULL. Equal deadlines may lie on both sides of a node. */
static inline pawl_waiter **pawl_timer_tree_find(pawl_waiter **link, const pawl_waiter *waiter)
{
    return pawl_timer_tree_search(link, waiter, NULL, NULL);
}

static inline void pawl_timer_tree_remove(pawl_waiter **link)
{
    pawl_timer_zip zip = pawl_timer_zip_begin(link);
    while (pawl_timer_zip_step(&zip)) {
    }
}
