"""Each row, with its peers' figures and its target. Lower is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import cortex_m, host, search

FOR_SIZE = "Os."


@dataclass(frozen=True)
class Row:
    key: str
    peers: dict[str, float]
    target: float | None
    prepare: Callable[[], None]
    measure: Callable[[], float]
    noise: float = 0  # The share by which the same source may measure worse on another machine.


Peers = tuple[float | None, float | None, float | None]
UNRIVALLED: Peers = (None, None, None)


def on_device(key: str, peers: Peers, target: float | None, measure: Callable[[], float]) -> Row:
    named = zip(("Embassy", "FreeRTOS", "RIOT"), peers, strict=True)
    return Row(key, {name: it for name, it in named if it}, target, cortex_m.prepare, measure)


def counted(
    key: str,
    peers: Peers,
    target: float | None,
    peers_for_size: Peers = UNRIVALLED,
    image: str | None = None,
    count: Callable[[str], float] = cortex_m.per_operation,
) -> list[Row]:
    """The row built for speed, and for size."""
    return [
        on_device(key, peers, target, partial(count, image or key)),
        on_device(FOR_SIZE + key, peers_for_size, None, partial(count, FOR_SIZE + (image or key))),
    ]


def for_speed(key: str, peers: Peers = UNRIVALLED) -> Row:
    return on_device(key, peers, None, partial(cortex_m.per_operation, key))


def on_host(key: str, embassy: float, bare: float, target: float, *workload: str) -> Row:
    peers = {"Embassy": embassy, "bare loop": bare}
    return Row(key, peers, target, host.prepare, partial(host.per_operation, *workload), noise=0.01)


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
    *counted("T1", (64.5, 57, 70), 28, (67, None, None)),
    *counted("T2", (199, 453, 224), 99, (270, None, None)),
    *counted("T3", (292, 846, 281), 140, (311, 902, 301)),
    *counted("T3.struct", (327, 877.5, None), 163, (361, 929.5, None)),
    *counted("T4.cycle", (126, 355, 202), 63, image="T4"),
    *counted("T4.latency", (84, 157, 103), 42, image="T4", count=cortex_m.latency),
    *counted("T5.1", (42, 92, 26), 18),
    *counted("T5.2", (204.5, 649, 306), 102),
    *counted("T5.8", (634.6, 679, 346), 173),
    *counted("T6.1", (180, 356, 300), 90),
    *counted("T6.16", (464, 431, 473), 215),
    *counted("T6.256", (5024, 1173, 1814), 390),
    *counted("T6.256.masked", (4916, 158, 2353), 40, image="T6.256", count=cortex_m.longest_masked),
    on_device("T7.flash", (1920, 4172, 2184), 960, cortex_m.proven_flash_bytes),
    on_device("T7.ram", (208, 844, 428), 104, cortex_m.ram_bytes),
    on_device("T7.task", (64, 216, 172), 32, cortex_m.task_bytes),
    *counted("T8", (406, 874, 482), 203, (396, 934, 511)),
    on_device("T8.flash", (1776, 3892, 2268), 1500, partial(cortex_m.checked_flash_bytes, "T8")),
    *counted("T9", (295, 993, 296), 150, (313, 1048.5, 315)),
    on_device("T9.flash", (1264, 4208, 1568), 1200, partial(cortex_m.checked_flash_bytes, "T9")),
    *counted("P.semaphore", (183, 1278, 521), 92, (279, 1354, 548)),
    *counted("P.flags", (None, 473, 210), 105, (None, 512, 254)),
    *counted("P.pipe", (308, 605.5, 425), 154, (325, 677.8, 493.2)),
    *counted("P.pubsub", (352.5, None, 373), 176, (420.8, None, 391)),
    *counted("P.watch", (421, None, None), 210, (419, None, None)),
    *counted("P.condition", (None, None, 145), 120, (None, None, 154)),
    *counted("threads.T1", (None, 57, 70), 35),
    *counted("threads.T2", (None, 453, 224), 112),
    for_speed("threads.T2.equal", (None, 611, 335)),
    *counted("threads.T3", (None, 846, 281), 140, (None, 902, 301)),
    for_speed("threads.T3.equal", (None, 1231, 331)),
    *counted("threads.T8", (None, 874, 482), 300, (None, 934, 511)),
    *counted(
        "threads.T4.latency", (None, 157, 103), 51, image="threads.T4", count=cortex_m.latency
    ),
    *counted("mixed", UNRIVALLED, None),
    *(for_speed(f"P.{primitive}") for primitive in OTHER_PRIMITIVES),
]

ROWS = [
    *sorted(ON_DEVICE, key=lambda row: row.key.startswith(FOR_SIZE)),
    on_host("H1.16", 584, 311, 292, "tickers.c", "-DTASKS=16"),
    on_host("H1.256", 6192, 3040, 400, "tickers.c", "-DTASKS=256"),
    on_host("H2", 737, 317, 317, "channel_ping_pong.c"),
    Row(
        "X1.threads",
        {"loom": 138600000, "shuttle": 56400000},
        5600000,
        search.prepare,
        search.instructions_to_exhaust,
        noise=0.1,
    ),
]
