"""What is left to do in the store, whoever left it."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from bgplan.store import answers, leases, marks, schema


@dataclass(frozen=True, slots=True)
class Backlog:
    out_of_date: int = 0
    stuck: int = 0
    unpublished: int = 0
    has_expired_answers: bool = False
    # Series whose lease nobody has. Whoever has one sees to that series before its ack.
    to_publish: list[str] = field(default_factory=list)
    to_replan: list[str] = field(default_factory=list)


def backlog(connection: Connection) -> Backlog:
    leased = select(schema.leases.c.series).where(leases.is_live())
    marked, replannable, unpublished = (
        connection.execute(select(func.count()).select_from(rows)).scalar_one()
        for rows in (schema.out_of_date, marks.REPLANNABLE, schema.outbox)
    )
    to_publish, to_replan = (
        list(connection.scalars(select(series).select_from(rows).where(series.not_in(leased)).distinct()))
        for series, rows in ((schema.outbox.c.series, schema.outbox), (schema.out_of_date.c.series, marks.REPLANNABLE))
    )
    return Backlog(marked, marked - replannable, unpublished, answers.has_expired(connection), to_publish, to_replan)
