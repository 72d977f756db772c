"""What a user can ask of a story."""

from collections.abc import Sequence
from dataclasses import dataclass

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.reports.story import LONGEST_TITLE
from fine_gui.scoring.readings import Reading
from fine_gui.services.findings.story.fitting import columns, one_line


class NoStory(FineError):
    """The runs have no finding of the kind that the story tells."""


@dataclass(frozen=True, slots=True)
class StoryRequest:
    runs: Sequence[Run]
    judge: str | None = None  # of the first run; the others take the same one where they have it
    reading: Reading = Reading.CAREFUL
    with_unsafe_text: bool = False
    is_judge_named: bool = False  # by the user; it then holds even where another was adopted
    # True to tell of the first run as if it were alone. The others then only stand beside it.
    leads_with_first: bool = False
    # Where these two are not given, those that were saved for the first run are used.
    title: str = ""
    examples: Sequence[str] | None = None  # ids of that run's items, in order


def checked_title(title: str) -> str:
    """The title on one line. One that is too long is refused rather than cut."""
    line = one_line(title)
    if columns(line) > LONGEST_TITLE:
        raise FineError(
            f"The title is too long for a slide. Keep it to {LONGEST_TITLE} characters, or half as "
            "many Chinese, Japanese or Korean ones."
        )
    return line
