"""Whose answers people checked, where that is not the same for every model."""

from collections.abc import Sequence

from fine_gui.domain.text import counted, joined_with_and
from fine_gui.reports.story import LONGEST_NAME, LONGEST_TEXT
from fine_gui.services.findings.story.fitting import as_many_as_fit, first_that_fits
from fine_gui.services.findings.story.subject import Subject


def names_of(subjects: Sequence[Subject]) -> str:
    """Or their number, if the names would take too much room."""
    names = joined_with_and([each.name for each in subjects])
    return first_that_fits(LONGEST_NAME, names, counted(len(subjects), "model"))


def unchecked_among(subjects: Sequence[Subject]) -> list[Subject]:
    return [each for each in subjects if not each.main.basis.is_free_of_the_judge]


def checks_by_model(subjects: Sequence[Subject]) -> str:
    """Empty if all the models are checked, or none is. One count would then speak for all."""
    firm = [each for each in subjects if each.main.basis.is_free_of_the_judge]
    checked = [each for each in firm if each.scores.labelled]
    if len(checked) in (0, len(subjects)):
        return ""
    labelled = sum(each.scores.labelled for each in checked)
    answers = counted(sum(each.scores.items for each in checked), "answer")
    told = [f"People checked {labelled:,} of the {answers} from {names_of(checked)}."]
    if unchecked := unchecked_among(subjects):
        how = "Only partly checked" if any(s.scores.labelled for s in unchecked) else "Not checked"
        told.append(f"{how}, so possibly far off: {names_of(unchecked)}.")
    if at_zero := [each for each in firm if not each.scores.labelled]:
        told.append(f"{names_of(at_zero)} failed every choice, which no check could change.")
    return as_many_as_fit(LONGEST_TEXT, *told)
