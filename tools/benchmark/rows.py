"""Each row, with its peers' figures and its target. Lower is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from . import cortex_m, host


@dataclass(frozen=True)
class Row:
    key: str
    peers: dict[str, float]
    target: float | None
    prepare: Callable[[], None]
    measure: Callable[[], float]
    noise: float = 0  # The share by which the same source may measure worse on another machine.


def on_device(
    key: str,
    peers: tuple[float, float, float],
    target: float,
    measure: Callable[[], float] | None = None,
) -> Row:
    named = dict(zip(("Embassy", "FreeRTOS", "RIOT"), peers, strict=True))
    return Row(
        key, named, target, cortex_m.prepare, measure or partial(cortex_m.per_operation, key)
    )


def with_threads(
    name: str,
    peers: tuple[float, float],
    target: float | None,
    measure: Callable[[], float] | None = None,
) -> Row:
    key = f"threads.{name}"
    named = dict(zip(("FreeRTOS", "RIOT"), peers, strict=True))
    return Row(
        key, named, target, cortex_m.prepare, measure or partial(cortex_m.per_operation, key)
    )


def on_host(key: str, peers: dict[str, float], target: float, measure: Callable[[], float]) -> Row:
    return Row(key, peers, target, host.prepare, measure, noise=0.01)


def unrivalled(key: str) -> Row:
    """No peer was measured, so the row only guards against getting worse."""
    return Row(key, {}, None, cortex_m.prepare, partial(cortex_m.per_operation, key))


PRIMITIVES = [
    "condition",
    "event_queue",
    "flags",
    "once",
    "pipe",
    "priority_channel",
    "pubsub",
    "recursive_mutex",
    "rwlock",
    "semaphore",
    "service",
    "watch",
    "zero_copy",
]

ROWS = [
    on_device("T1", (64.5, 57, 70), 28),
    on_device("T2", (199, 453, 224), 99),
    on_device("T3", (385, 846, 284), 142),
    on_device("T4.cycle", (126, 355, 202), 63, partial(cortex_m.per_operation, "T4")),
    on_device("T4.latency", (84, 157, 103), 42, partial(cortex_m.latency, "T4")),
    on_device("T5.1", (42, 92, 26), 18),
    on_device("T5.2", (204.5, 649, 306), 102),
    on_device("T5.8", (634.6, 679, 346), 173),
    on_device("T6.1", (180, 356, 300), 90),
    on_device("T6.16", (464, 431, 473), 215),
    on_device("T6.256", (5024, 1173, 1814), 390),
    on_device("T6.256.masked", (4916, 158, 2353), 40, partial(cortex_m.longest_masked, "T6.256")),
    on_device("T7.flash", (1920, 4172, 2184), 960, cortex_m.flash_bytes),
    on_device("T7.ram", (208, 844, 428), 104, cortex_m.ram_bytes),
    on_device("T7.task", (64, 216, 172), 32, cortex_m.task_bytes),
    with_threads("T1", (57, 70), 35),
    with_threads("T2", (453, 224), 150),
    with_threads("T2.equal", (611, 335), None),
    with_threads("T3", (846, 284), 170),
    with_threads("T3.equal", (1231, 333), None),
    with_threads("T4.latency", (157, 103), 60, partial(cortex_m.latency, "threads.T4")),
    *(unrivalled(f"all.{key}") for key in ("T1", "T2", "T3", "T4", "T5.1", "T5.8", "T6.1")),
    *(unrivalled(f"P.{primitive}") for primitive in PRIMITIVES),
    on_host("H1.16", {"Embassy": 311}, 155, partial(host.per_operation, "tickers.c", "-DTASKS=16")),
    on_host(
        "H1.256", {"Embassy": 3040}, 400, partial(host.per_operation, "tickers.c", "-DTASKS=256")
    ),
    on_host("H2", {"Embassy": 317}, 158, partial(host.per_operation, "channel_ping_pong.c")),
    on_host(
        "X1.handler",
        {"naive search": 1068000},
        530000,
        partial(host.whole_search, "shared_counter.c"),
    ),
    on_host(
        "X1.threads",
        {"loom": 138600000, "shuttle": 56400000},
        5600000,
        partial(host.whole_search, "shared_counter_threads.c"),
    ),
]
