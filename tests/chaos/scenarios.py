"""How much work a run has, and what is done to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scenario:
    episodes: int  # good messages, revisions and corrections included; the bad ones come on top
    faults: dict[str, int]  # how often each function of faults.py strikes
    outage_seconds: float
    heartbeat_seconds: int
    # After a restart, RabbitMQ can hold what it is dead-lettering for this long while every queue shows empty.
    stall_seconds: int = 180
    midway: str | None = None  # one more fault, which strikes when half of the others have
    workers: int = 3
    nodes: int = 1
    broken_share: float = 0.1
    # Of the good messages.
    revised_share: float = 0
    corrected_share: float = 0
    series_share: float = 0
    most_calls: float | None = None  # times those of a clean run


FULL = Scenario(
    episodes=500,
    faults={
        "worker_killed": 4,
        "worker_terminated": 3,
        "broker_restarted": 2,
        "broker_killed": 2,
        "connections_cut": 3,
        "connections_flapping": 1,
        "connections_frozen": 3,
        "store_restarted": 1,
        "provider_down": 1,
        "provider_out_of_credit": 1,
    },
    outage_seconds=60,
    heartbeat_seconds=3,
)

SHORT = Scenario(
    episodes=30,
    faults={
        "worker_killed": 1,
        "worker_terminated": 1,
        "broker_killed": 1,
        "connections_cut": 1,
        "connections_frozen": 1,
        "provider_out_of_credit": 1,
    },
    outage_seconds=0,
    heartbeat_seconds=2,
    stall_seconds=2,
    midway="store_failed_over",
    revised_share=0.15,
    corrected_share=0.1,
    series_share=0.2,
)

CLUSTER = Scenario(
    episodes=2000,
    faults={
        "leader_killed": 2,
        "node_paused": 1,
        "majority_lost": 1,
        "store_restarted": 1,
        "worker_killed": 3,
        "worker_terminated": 1,
        "provider_partly_down": 1,
    },
    outage_seconds=60,
    heartbeat_seconds=5,
    midway="store_failed_over",
    nodes=3,
    broken_share=0.02,
    revised_share=0.3,
    corrected_share=0.15,
    series_share=0.3,
    most_calls=1.3,
)
