"""A plan in a few lines."""

from collections import Counter

from bgplan.messages.plan import Plan


def summary_lines(plan: Plan) -> list[str]:
    jobs, made = Counter(job.kind for job in plan.render_jobs), plan.provenance
    waves = len({job.wave for job in plan.render_jobs})
    referring = sum(bool(entry.location_refs) for entry in plan.dependency.dependencies)
    models = ", ".join(dict.fromkeys(stage.model for stage in made.stages.values() if stage.model))
    cost = f" ({models}), {counted(made.calls, 'call')}, {made.input_tokens:,} tokens in, {made.output_tokens:,} out"
    notices = Counter(notice.code for notice in plan.notices)
    return [
        f"{plan.episode_id}, revision {plan.revision}"
        + (f", amendment {plan.amendment}" if plan.amendment else "")
        + (": DEGRADED, some items took defaults" if plan.degraded else ""),
        f"Render:  {counted(jobs['floor_plan'], 'floor plan')}, {counted(jobs['chain_bg'], 'background')} and "
        f"{counted(jobs['shot'], 'shot')} ({referring} with a reference), in {counted(waves, 'wave')}",
        *([f"Images:  {bill.new:,} new, {bill.kept:,} kept, {bill.reused:,} reused"] if (bill := plan.images) else []),
        f"Judge:   {made.judge}{cost if made.judge == 'model' else ''}, {made.seconds:.1f} s"
        + (", carried over from the previous plan" if made.carried_from else ""),
        "Notices: " + (", ".join(f"{count} {code}" for code, count in notices.most_common()) or "none"),
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
