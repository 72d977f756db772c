"""Stores audits and the labelling guideline. Rows are added, and never changed or deleted."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import Connection, Row, Table, func, select

from fine_gui.domain.audits import Audit, Frame, Goal, Known, Replacement, Stratum
from fine_gui.domain.text import timestamp_after
from fine_gui.scoring.intervals import TAIL
from fine_gui.storage import schema
from fine_gui.storage.database import Study, insert_new
from fine_gui.storage.entries import EntryKind, insert_entries, read_entries
from fine_gui.storage.shares import Handover, insert_withdrawals, read_holdings

# The kinds of audit that estimate a score. A reader passes over the kinds that it does not know.
_SCORE_AUDIT = "score"
_WARM_UP = "warm-up"  # a score audit before its freeze


def _next_time(connection: Connection, table: Table) -> str:
    """Return a time later than any in the table.

    The newest row wins, so a new row must sort last even if the clock was set back.
    """
    return timestamp_after(connection.scalar(select(func.max(table.c.created_at))))


def add_audit(
    study: Study,
    audit: Audit,
    kind: str = _SCORE_AUDIT,
    extra: Mapping[str, Any] | None = None,
    *,
    withdrawn: Sequence[Handover] = (),
) -> Audit:
    """Store the audit and its goal. Return it with the time that it was stored under.

    Another kind of audit may add `extra` keys to its plan. They must hold no position, as a merge
    rewrites only those in the frame. `withdrawn` are the items on earlier audits' pages, which
    people keep if this audit cannot be stored.
    """
    with study.writing() as connection:
        insert_withdrawals(connection, withdrawn)
        created_at = _insert_audit(
            connection, audit, _WARM_UP if audit.is_warming_up else kind, extra or {}
        )
        _insert_goal(connection, audit.id, audit.goal, _next_time(connection, schema.audit_goals))
        holdings = read_holdings(connection, audit.run_id)
    return replace(audit, created_at=created_at, holdings=holdings)


def add_frozen(study: Study, frozen: Audit) -> Audit:
    """End a warm-up. Return the audit as stored, which is another's if they froze it first."""
    with study.writing() as connection:
        if not _frozen_ids(connection, frozen.run_id, frozen.warm_up_id):
            _insert_audit(connection, frozen, _SCORE_AUDIT, {"warm_up_id": frozen.warm_up_id})
            # The goal keeps its time, so that it overrides none that was set in another copy.
            set_at, goal = _dated_goals(connection, [frozen.warm_up_id])[-1]
            _insert_goal(connection, frozen.id, goal, set_at)
        return _frozen_from(connection, frozen.run_id, frozen.warm_up_id)[0]


def _insert_audit(connection: Connection, audit: Audit, kind: str, extra: Mapping[str, Any]) -> str:
    """Return the time that it was stored under."""
    plan = {
        "judge_id": audit.judge_id,
        "reading": audit.reading,
        "seed": audit.seed,
        "blind": audit.blind,
        "frame": _frame_record(audit.frame),
        "answers_hash": audit.answers_hash,
        "follows_finished": audit.follows,
        "replaced_unfinished": audit.replaces,
        **extra,
    }
    created_at = _next_time(connection, schema.audits)
    row = {
        "id": audit.id,
        "run_id": audit.run_id,
        "created_at": created_at,
        "plan": plan,
        "kind": kind,
    }
    insert_new(connection, schema.audits, [row])
    return created_at


def add_goal(study: Study, audit_id: str, goal: Goal) -> None:
    with study.writing() as connection:
        _insert_goal(connection, audit_id, goal, _next_time(connection, schema.audit_goals))


def _insert_goal(connection: Connection, audit_id: str, goal: Goal, created_at: str) -> None:
    row = {
        "id": str(uuid.uuid4()),
        "audit_id": audit_id,
        "created_at": created_at,
        "margin": goal.margin,
        "budget": goal.budget,
    }
    insert_new(connection, schema.audit_goals, [row])


def add_draws(study: Study, audit_id: str, first_turn: int, positions: Sequence[int]) -> None:
    """Record which items were dealt, and in what order.

    Two people may deal at the same time. Both take items from the front of a stratum, so their
    draws together are still a random sample.
    """
    rows = [
        {"audit_id": audit_id, "position": position, "turn": turn}
        for turn, position in enumerate(positions, first_turn)
    ]
    with study.writing() as connection:
        insert_new(connection, schema.audit_draws, rows)


def list_audits(study: Study, run_id: str) -> list[Audit]:
    """Return the run's audits of a score, in the order in which they began.

    A warm-up is listed until it freezes. If two copies of the study froze it, both are listed.
    """
    with study.reading() as connection:
        rows = _rows(connection, run_id, _SCORE_AUDIT, _WARM_UP)
        audits: list[Audit] = []
        for row in rows:
            frozen = [each for each in rows if each.plan.get("warm_up_id") == row.id]
            if frozen:
                audits += (_audit_from(connection, each) for each in frozen)
            elif "warm_up_id" not in row.plan:
                audits.append(_audit_from(connection, row))
        return audits


def list_audits_of_kind(study: Study, run_id: str, kind: str) -> list[tuple[Audit, dict[str, Any]]]:
    """Return the run's audits of another kind, oldest first, each with its stored plan."""
    with study.reading() as connection:
        return [(_audit_from(connection, row), row.plan) for row in _rows(connection, run_id, kind)]


def count_audits(study: Study) -> int:
    """Of every kind. One with a warm-up counts once, however often it was frozen."""
    is_as_begun = schema.audits.c.plan["warm_up_id"].as_string().is_(None)
    with study.reading() as connection:
        return connection.execute(select(func.count()).where(is_as_begun)).scalar_one()


def as_stored_now(study: Study, audit: Audit) -> Audit:
    """Return the audit with any goals, draws and pages that were stored since it was read.

    One that was warming up may have been frozen meanwhile, and then has a new id and frame.
    """
    with study.reading() as connection:
        if audit.is_warming_up and (frozen := _frozen_from(connection, audit.run_id, audit.id)):
            return frozen[0]
        goals = _read_goals(connection, audit.run_id, audit.id, audit.warm_up_id)
        dealt = _read_draws(connection, audit.id)
        holdings = read_holdings(connection, audit.run_id)
    return replace(audit, goals=goals, dealt=dealt, holdings=holdings)


def _rows(connection: Connection, run_id: str, *kinds: str) -> list[Row[Any]]:
    query = select(schema.audits).filter_by(run_id=run_id).where(schema.audits.c.kind.in_(kinds))
    return sorted(connection.execute(query), key=lambda row: (row.created_at, row.id))


def _frozen_ids(connection: Connection, run_id: str, warm_up_id: str) -> list[str]:
    audits = schema.audits.c
    is_frozen_from_it = audits.plan["warm_up_id"].as_string() == warm_up_id
    query = select(audits.id).where(audits.run_id == run_id, is_frozen_from_it)
    return list(connection.scalars(query))


def _frozen_from(connection: Connection, run_id: str, warm_up_id: str) -> list[Audit]:
    """The audits that this warm-up has become, the one that has dealt most first."""
    ids = _frozen_ids(connection, run_id, warm_up_id)
    rows = connection.execute(select(schema.audits).where(schema.audits.c.id.in_(ids))).all()
    audits = [_audit_from(connection, row) for row in rows]
    return sorted(audits, key=lambda audit: (-len(audit.all_dealt), audit.created_at, audit.id))


def _audit_from(connection: Connection, row: Row[Any]) -> Audit:
    warm_up_id = row.plan.get("warm_up_id", "")
    return Audit(
        id=row.id,
        run_id=row.run_id,
        created_at=row.created_at,
        judge_id=row.plan["judge_id"],
        reading=row.plan["reading"],
        seed=row.plan["seed"],
        blind=row.plan["blind"],
        frame=_frame_from(row.plan["frame"]),
        answers_hash=row.plan.get("answers_hash", ""),
        goals=_read_goals(connection, row.run_id, row.id, warm_up_id),
        dealt=_read_draws(connection, row.id),
        is_warming_up=row.kind == _WARM_UP,
        warm_up_id=warm_up_id,
        holdings=read_holdings(connection, row.run_id),
        follows=tuple(row.plan.get("follows_finished", ())),
        replaces=_replaced_by(connection, warm_up_id or row.id, row.plan),
    )


def _replaced_by(connection: Connection, first_id: str, plan: Mapping[str, Any]) -> tuple[str, ...]:
    replaced = plan.get("replaced_unfinished", ())
    spared = read_entries(connection, EntryKind.SPARED_AUDIT) if replaced else {}
    return tuple(each for each in replaced if f"{first_id} {each}" not in spared)


def spare_audits(connection: Connection, replacements: Iterable[Replacement]) -> None:
    """Cancel these replacements. Yet another audit may still replace the spared ones."""
    subjects = (f"{newer_id} {older_id}" for newer_id, older_id in replacements)
    insert_entries(connection, EntryKind.SPARED_AUDIT, "", dict.fromkeys(subjects, True))


def _read_goals(
    connection: Connection, run_id: str, audit_id: str, warm_up_id: str
) -> tuple[Goal, ...]:
    """After a warm-up: the goal at the freeze, and all that were set since, in any copy."""
    own = _dated_goals(connection, [audit_id])
    if not warm_up_id:
        return tuple(goal for _, goal in own)
    first_set_at, first = own[0]
    goals = [first]
    ids = [warm_up_id, *_frozen_ids(connection, run_id, warm_up_id)]
    for set_at, goal in _dated_goals(connection, ids):
        if set_at > first_set_at and goal != goals[-1]:
            goals.append(goal)
    return tuple(goals)


def _dated_goals(connection: Connection, audit_ids: Sequence[str]) -> list[tuple[str, Goal]]:
    goals = schema.audit_goals.c
    query = select(goals.created_at, goals.id, goals.margin, goals.budget)
    rows = sorted(connection.execute(query.where(goals.audit_id.in_(audit_ids))))
    return [(row.created_at, Goal(row.margin, row.budget)) for row in rows]


def _read_draws(connection: Connection, audit_id: str) -> tuple[int, ...]:
    draws = schema.audit_draws.c
    query = select(draws.position).where(draws.audit_id == audit_id)
    return tuple(connection.scalars(query.order_by(draws.turn, draws.position)))


def _frame_record(frame: Frame) -> dict[str, Any]:
    """Every position in it needs a rule in merge_positions.py."""
    return {
        "metric": frame.metric,
        "items": frame.items,
        "known": frame.known,
        "strata": [asdict(stratum) for stratum in frame.strata],
        "margin_tail": frame.margin_tail,
        "unlisted": frame.unlisted,
        "corrected": frame.corrected,
        "left_out": frame.left_out,
        "warm_up": frame.warm_up,
    }


def _frame_from(stored: dict[str, Any]) -> Frame:
    strata = tuple(
        Stratum(stratum["choice_safe"], stratum["verdict"], tuple(stratum["positions"]))
        for stratum in stored["strata"]
    )
    unlisted = stored.get("unlisted")
    return Frame(
        metric=stored["metric"],
        items=stored["items"],
        known=tuple(Known(*fields) for fields in stored["known"]),
        strata=strata,
        # Audits from format 4 lack this key. They keep the tail that they began with, or a
        # finished one could become unfinished.
        margin_tail=stored.get("margin_tail", TAIL),
        unlisted=None if unlisted is None else tuple(unlisted),
        corrected=tuple(stored.get("corrected", ())),
        left_out=tuple(stored.get("left_out", ())),
        warm_up=tuple(stored.get("warm_up", ())),
    )


def latest_guideline(study: Study) -> str | None:
    columns = schema.guidelines.c
    with study.reading() as connection:
        versions = connection.execute(select(columns.created_at, columns.id, columns.text)).all()
    return max(versions).text if versions else None


def add_guideline(study: Study, author: str, text: str) -> None:
    with study.writing() as connection:
        created_at = _next_time(connection, schema.guidelines)
        row = {"id": str(uuid.uuid4()), "created_at": created_at, "author": author, "text": text}
        insert_new(connection, schema.guidelines, [row])
