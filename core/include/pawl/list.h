/* An intrusive list in order of arrival, for whoever writes a primitive. Every operation takes
   constant time. Zero is an empty list. */
#pragma once

#include <stddef.h>

typedef struct pawl_list_node {
    struct pawl_list_node *next;
    struct pawl_list_node *previous; /* The first node's is the last. */
} pawl_list_node;

typedef struct {
    pawl_list_node *first;
} pawl_list;

static inline void pawl_list_append(pawl_list *list, pawl_list_node *node)
{
    node->next = NULL;
    if (list->first) {
        node->previous = list->first->previous;
        node->previous->next = node;
    } else {
        list->first = node;
    }
    list->first->previous = node;
}

/* The node must be on the list. */
static inline void pawl_list_remove(pawl_list *list, const pawl_list_node *node)
{
    (node->next ? node->next : list->first)->previous = node->previous;
    if (node == list->first) {
        list->first = node->next;
    } else {
        node->previous->next = node->next;
    }
}
