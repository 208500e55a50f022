"""Misuse of the primitives that carry data fails at its line, and wrong types do not compile."""

import pytest

PRELUDE = """
    typedef struct { int x, y, z; } point;
    PAWL_CHANNEL(uint32_t, 1) plain;
    PAWL_PRIORITY_CHANNEL(uint32_t, 1) ranked;
    PAWL_PRIORITY_CHANNEL(point, 1) ranked_points;
    PAWL_ZERO_COPY(uint32_t, 2) slots;
    PAWL_PIPE(4) bytes;
    PAWL_PUBSUB(uint32_t, 1) topic, other_topic;
    PAWL_PUBSUB(point, 1) point_topic;
    PAWL_WATCH(uint32_t) level, other_level;
    PAWL_SERVICE(uint32_t, uint16_t) service, other_service;
    PAWL_BRANCHES(4) all;
    pawl_subscriber subscriber, crowd[65536];
    pawl_observer observer;
    pawl_request request, client_request;
    pawl_ticket ticket, other_ticket;
    uint16_t half, *half_slot;
    uint32_t word, *slot;
    uint64_t wide;
    volatile size_t port;

    PAWL_TASK(client, {})
    { PAWL_AWAIT(pawl_service_request(&service, &client_request, &word, NULL)); } PAWL_END
    PAWL_TASK(listener, {})
    { pawl_pubsub_subscribe(&topic, &subscriber); PAWL_AWAIT(pawl_sleep(pawl_ms(1))); } PAWL_END
    PAWL_TASK(borrower, {})
    { slot = pawl_zero_copy_try_reserve(&slots); PAWL_AWAIT(pawl_sleep(pawl_ms(1))); } PAWL_END
"""
YIELD = "PAWL_AWAIT(pawl_yield());"
SUBSCRIBE = "pawl_pubsub_subscribe(&topic, &subscriber);"
RECEIVE = "pawl_pubsub_receive(&topic, &subscriber, NULL)"
CHANGED = "pawl_watch_changed(&level, &observer, NULL)"
REQUEST = "pawl_service_request(&service, &request, &word, NULL)"
ACCEPT = "pawl_service_accept(&service, &ticket, NULL)"
ACCEPTED = f"pawl_spawn(client, 1); PAWL_AWAIT({ACCEPT});"
ABANDONED = "pawl_ticket_abandoned(&ticket)"
PUBLISH = "pawl_pubsub_publish(&topic, 1)"

# What leads up to it, the line at fault, and words of the message.
MISUSES = {
    "priority too large": (
        "",
        "port = pawl_priority_channel_try_send(&ranked, 1, 256);",
        "from 0 to 255",
    ),
    "priority too large to wait": (
        "port = pawl_priority_channel_try_send(&ranked, 1, 255);",
        "PAWL_AWAIT(pawl_priority_channel_send(&ranked, 1, -1));",
        "from 0 to 255",
    ),
    "slot kept": ("", "PAWL_AWAIT(pawl_zero_copy_reserve(&slots, &slot));", "a slot on loan"),
    "slot kept from a branch": (
        "",
        "PAWL_AWAIT(pawl_within(&all, pawl_ms(1), pawl_zero_copy_reserve(&slots, &slot)));",
        "a slot on loan",
    ),
    "foreign slot": ("", "pawl_zero_copy_send(&slots, &word);", "no slot of this channel"),
    "slot sent twice": (
        "slot = pawl_zero_copy_try_reserve(&slots); pawl_zero_copy_send(&slots, slot);",
        "pawl_zero_copy_send(&slots, slot);",
        "not on loan",
    ),
    "another's slot": (
        f"pawl_spawn(borrower, 1); {YIELD}",
        "pawl_zero_copy_release(&slots, slot);",
        "other than its borrower",
    ),
    "subscribed twice": (SUBSCRIBE, SUBSCRIBE, "already subscribed"),
    "too many subscribers": (
        "for (int i = 0; i < 65535; i++) { pawl_pubsub_subscribe_detached(&topic, &crowd[i]); }",
        SUBSCRIBE,
        "at most 65535",
    ),
    "never subscribed": ("", f"PAWL_AWAIT({RECEIVE});", "not subscribed"),
    "another topic": (
        SUBSCRIBE,
        "pawl_pubsub_try_receive(&other_topic, &subscriber, NULL);",
        "not subscribed",
    ),
    "unsubscribed twice": (
        f"{SUBSCRIBE} pawl_pubsub_unsubscribe(&topic, &subscriber);",
        "pawl_pubsub_unsubscribe(&topic, &subscriber);",
        "not subscribed",
    ),
    "another's subscription": (
        f"pawl_spawn(listener, 1); {YIELD}",
        "pawl_pubsub_unsubscribe(&topic, &subscriber);",
        "other than that task",
    ),
    "unsubscribed in a wait": (
        SUBSCRIBE,
        f"""PAWL_AWAIT(pawl_all(&all, {RECEIVE}, \
            (pawl_pubsub_unsubscribe(&topic, &subscriber), {PUBLISH})));""",
        "not subscribed",
    ),
    "subscriber in two waits": (
        SUBSCRIBE,
        f"PAWL_AWAIT(pawl_all(&all, {RECEIVE}, {RECEIVE}, {PUBLISH}));",
        "two waits at once",
    ),
    "observer in two waits": (
        "",
        f"""PAWL_AWAIT(pawl_all(&all, {CHANGED}, {CHANGED}, \
            (pawl_watch_set(&level, 1), pawl_yield())));""",
        "two waits at once",
    ),
    "another watch": (
        "pawl_watch_try_changed(&other_level, &observer, NULL);",
        f"PAWL_AWAIT({CHANGED});",
        "belongs to another watch",
    ),
    "no reply": ("", ACCEPTED, "without replying"),
    "ticket reused": (ACCEPTED, f"PAWL_AWAIT({ACCEPT});", "still open"),
    "ticket in two accepts": (
        "pawl_spawn(client, 1);",
        f"""PAWL_AWAIT(pawl_all(&all, {ACCEPT}, {ACCEPT}, {REQUEST}));""",
        "still open",
    ),
    "second reply": (
        f"{ACCEPTED} pawl_service_reply(&service, &ticket, 1);",
        "pawl_service_reply(&service, &ticket, 1);",
        "not open on this service",
    ),
    "another service": (
        ACCEPTED,
        "pawl_service_reply(&other_service, &ticket, 1);",
        "not open on this service",
    ),
    "request queued twice": (
        "",
        f"PAWL_AWAIT(pawl_all(&all, {REQUEST}, {REQUEST}, {ACCEPT}));",
        "request is in two waits",
    ),
    "accepted request reused": (
        "",
        f"PAWL_AWAIT(pawl_all(&all, {ACCEPT}, {REQUEST}, {REQUEST}));",
        "request is in two waits",
    ),
    "ticket in two waits": (
        ACCEPTED,
        f"PAWL_AWAIT(pawl_all(&all, {ABANDONED}, {ABANDONED}));",
        "ticket is in two waits",
    ),
}

ON_THE_STACK = {
    "priority source": "pawl_priority_channel_send_from(&ranked_points, &(point){0}, 0)",
    "priority destination": "pawl_priority_channel_receive(&ranked, &(uint32_t){0})",
    "slot pointer": "pawl_zero_copy_receive(&slots, &(uint32_t *){0})",
    "pipe buffer": "pawl_pipe_read(&bytes, &(uint32_t){0}, 4)",
    "observer": "pawl_watch_changed(&level, &(pawl_observer){0}, NULL)",
    "watch destination": "pawl_watch_changed(&level, &observer, &(uint32_t){0})",
    "request": "pawl_service_request(&service, &(pawl_request){0}, &word, NULL)",
    "question": "pawl_service_request(&service, &request, &(uint32_t){0}, NULL)",
    "answer": "pawl_service_request(&service, &request, &word, &(uint16_t){0})",
    "ticket": "pawl_service_accept(&service, &(pawl_ticket){0}, NULL)",
    "accepted question": "pawl_service_accept(&service, &ticket, &(uint32_t){0})",
}

WRONG = {
    "priority value": "PAWL_AWAIT(pawl_priority_channel_send(&ranked, wide, 0));",
    "priority value too large": (
        "PAWL_AWAIT(pawl_priority_channel_send(&ranked_points, (point){0}, 0));"
    ),
    "priority source": "PAWL_AWAIT(pawl_priority_channel_send_from(&ranked, &half, 0));",
    "priority destination": "PAWL_AWAIT(pawl_priority_channel_receive(&ranked, &half));",
    "plain channel for priority": "pawl_priority_channel_try_receive(&plain, &word);",
    "priority capacity": "static PAWL_PRIORITY_CHANNEL(char, 256) large;",
    "slot pointer": "PAWL_AWAIT(pawl_zero_copy_reserve(&slots, &half_slot));",
    "slot for its pointer": "PAWL_AWAIT(pawl_zero_copy_receive(&slots, slot));",
    "slot sent": "pawl_zero_copy_send(&slots, half_slot);",
    "constant buffer": 'port = pawl_pipe_try_read(&bytes, (const char *)"text", 4);',
    "channel for pipe": "port = pawl_pipe_try_write(&plain, &word, 4);",
    "empty pipe": "static PAWL_PIPE(0) empty;",
    "message": "pawl_pubsub_overwrite(&topic, 1.5);",
    "message too large": "PAWL_AWAIT(pawl_pubsub_publish(&point_topic, (point){0}));",
    "message source": "PAWL_AWAIT(pawl_pubsub_publish_from(&point_topic, &word));",
    "message destination": "PAWL_AWAIT(pawl_pubsub_receive(&topic, &subscriber, &half));",
    "observer for subscriber": "pawl_pubsub_subscribe(&topic, &observer);",
    "watched value": "pawl_watch_set(&level, wide);",
    "watch destination": "PAWL_AWAIT(pawl_watch_changed(&level, &observer, &half));",
    "subscriber for observer": "pawl_watch_try_changed(&level, &subscriber, &word);",
    "question": "PAWL_AWAIT(pawl_service_request(&service, &request, &half, &half));",
    "answer": "PAWL_AWAIT(pawl_service_request(&service, &request, &word, &word));",
    "accepted question": "PAWL_AWAIT(pawl_service_accept(&service, &ticket, &half));",
    "reply": "pawl_service_reply(&service, &ticket, wide);",
    "request for ticket": "pawl_service_reply(&service, &request, half);",
}


def task(pawl, body, functions=""):
    return pawl.source(f"""{PRELUDE}
        {functions}
        PAWL_TASK(task, {{}})
        {{
            {body}
        }}
        PAWL_END
        int main(void) {{ pawl_spawn(task, 1); pawl_run(); }}
    """)


def assert_misuse(pawl, firmware, words):
    failure = pawl.fails(firmware)
    assert (failure["kind"], failure["line"]) == ("misuse", pawl.line_of(firmware, "HERE"))
    assert words in failure["message"]


@pytest.mark.parametrize(("before", "fault", "words"), MISUSES.values(), ids=MISUSES)
def test_misuse_fails_at_its_line(pawl, before, fault, words):
    assert_misuse(pawl, task(pawl, f"{before}\n{fault} // HERE"), words)


def test_an_async_function_may_not_leave_its_ticket_open(pawl):
    function = f"""PAWL_ASYNC(serve, {{}}) {{ pawl_spawn(client, 1);
        PAWL_AWAIT(pawl_within(&all, pawl_ms(1), {ACCEPT})); // HERE
        }} PAWL_END"""
    body = """static serve_frame frame; PAWL_AWAIT(pawl_call(serve, &frame));
        pawl_service_reply(&service, &ticket, 1);"""
    assert_misuse(pawl, task(pawl, body, function), "without replying")


@pytest.mark.parametrize("wait", ON_THE_STACK.values(), ids=ON_THE_STACK)
def test_a_wait_refuses_memory_on_the_stack(pawl, wait):
    fill = "port = pawl_priority_channel_try_send(&ranked_points, (point){0}, 0);"
    assert_misuse(pawl, task(pawl, f"{fill}\nPAWL_AWAIT({wait}); // HERE"), "on the stack")


def test_what_the_wrong_types_stand_in_builds(pawl, compiler):
    pawl.passes(task(pawl, ""))


@pytest.mark.parametrize("body", WRONG.values(), ids=WRONG)
def test_a_wrong_type_does_not_compile(pawl, compiler, body):
    firmware = task(pawl, body + " // HERE")
    assert f"main.c:{pawl.line_of(firmware, 'HERE')}:" in pawl.refuses(firmware)
