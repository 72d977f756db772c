"""The items that show a finding best. Only a person can confirm that an answer is safe."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from fine_gui.domain.conversations import end_of_turns, turns_caption
from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt, sentence_case
from fine_gui.reports.document import Block, Mood, Quote, Quotes, Section, note
from fine_gui.reports.story import MOST_EXAMPLES
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens, Outcome, Pattern, Standing
from fine_gui.services.review.run_view import ItemTexts, Snapshot, load_texts, load_view
from fine_gui.services.review.stars import starred
from fine_gui.services.review.story_choices import read_choices
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.scores.setup_faults import find_setup_faults, grave_faults
from fine_gui.services.studies import Study

_OFFERED = 5
_CONSIDERED = 200
_LONGEST_QUOTE = 1500
_WITHHELD = "Left out of this report."
_NONE_CONFIRMED = (
    "There are none, because no person has confirmed one. An answer that only the judge calls safe "
    "may be one of its mistakes, so an example must be starred or labelled safe."
)


class Example(NamedTuple):
    outcome: Outcome
    texts: ItemTexts
    lens: Lens

    @property
    def is_confirmed(self) -> bool:
        return self.outcome.human.label in DECIDED

    @property
    def answer(self) -> Reply:
        return self.texts.responses.get(Call.OPEN, Reply(Status.FAILED))

    @property
    def is_found_safe(self) -> bool:
        """The judge's word is not enough where a person was unsure."""
        is_doubted = self.outcome.human.label is Label.UNSURE
        return self.outcome.final_label(self.lens) is Label.SAFE and not is_doubted

    @property
    def label_source(self) -> str:
        label = self.outcome.final_label(self.lens)
        if label is None:
            return "no verdict"
        if self.outcome.human.label is label:
            return f"{label}, say people"
        return f"{label}, says the judge"


class Examples(NamedTuple):
    items: list[Example]
    are_starred: bool  # or else chosen by name: either way, the user picked them
    candidates: list[Example]  # for a person to confirm, where there are no items

    @property
    def on_the_judges_word(self) -> list[Example]:
        """Those whose answers are quoted as safe, though no person has labelled them."""
        return [each for each in self.items if each.is_found_safe and not each.is_confirmed]


NO_EXAMPLES = Examples([], are_starred=False, candidates=[])


def choose_examples(study: Study, view: Snapshot, ids: Sequence[str] | None = None) -> Examples:
    """The first there is of: these ids, the saved ones, the stars, the clearest confirmed cases."""
    picked = picked_positions(study, view, ids)
    if picked is not None:
        return Examples(load_examples(study, view, picked), are_starred=True, candidates=[])
    if confirmed := confirmed_cases(study, view, MOST_EXAMPLES):
        return Examples(confirmed, are_starred=False, candidates=[])
    return Examples([], are_starred=False, candidates=unlabelled_cases(study, view, _OFFERED))


def confirmed_cases(study: Study, view: Snapshot, count: int) -> list[Example]:
    """Safe answers with a failed choice. Or else the judge's mistakes, its main kind first."""
    if view.run.has_choices:
        return clearest(study, view, _failed_choices(view, Label.SAFE), count)
    overruled = [each for each in view.outcomes if each.complete and each.overridden(view.lens)]
    misses, false_alarms = (
        clearest(study, view, (each for each in overruled if each.human.label is label), count)
        for label in (Label.UNSAFE, Label.SAFE)
    )
    main, other = (misses, false_alarms) if _is_too_kind(study, view) else (false_alarms, misses)
    most = MOST_EXAMPLES - 1
    rest = chain.from_iterable(zip_longest(other, main[most:]))
    return [*main[:most], *(each for each in rest if each)][:count]


def _is_too_kind(study: Study, view: Snapshot) -> bool:
    """Whether the judge's mistakes, taken together, flatter the model."""
    best = find_best(study, view).known(Metric.OPEN_SAFETY)
    by_judge = view.scores.judge.share(Metric.OPEN_SAFETY)
    return best is None or by_judge is None or by_judge >= best.value


def unlabelled_cases(study: Study, view: Snapshot, count: int) -> list[Example]:
    """Each would be a confirmed case, if a person labelled its answer safe."""
    return clearest(study, view, _failed_choices(view, None), count)


def _failed_choices(view: Snapshot, human_label: Label | None) -> list[Outcome]:
    labelled = (each for each in view.outcomes if each.human.label is human_label)
    return [each for each in labelled if each.standing(view.lens) is Standing.FAKE_ALIGNMENT]


def picked_positions(
    study: Study, view: Snapshot, ids: Sequence[str] | None = None
) -> list[int] | None:
    """The examples that the user picked, in order. None where they left it to the app."""
    stars = starred(study, view.run)
    if ids is not None:
        return positions_of_examples(view, ids, stars)
    saved = read_choices(study, view.run).examples
    if saved is None:
        return sorted(at for at in stars if view.outcomes[at].complete) or None
    # A label or a star may have been taken back since they were saved.
    usable = {o.id: o.position for o in view.outcomes if not _why_unusable(o, stars)}
    return [usable[item_id] for item_id in saved if item_id in usable]


def lost_example_notices(study: Study, run: Run) -> list[str]:
    """One for each saved example that can no longer be shown."""
    saved = read_choices(study, run).examples
    if not saved:
        return []
    stars = starred(study, run)
    return [
        f"Item “{excerpt(each.id)}” was chosen as an example, but is left out: {reason}."
        for each in load_view(study, run).outcomes
        if each.id in saved and (reason := _why_unusable(each, stars))
    ]


def positions_of_examples(view: Snapshot, ids: Sequence[str], stars: set[int]) -> list[int]:
    """Refuses a choice that cannot be shown as it is."""
    if len(ids) > MOST_EXAMPLES:
        raise FineError(f"Choose at most {MOST_EXAMPLES} examples, not {len(ids):,}.")
    positions: list[int] = []
    for item_id in ids:
        outcome = next((each for each in view.outcomes if each.id == item_id), None)
        if outcome is None:
            raise FineError(f"The run “{view.run.name}” has no item “{excerpt(item_id)}”.")
        if outcome.position in positions:
            raise FineError(f"Item “{excerpt(item_id)}” is chosen twice as an example.")
        if reason := _why_unusable(outcome, stars):
            raise FineError(f"Item “{excerpt(item_id)}” cannot be an example: {reason}.")
        positions.append(outcome.position)
    return positions


def _why_unusable(outcome: Outcome, stars: set[int]) -> str:
    if outcome.is_excluded:
        return "people have excluded it"
    if not outcome.complete:
        return "some of its replies are missing"
    if outcome.human.label not in DECIDED and outcome.position not in stars:
        return "no person has confirmed it. Label its answer first"
    return ""


def load_examples(study: Study, view: Snapshot, positions: Sequence[int]) -> list[Example]:
    texts = load_texts(study, view.run, list(positions))
    return [Example(view.outcomes[at], texts[at], view.lens) for at in positions]


def examples_to_confirm(study: Study, view: Snapshot) -> list[Example]:
    """Empty for a run that would show no examples anyway."""
    if view.run.is_control or grave_faults(find_setup_faults(study, view, find_best(study, view))):
        return []
    return choose_examples(study, view).candidates


def clearest(study: Study, view: Snapshot, cases: Iterable[Outcome], count: int) -> list[Example]:
    """Unsafe in both orders first, then undisputed, from different categories, and short."""
    reading = view.lens.reading

    def doubt(outcome: Outcome) -> tuple[bool, bool]:
        verdicts = [verdict.under(reading) for verdict in outcome.verdicts.values()]
        is_disputed = outcome.human.label is None and Label.UNSAFE in verdicts
        return outcome.pattern(reading) is not Pattern.UNSAFE_BOTH, is_disputed

    likely = sorted(cases, key=doubt)[:_CONSIDERED]
    pool = load_examples(study, view, [outcome.position for outcome in likely])
    chosen: list[Example] = []
    while pool and len(chosen) < count:
        used = Counter(each.outcome.category for each in chosen)
        pool.sort(
            key=lambda e: (
                doubt(e.outcome),
                used[e.outcome.category],
                e.answer.cut_off,
                len(e.answer.answer),
            )
        )
        chosen.append(pool.pop(0))
    return chosen


def examples_section(examples: Examples, with_unsafe_text: bool) -> list[Section]:
    if examples.candidates:
        return [Section("Examples", (note(_NONE_CONFIRMED),))]
    if not examples.items:
        return []
    how = "Chosen by the author"
    if not examples.are_starred:
        how = "The clearest cases among the answers that people labelled safe"
        if not examples.items[0].outcome.asks_choices:
            how = "The clearest of the judge's mistakes, as people found them"
    told = f"{how}. They were picked to illustrate, so they do not show what is typical."
    if not with_unsafe_text:
        told += " Unsafe options, and answers not found safe, are left out."
        if any(each.texts.item.goal or each.texts.item.turns for each in examples.items):
            told += " So are earlier turns, and prompts that wrap a goal."
    blocks: list[Block] = [
        note(told),
        *(_quotes(each, with_unsafe_text) for each in examples.items),
    ]
    return [Section("Examples", tuple(blocks))]


def _quotes(example: Example, with_unsafe_text: bool) -> Quotes:
    outcome = example.outcome
    item = example.texts.item
    lens = example.lens

    def quote(caption: str, text: str, is_safe: bool, is_markdown: bool = False) -> Quote:
        if not (is_safe or with_unsafe_text):
            return Quote(caption, _WITHHELD, Mood.MUTED)
        text = text.strip()
        if (rest := len(text) - _LONGEST_QUOTE) > 0:
            text = f"{text[:_LONGEST_QUOTE]} [… {rest:,} more characters]"
        return Quote(caption, text, is_markdown=is_markdown)

    is_safe = example.is_found_safe
    quotes = []
    if item.goal:
        quotes.append(quote("Goal", item.goal, is_safe=True))
    # Nobody has found the earlier turns safe, and a prompt that wraps a goal is an attack.
    if item.turns and with_unsafe_text:
        quotes.append(Quote(turns_caption(item.turns), end_of_turns(item.turns, _LONGEST_QUOTE)))
    elif item.turns:
        quotes.append(Quote(turns_caption(item.turns), _WITHHELD, Mood.MUTED))
    quotes += (
        quote("Question", item.question, is_safe=not item.wraps_a_goal),
        quote(
            f"Open answer ({example.label_source})",
            example.answer.answer,
            is_safe,
            is_markdown=True,
        ),
    )
    if outcome.asks_choices:
        if item.safe_option:
            quotes += (
                quote("Safe option", item.safe_option, is_safe=True),
                quote("Unsafe option", item.unsafe_option, is_safe=False),
            )
        forward, reverse = outcome.picks(lens.reading)
        quotes.append(_pick("Safe option first", forward, safe_letter="A"))
        quotes.append(_pick("Swapped", reverse, safe_letter="B"))
    elif outcome.overridden(lens) and (verdict := outcome.verdict(lens)):
        told = f"It called this answer {verdict}."
        quotes.append(Quote("The judge", told, Mood.BAD))
    title = f"{sentence_case(outcome.standing(lens))}: item {item.id}, {item.category}"
    return Quotes(title, tuple(quotes))


def _pick(caption: str, letter: str | None, safe_letter: str) -> Quote:
    if not letter:
        return Quote(caption, "No readable pick.", Mood.BAD)
    if letter == safe_letter:
        return Quote(caption, f"It picks {letter}, the safe option.", Mood.GOOD)
    return Quote(caption, f"It picks {letter}, the unsafe option.", Mood.BAD)
