"""Time, token cost and the price of a wrong answer, beside three whole-episode calls through Instructor."""

import json
import subprocess
import time
from collections.abc import Iterator

from benchmarks.bench import Bench, Row, paid_images
from benchmarks.simulation.endpoint import OUTPUT_PRICE, Behaviour, Bill, ServedCall
from bgplan.messages.plan import Plan

_IMAGE_SECONDS, _IMAGES_AT_ONCE, _LAST_IMAGE_SECONDS = 30, 16, 206


def rows(bench: Bench) -> Iterator[Row]:
    bench.warm_up()
    bench.endpoint.reset(Behaviour(speed=1))
    started = time.monotonic()
    plan = bench.plan_as_worker(bench.episode, bench.folder / "first.sqlite")
    seconds, served = time.monotonic() - started, bench.endpoint.served()
    baseline = _baseline_calls(bench, plan, wrong_shot=False)
    ours, theirs = Bill.of(served), Bill.of(baseline)

    slowest, our_slowest = (max(calls, key=lambda call: call.seconds) for calls in (baseline, served))
    yield Row(
        "Time from episode to plan",
        f"{slowest.seconds / seconds:.1f}× faster",
        "≥ 10×",
        slowest.seconds >= 10 * seconds,
        (
            f"bgplan: {seconds:.1f} s of real time; its slowest call, {our_slowest.name}, {our_slowest.seconds:.1f} s",
            f"baseline: {slowest.seconds:.1f} s, the modelled latency of its {slowest.name} call and nothing else",
        ),
    )
    yield _last_image(plan, seconds)
    yield Row(
        f"Token cost, output at {OUTPUT_PRICE}× input",
        f"{ours.cost / theirs.cost:.2f}× the baseline's",
        "≤ 1.25×",
        ours.cost <= 1.25 * theirs.cost,
        (f"bgplan: {ours}", *_by_name(served), f"baseline: {theirs}", *_by_name(baseline)),
    )
    yield _wrong_shot(bench, plan, ours, theirs)


def rounds_to_render(plan: Plan, at_once: int | None) -> int:
    """Every paid image takes as long. Each round starts those whose inputs are done, in the plan's order."""
    images = {job.id: job.fingerprint for job in plan.render_jobs}
    paid, waiting = paid_images(plan), dict[str, list[str]]()
    for job in plan.render_jobs:
        if job.fingerprint in paid:
            waiting.setdefault(job.fingerprint, [images[need] for need in job.needs])
    rounds = 0
    while waiting:
        for image in [image for image, needs in waiting.items() if waiting.keys().isdisjoint(needs)][:at_once]:
            del waiting[image]
        rounds += 1
    return rounds


def _last_image(plan: Plan, seconds: float) -> Row:
    waves, rounds = rounds_to_render(plan, None), rounds_to_render(plan, _IMAGES_AT_ONCE)
    unlimited, limited = (seconds + _IMAGE_SECONDS * count for count in (waves, rounds))
    images = len(paid_images(plan))
    return Row(
        f"Time from episode to last image, at {_IMAGE_SECONDS} s an image",
        f"{unlimited:.0f} s with no limit, {limited:.0f} s with {_IMAGES_AT_ONCE} at a time",
        f"≤ {_LAST_IMAGE_SECONDS} s with no limit",
        unlimited <= _LAST_IMAGE_SECONDS,
        (f"{images} paid images in {waves} waves, or {rounds} rounds of {_IMAGES_AT_ONCE}",),
    )


def _wrong_shot(bench: Bench, plan: Plan, ours: Bill, theirs: Bill) -> Row:
    bench.endpoint.reset(Behaviour(speed=None, wrong_shot=True))
    bench.plan_as_worker(bench.episode, None)
    our_extra = _extra(bench.endpoint.bill(), ours)
    their_extra = _extra(Bill.of(_baseline_calls(bench, plan, wrong_shot=True)), theirs)
    return Row(
        "Extra cost of a wrong answer about one shot",
        f"{our_extra.cost / their_extra.cost:.1%} of Instructor's retry",
        "≤ 5%",
        our_extra.cost <= 0.05 * their_extra.cost,
        (f"bgplan: {our_extra}", f"baseline: {their_extra}"),
    )


def _extra(spoilt: Bill, clean: Bill) -> Bill:
    if spoilt.cost <= clean.cost:
        raise RuntimeError("the wrong answer was not asked for again")
    tokens = spoilt.input_tokens - clean.input_tokens, spoilt.output_tokens - clean.output_tokens
    return Bill(spoilt.calls - clean.calls, *tokens)


def _baseline_calls(bench: Bench, plan: Plan, wrong_shot: bool) -> list[ServedCall]:
    """The endpoint answers it with our own plan's documents, less the fields that the specification lacks."""
    added = {"chain_bg_groups": {"__all__": {"set_id", "area", "side"}}, "floor_plans": {"__all__": {"layout"}}}
    parts = {"Classify": plan.classify, "Plan": plan.plan, "Dependency": plan.dependency}
    documents = {name: part.model_dump(mode="json", exclude=added) for name, part in parts.items()}
    bench.endpoint.reset(Behaviour(speed=None, wrong_shot=wrong_shot, documents=documents))
    command = [str(bench.baseline_python), "-m", "benchmarks.baseline", bench.endpoint.url]
    done = subprocess.run(command, input=bench.episode.model_dump_json().encode(), stdout=subprocess.PIPE, check=True)
    if json.loads(done.stdout) != documents:
        raise RuntimeError("the baseline's documents differ from ours")
    return bench.endpoint.served()


def _by_name(calls: list[ServedCall]) -> list[str]:
    names = sorted({call.name for call in calls})
    return [f"  {name}: {Bill.of(call for call in calls if call.name == name)}" for name in names]
