"""The commands that run and check the service: bgplan worker, declare and doctor."""

import asyncio
import logging
import signal
import sys
from typing import Annotated

import typer


def worker(
    judge: Annotated[str | None, typer.Option(help="model or rules. Overrides BGPLAN_JUDGE.")] = None,
) -> None:
    """Plan episodes from RabbitMQ until SIGTERM, logging JSON lines on stdout."""
    # Until the worker takes the signal over there is nothing to drain, and process 1 would otherwise ignore it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    from bgplan.settings import load_settings

    settings = load_settings(judge=judge)
    settings.require_endpoint()

    from bgplan.service.process import run_worker

    run_worker(settings)


def declare() -> None:
    """Create the exchange and queues, whatever BGPLAN_DECLARE says. Safe to repeat."""
    from bgplan.broker.connection import on_broker
    from bgplan.broker.topology import Topology
    from bgplan.settings import load_settings

    settings = load_settings()
    topology = Topology(settings)
    on_broker(settings, "declare", topology.declare)
    typer.echo(f"exchange {topology.exchange}")
    for queue in topology.queues():
        typer.echo(f"queue {queue}")
    for key in topology.input_keys:
        typer.echo(f"binding {topology.input_exchange} -> {topology.episodes} with key {key}")


def doctor() -> None:
    """Check the settings, broker, topology, store and endpoint, and say how to mend what fails.

    It changes nothing in the broker, asks each question about one built-in scene, and exits 0 only if all is well.
    """
    from bgplan.doctor.examination import examine, read_variables
    from bgplan.service.log_format import without_secrets

    logging.disable()  # Libraries would repeat each failure at length, and openai under OPENAI_LOG its headers.
    reading = read_variables()
    findings = asyncio.run(examine(reading))
    for finding in findings:
        typer.echo(finding.lines(lambda text: without_secrets(text, reading.settings.secrets())))
    if not all(finding.is_well for finding in findings):
        raise typer.Exit(1)
