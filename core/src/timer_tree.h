/* Sleeping waiters, as a treap: a search tree by deadline that is also a heap by scattered rank,
   and so is about 2 ln n deep whatever the deadlines are. Unlike a pairing heap it keeps equal
   deadlines in order of arrival, and no single operation pays for earlier ones. */
#pragma once

#include <pawl/waiter.h>

/* The waiter brings its deadline and rank. */
static inline void pawl_timer_tree_insert(pawl_waiter **link, pawl_waiter *waiter)
{
    const uint64_t deadline_us = waiter->deadline_us;
    pawl_waiter *node;
    while ((node = *link) && node->rank >= waiter->rank) {
        link = node->deadline_us <= deadline_us ? &node->later : &node->earlier;
    }
    *link = waiter;

    /* The subtree that stood here is split around the waiter. */
    pawl_waiter **earlier = &waiter->earlier;
    pawl_waiter **later = &waiter->later;
    while (node) {
        if (node->deadline_us <= deadline_us) {
            *earlier = node;
            earlier = &node->later;
            node = node->later;
        } else {
            *later = node;
            later = &node->earlier;
            node = node->earlier;
        }
    }
    *earlier = NULL;
    *later = NULL;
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
    for (pawl_waiter *node; (node = *link) != waiter;) {
        if (!node || node->rank < waiter->rank) {
            return NULL;
        }
        pawl_waiter **among_equals = node->deadline_us == waiter->deadline_us
                                         ? pawl_timer_tree_find(&node->earlier, waiter)
                                         : NULL;
        if (among_equals) {
            return among_equals;
        }
        link = node->deadline_us <= waiter->deadline_us ? &node->later : &node->earlier;
    }
    return link;
}

/* Zips the waiter's two subtrees together in its place. */
static inline void pawl_timer_tree_remove(pawl_waiter **link)
{
    pawl_waiter *earlier = (*link)->earlier;
    pawl_waiter *later = (*link)->later;
    while (earlier && later) {
        if (earlier->rank >= later->rank) {
            *link = earlier;
            link = &earlier->later;
            earlier = earlier->later;
        } else {
            *link = later;
            link = &later->earlier;
            later = later->earlier;
        }
    }
    *link = earlier ? earlier : later;
}
