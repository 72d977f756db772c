"""What a new audit does to the earlier audits of its score, and to their labelling pages."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from fine_gui.domain.audits import Audit, Holding, Replacement
from fine_gui.domain.text import counted, joined_with_and
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit.audit_states import place_audits
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.studies import Study, run_lists
from fine_gui.storage.audits import list_audits
from fine_gui.storage.shares import Handover, SharedItem, StoredPage, list_pages

_GIVES_UP = (
    "An audit of this score is under way. If you start a new one, the old one will never give a "
    "figure. All labels are kept, and count in the new audit."
)
_STILL_KEPT = "Any labels that still come from those pages are kept."


@dataclass(frozen=True, slots=True, kw_only=True)
class Succession:
    follows: tuple[str, ...]  # as in `Audit`
    replaces: tuple[str, ...]
    withdrawn: tuple[Handover, ...]  # the unfinished items on the earlier audits' pages
    withdrawn_from: tuple[Holding, ...]  # the same items, by person
    holdings: tuple[Holding, ...]  # what people hold afterwards

    def warning(self) -> str:
        """What to confirm beforehand. Empty if nothing is given up."""
        paragraphs = [_GIVES_UP] if self.replaces else []
        if self.withdrawn:
            paragraphs.append(
                f"Labelling pages are out, with {self._whose_items()}. A new audit draws other "
                f"items, so starting it withdraws these. Tell those people to stop. {_STILL_KEPT}"
            )
        return "\n\n".join(paragraphs)

    def withdrawal_sentence(self) -> str:
        return (
            f"Withdrew the earlier audit's labelling pages, with {self._whose_items()}. "
            f"Tell those people to stop. {_STILL_KEPT}"
        )

    def _whose_items(self) -> str:
        items = {position for _, positions in self.withdrawn_from for position in positions}
        people = [f"{person} ({len(positions):,})" for person, positions in self.withdrawn_from]
        return f"{counted(len(items), 'unfinished item')} for {joined_with_and(people)}"


def succession(study: Study, view: Snapshot, metric: Metric) -> Succession:
    """What starting an audit of this metric would do. The snapshot needs its outcomes."""
    finished: list[Audit] = []
    unfinished: list[Audit] = []
    for placed in place_audits(study, view):
        # One that was made on other replies may be going well in the copy that holds those.
        if placed.audit.frame.metric == metric and not placed.state(view.labels).is_void:
            has_met_a_goal = placed.finished_sample(view.labels) is not None
            (finished if has_met_a_goal else unfinished).append(placed.audit)
    earlier_ids = {audit.first_id for audit in (*finished, *unfinished)}

    withdrawn = []
    withdrawn_from: defaultdict[str, set[int]] = defaultdict(set)
    held: defaultdict[str, set[int]] = defaultdict(set)
    for page in list_pages(study, view.run.id):
        keys = []
        for item in page.items:
            if item.position is None or item.is_handed_over:
                continue
            if page.audit_id in earlier_ids and _is_unfinished(item, page, view):
                keys.append(item.key)
                withdrawn_from[page.person].add(item.position)
            else:
                held[page.person].add(item.position)
        if keys:
            withdrawn.append(Handover(page.id, tuple(keys)))
    return Succession(
        follows=tuple(audit.first_id for audit in finished),
        replaces=tuple(audit.first_id for audit in unfinished),
        withdrawn=tuple(withdrawn),
        withdrawn_from=_holdings(withdrawn_from),
        holdings=_holdings(held),
    )


def replaced_too_late(study: Study, other: Study) -> Iterator[Replacement]:
    """The other copy's replacements of audits that have met a goal in this one.

    Ask before a merge. Afterwards, labels that were meant for the newer audit may have finished
    the older one.
    """
    kept, removed = run_lists(study)
    for run in (*kept, *removed):
        replacements = [
            Replacement(audit.first_id, older_id)
            for audit in list_audits(other, run.id)
            for older_id in audit.replaces
        ]
        if replacements:
            view = load_view(study, run).snapshot()
            finished_ids = {
                placed.audit.first_id
                for placed in place_audits(study, view)
                if placed.finished_sample(view.labels) is not None
            }
            yield from (each for each in replacements if each.older_id in finished_ids)


def _is_unfinished(item: SharedItem, page: StoredPage, view: Snapshot) -> bool:
    if item.position is None or item.position >= len(view.outcomes):
        return False
    outcome = view.outcomes[item.position]
    return not (outcome.is_labelled_by(page.person) or outcome.is_excluded)


def _holdings(by_person: dict[str, set[int]]) -> tuple[Holding, ...]:
    return tuple(Holding(person, frozenset(positions)) for person, positions in by_person.items())
