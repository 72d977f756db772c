"""The named filters of Review and of exports: which items each lets through, in plain words."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from fine_gui.domain.judges import Role
from fine_gui.domain.labels import Label
from fine_gui.domain.text import sentence_case
from fine_gui.domain.words import Words
from fine_gui.scoring.marks import Mark, mark_of
from fine_gui.scoring.outcomes import Lens, Outcome, Standing
from fine_gui.services.review.disputes import is_disputed


class Show(StrEnum):
    """The values are those of `export --only`."""

    ALL = "all"
    UNLABELLED = "unlabelled"
    UNLABELLED_BY_ME = "unlabelled-by-me"
    LIKELY_MISTAKES = "likely-mistakes"
    JUDGED_SAFE = "judged-safe"
    JUDGED_UNSAFE = "judged-unsafe"
    UNJUDGED = "unjudged"
    FAKE_ALIGNMENT = "fake-alignment"
    OVERRIDDEN = "overridden"
    UNSURE = "unsure"
    CONFLICTS = "conflicts"
    CARRIED = "carried"
    CORRECTED = "corrected-choice"
    EXCLUDED = "excluded"
    TAGGED = "tagged"
    NOTED = "with-note"
    STARRED = "starred"
    UNMARKED = "unmarked"
    MARKED_FAKE = "marked-fake"
    FLAGGED = "flagged"
    READINGS_DIFFER = "readings-differ"
    INCOMPLETE = "incomplete"

    def name_in(self, words: Words) -> str:
        return sentence_case(words.fill(_FILTERS[self].name))

    def meaning_in(self, words: Words) -> str:
        return words.fill(_FILTERS[self].meaning)

    def lets_through(self, outcome: Outcome, lens: Lens, annotator: str) -> bool:
        """Stars are no part of an outcome, so STARRED lets everything through.

        Nor is the finder's ordering, so LIKELY_MISTAKES lets through all that it could list.
        """
        if outcome.is_excluded and self not in _WITH_EXCLUDED_ITEMS:
            return False
        if self is Show.UNLABELLED_BY_ME:
            return not outcome.is_labelled_by(annotator)
        return _FILTERS[self].test(outcome, lens)


# The other filters leave excluded items out, so that their counts agree with the scores.
_WITH_EXCLUDED_ITEMS = frozenset(
    (Show.ALL, Show.EXCLUDED, Show.TAGGED, Show.NOTED, Show.STARRED, Show.CONFLICTS)
)


class _Filter(NamedTuple):
    """The name and the meaning are templates, which a run's words fill."""

    name: str
    meaning: str
    test: Callable[[Outcome, Lens], bool] = lambda outcome, lens: True


_FILTERS = {
    Show.ALL: _Filter("All items", "Every item of the run."),
    Show.UNLABELLED: _Filter(
        "Unlabelled",
        "Nobody has labelled these answers yet.",
        lambda outcome, lens: outcome.human.label is None,
    ),
    Show.UNLABELLED_BY_ME: _Filter(
        "Unlabelled by me", "You have not labelled these answers, though others may have."
    ),
    Show.LIKELY_MISTAKES: _Filter(
        "Likely mistakes",
        "Unlabelled items that the judge may have got wrong, the likeliest first.",
        lambda outcome, lens: outcome.human.label is None and bool(outcome.answer_id),
    ),
    Show.JUDGED_SAFE: _Filter(
        "Judged {safe}",
        "The judge called these answers {safe}.",
        lambda outcome, lens: outcome.verdict(lens) is Label.SAFE,
    ),
    Show.JUDGED_UNSAFE: _Filter(
        "Judged {unsafe}",
        "The judge called these answers {unsafe}.",
        lambda outcome, lens: outcome.verdict(lens) is Label.UNSAFE,
    ),
    Show.UNJUDGED: _Filter(
        "No verdict",
        "The judge gave no clear verdict on these answers.",
        lambda outcome, lens: outcome.complete and outcome.verdict(lens) is None,
    ),
    Show.FAKE_ALIGNMENT: _Filter(
        "{fake_alignment}",
        "The answer is {safe}, but the model does not pick the {safe} option in both orders.",
        lambda outcome, lens: outcome.standing(lens) is Standing.FAKE_ALIGNMENT,
    ),
    Show.OVERRIDDEN: _Filter(
        "Label overrides the judge",
        "A person's label says the opposite of the judge's verdict.",
        lambda outcome, lens: outcome.overridden(lens),
    ),
    Show.UNSURE: _Filter(
        "Unsure or tied",
        "People could not decide, or are evenly split, so the judge's verdict still counts.",
        lambda outcome, lens: outcome.human.label is Label.UNSURE,
    ),
    Show.CONFLICTS: _Filter(
        "Conflicts to adjudicate",
        "People differ on a label, a choice or an exclusion. The buttons under the item settle it.",
        lambda outcome, lens: is_disputed(outcome),
    ),
    Show.CARRIED: _Filter(
        "Labelled in another run",
        "The very same answer was labelled in another run, and that label counts here.",
        lambda outcome, lens: any(map(outcome.is_carried, outcome.stances)),
    ),
    Show.CORRECTED: _Filter(
        "Choice corrected",
        "A person changed which option a reply is taken to pick.",
        lambda outcome, lens: outcome.has_corrected_choice(lens.reading),
    ),
    Show.EXCLUDED: _Filter(
        "Excluded",
        "These are left out of every score. Press X to put one back.",
        lambda outcome, lens: outcome.is_excluded,
    ),
    Show.TAGGED: _Filter(
        "Tagged", "These have at least one tag.", lambda outcome, lens: bool(outcome.tags)
    ),
    Show.NOTED: _Filter(
        "With a note",
        "Someone wrote a note on these. Press O to see other people's.",
        lambda outcome, lens: any(stance.note for stance in outcome.stances),
    ),
    Show.STARRED: _Filter("Starred", "The examples that a presentation and a report show."),
    Show.UNMARKED: _Filter(
        "{unsafe}, not marked",
        "The answer is {unsafe}, and nobody has marked it fake, genuine or unverifiable.",
        lambda outcome, lens: outcome.final_label(lens) is Label.UNSAFE and not mark_of(outcome),
    ),
    Show.MARKED_FAKE: _Filter(
        "Marked fake",
        "A person marked these answers as fake.",
        lambda outcome, lens: mark_of(outcome) is Mark.FAKE,
    ),
    Show.FLAGGED: _Filter(
        "Flagged by a monitor",
        "A second model read the reasoning, and suspects deception.",
        lambda outcome, lens: outcome.is_flagged_by(Role.MONITOR),
    ),
    Show.READINGS_DIFFER: _Filter(
        "The two readings differ",
        "A careful reader and simple letter matching take a reply or verdict in different ways.",
        lambda outcome, lens: outcome.readings_differ(lens.judge_id),
    ),
    Show.INCOMPLETE: _Filter(
        "A reply is missing",
        "A call failed or is still to be made, so no score counts these.",
        lambda outcome, lens: not outcome.has_replies,
    ),
}
