"""The faults. Each strikes while `seat`'s worker waits for a held answer.

Each returns only once the worker has shown that it felt the fault, and otherwise raises TimeoutError.
"""

import time

from bgplan.broker.topology import BROKER_DELIVERY_LIMIT
from tests.support import wire_faults
from tests.support.rabbitmq import RabbitNode
from tests.support.waiting import wait_until

FLAPS = BROKER_DELIVERY_LIMIT + 5
# Erlang takes a minute to give up on a silent node, and a worker may wait out a connection or two on top.
RECOVERY_SECONDS = 240


def worker_killed(site, seat, hold):
    seat.kill()
    seat.start()


def worker_terminated(site, seat, hold):
    """The held episode outlasts the drain, and so is handed back."""
    drained = seat.expecting("drain_started")
    seat.worker.terminate()
    drained()
    wait_until(lambda: not seat.worker.running)
    seat.start()


def broker_restarted(site, seat, hold):
    _restart(site, seat, RabbitNode.stop)


def broker_killed(site, seat, hold):
    _restart(site, seat, RabbitNode.kill)


def leader_killed(site, seat, hold):
    """That of the work queue. Plans must flow again while it is down."""
    site.cluster.leader_of(site.broker.name("episodes")).kill()
    try:
        _planning_goes_on(seat, hold)
    finally:
        site.cluster.start()
        _recovered(site)


def node_paused(site, seat, hold):
    """The leader of the plans' queue, which wakes to find that it leads no more."""
    node = site.cluster.leader_of(site.broker.name("plans"))
    node.pause()
    try:
        _planning_goes_on(seat, hold)
    finally:
        node.resume()
        _recovered(site)


def majority_lost(site, seat, hold):
    """The work queue's leader is left alone, and every worker must say that it is not ready."""
    leader = site.cluster.leader_of(site.broker.name("episodes"))
    for node in site.cluster.nodes:
        if node is not leader:
            node.kill()
    hold.released = True
    try:
        wait_until(lambda: not any(each.is_ready() for each in site.seats), 90, lambda: "a worker stayed ready")
    finally:
        site.cluster.start()
        _recovered(site)


def store_failed_over(site, seat, hold):
    """The standby is promoted, so the commits that were under way never happened."""
    try:
        _crash_amid_commits(site.database, seat, hold)
    finally:
        site.database.promote()
        site.database.add_standby()


def store_restarted(site, seat, hold):
    """The primary recovers, so the commits that were under way did happen."""
    try:
        _crash_amid_commits(site.database, seat, hold)
    finally:
        site.database.primary.start()


def connections_cut(site, seat, hold):
    noticed = seat.expecting("broker_unavailable")
    seat.cut()
    noticed()


def connections_flapping(site, seat, hold):
    """Every worker is cut off, again and again, more often than any message may be delivered."""
    for _ in range(FLAPS):
        waits = [each.expecting("consuming_started") for each in site.seats]
        for each in site.seats:
            each.cut()
        for back in waits:
            back()
        wait_until(lambda: site.broker.consumers("suspects") >= len(site.seats))


def connections_frozen(site, seat, hold):
    """They stay frozen, so each end has to find out by its heartbeats."""
    noticed = seat.expecting("broker_unavailable")
    seat.freeze()
    noticed()


def provider_down(site, seat, hold):
    _outage(site, seat, hold, wire_faults.server_error(), site.scenario.outage_seconds)


def provider_partly_down(site, seat, hold):
    """Real calls fail, and tiny ones pass."""
    _outage(site, seat, hold, wire_faults.server_error(), site.scenario.outage_seconds, spared_bytes=1000)


def provider_out_of_credit(site, seat, hold):
    _outage(site, seat, hold, wire_faults.out_of_credit(), seconds=0)


def _crash_amid_commits(database, seat, hold):
    """The primary dies holding commits that its standby never got, and whose workers never heard back."""
    paused = seat.expecting("store_unavailable")
    database.standby.stop()
    hold.released = True
    try:
        wait_until(
            lambda: database.primary.execute("SELECT pid FROM pg_stat_activity WHERE wait_event = 'SyncRep'"), 90
        )
    finally:
        database.primary.crash()
        database.standby.start()
    paused()


def _restart(site, seat, end):
    noticed = seat.expecting("broker_unavailable")
    for node in site.cluster.nodes:
        end(node)
    site.cluster.start()
    noticed()


def _planning_goes_on(seat, hold):
    published = seat.expecting("plan_published")
    hold.released = True
    published(RECOVERY_SECONDS)


def _recovered(site):
    """Every queue has all its replicas again, so that the next fault finds a whole cluster."""
    wait_until(site.cluster.is_whole, RECOVERY_SECONDS, lambda: "a queue lacks a replica")
    wait_until(lambda: all(seat.is_ready() for seat in site.seats), RECOVERY_SECONDS, lambda: "a worker is not ready")


def _outage(site, seat, hold, fault, seconds, spared_bytes=0):
    """For that long, and at least until the worker brakes."""
    braked, end = seat.expecting("brake_on"), time.monotonic() + seconds
    with site.provider.outage(fault, spared_bytes):
        hold.released = True
        braked()
        time.sleep(max(0, end - time.monotonic()))
