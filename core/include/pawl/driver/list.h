/* An intrusive list in order of arrival, for whoever writes a primitive. Every operation takes
   constant time. Zero is an empty list. */
#pragma once

#include <pawl/detail/compiler.h>

typedef struct pawl_list_node {
    struct pawl_list_node *next;
    struct pawl_list_node *previous; /* The first node's is the last. */
} pawl_list_node;

typedef struct {
    pawl_list_node *first;
} pawl_list;

PAWL_ALWAYS_INLINE void pawl_list_append(pawl_list *list, pawl_list_node *item)
{
    item->next = NULL;
    if (list->first) {
        item->previous = list->first->previous;
        item->previous->next = item;
    } else {
        list->first = item;
    }
    list->first->previous = item;
}

/* The item must be on the list. */
PAWL_ALWAYS_INLINE void pawl_list_remove(pawl_list *list, const pawl_list_node *item)
{
    (item->next ? item->next : list->first)->previous = item->previous;
    if (item == list->first) {
        list->first = item->next;
    } else {
        item->previous->next = item->next;
    }
}
