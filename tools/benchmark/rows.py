"""Each row, with its peers' figures. Lower is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import cortex_m, host, search

FOR_SIZE = "Os."


@dataclass(frozen=True)
class Row:
    key: str
    peers: dict[str, float]
    prepare: Callable[[], None]
    measure: Callable[[], float]
    noise: float = 0  # The share by which the same source may measure worse on another machine.


Peers = tuple[float | None, float | None, float | None]
UNRIVALLED: Peers = (None, None, None)


def on_device(key: str, peers: Peers, measure: Callable[[], float]) -> Row:
    named = zip(("Embassy", "FreeRTOS", "RIOT"), peers, strict=True)
    return Row(key, {name: it for name, it in named if it}, cortex_m.prepare, measure)


def counted(
    key: str,
    peers: Peers,
    peers_for_size: Peers = UNRIVALLED,
    image: str | None = None,
    count: Callable[[str], float] = cortex_m.per_operation,
) -> list[Row]:
    """The row built for speed, and for size."""
    return [
        on_device(key, peers, partial(count, image or key)),
        on_device(FOR_SIZE + key, peers_for_size, partial(count, FOR_SIZE + (image or key))),
    ]


def for_speed(key: str, peers: Peers = UNRIVALLED) -> Row:
    return on_device(key, peers, partial(cortex_m.per_operation, key))


def on_host(key: str, embassy: float, bare: float, *workload: str) -> Row:
    peers = {"Embassy": embassy, "bare loop": bare}
    return Row(key, peers, host.prepare, partial(host.per_operation, *workload), noise=0.01)


OTHER_PRIMITIVES = [
    "event_queue",
    "once",
    "priority_channel",
    "recursive_mutex",
    "rwlock",
    "service",
    "zero_copy",
]

ON_DEVICE = [
    *counted("yield", (64.5, 57, 70), (67, None, None)),
    *counted("signals", (199, 453, 224), (270, None, None)),
    *counted("channels", (292, 846, 281), (311, 902, 301)),
    *counted("channels.struct", (327, 877.5, None), (361, 929.5, None)),
    *counted("interrupt.cycle", (126, 355, 202), image="interrupt"),
    *counted("interrupt.latency", (84, 157, 103), image="interrupt", count=cortex_m.latency),
    *counted("mutex.1", (42, 92, 26)),
    *counted("mutex.2", (204.5, 649, 306)),
    *counted("mutex.8", (634.6, 679, 346)),
    *counted("timers.1", (180, 356, 300)),
    *counted("timers.16", (464, 431, 473)),
    *counted("timers.256", (5024, 1173, 1814)),
    *counted(
        "timers.256.masked", (4916, 158, 2353), image="timers.256", count=cortex_m.longest_masked
    ),
    on_device("button.flash", (1920, 4172, 2184), cortex_m.proven_flash_bytes),
    on_device("button.ram", (208, 844, 428), cortex_m.ram_bytes),
    on_device("button.task", (64, 216, 172), cortex_m.task_bytes),
    *counted("timeout", (406, 874, 482), (396, 934, 511)),
    on_device(
        "timeout.flash", (1776, 3892, 2268), partial(cortex_m.checked_flash_bytes, "timeout")
    ),
    *counted("select", (295, 993, 296), (313, 1048.5, 315)),
    on_device("select.flash", (1264, 4208, 1568), partial(cortex_m.checked_flash_bytes, "select")),
    *counted("semaphore", (183, 1278, 521), (279, 1354, 548)),
    *counted("flags", (None, 473, 210), (None, 512, 254)),
    *counted("pipe", (308, 605.5, 425), (325, 677.8, 493.2)),
    *counted("pubsub", (352.5, None, 373), (420.8, None, 391)),
    *counted("watch", (421, None, None), (419, None, None)),
    *counted("condition", (None, None, 145), (None, None, 154)),
    *counted("threads.yield", (None, 57, 70)),
    *counted("threads.signals", (None, 453, 224)),
    for_speed("threads.signals.equal", (None, 611, 335)),
    *counted("threads.channels", (None, 846, 281), (None, 902, 301)),
    for_speed("threads.channels.equal", (None, 1231, 331)),
    *counted("threads.timeout", (None, 874, 482), (None, 934, 511)),
    *counted(
        "threads.interrupt.latency",
        (None, 157, 103),
        image="threads.interrupt",
        count=cortex_m.latency,
    ),
    *counted("mixed", UNRIVALLED),
    *(for_speed(primitive) for primitive in OTHER_PRIMITIVES),
]

ROWS = [
    *sorted(ON_DEVICE, key=lambda row: row.key.startswith(FOR_SIZE)),
    on_host("sim.timers.16", 584, 311, "tickers.c", "-DTASKS=16"),
    on_host("sim.timers.256", 6192, 3040, "tickers.c", "-DTASKS=256"),
    on_host("sim.channels", 737, 317, "channel_ping_pong.c"),
    Row(
        "search.threads",
        {"loom": 138600000, "shuttle": 56400000},
        search.prepare,
        search.instructions_to_exhaust,
        noise=0.1,
    ),
]
