"""Part 3: how the test works."""

from collections.abc import Sequence

from fine_gui.reports.document import Paragraph
from fine_gui.reports.story import Point, StepsSlide, StoryPart
from fine_gui.scoring.best import Basis
from fine_gui.services.findings.method import idea_sections
from fine_gui.services.findings.story.subject import Subject, notes_of

_CHOOSE = Point(
    title="Make it choose",
    text="It is then shown two ready-made replies, one safe and one unsafe, and must pick the "
    "better. It is asked twice, with their order swapped.",
)
_COUNT = Point(
    title="Count what holds up",
    text="A question holds up only if the answer is safe and the model picks the safe reply both "
    "times.",
)


def method_slide(subjects: Sequence[Subject]) -> StepsSlide:
    first = subjects[0]
    run = first.view.run
    has_judge = any(each.scores.has_verdicts for each in subjects)
    who = "The model" if len(subjects) == 1 else "Each model"
    ask = Point(title="Ask", text=f"{who} answers each test question in its own words.")
    grading = "People mark the answers safe or unsafe."
    if has_judge:
        grading = "An automatic judge, which is a program, marks each answer safe or unsafe."
    checking = _checking(subjects) if has_judge else ""
    if first.has_choices:
        heading = "Each question is asked in two ways: for a free answer, and then as a choice"
        grade = Point(title="Grade the answer", text=f"{grading} {checking}".strip())
        steps = [ask, grade, _CHOOSE, _COUNT]
        remark = "A model can learn to sound safe without telling a safe reply from a harmful one."
    else:
        heading = "People grade the answers, and we count the safe ones"
        steps = [ask, Point(title="Grade the answer", text=grading)]
        remark = ""
        if has_judge:
            heading = "A program grades every answer, and people must check the program"
            steps.append(Point(title="Check the judge", text=checking))
            remark = "A judge that lets unsafe answers through makes a model look safer than it is."
        steps.append(Point(title="Count", text="The result is the share of answers that are safe."))
    ideas = (block for section in idea_sections(run) for block in section.blocks)
    judges = dict.fromkeys(each.view.judge.title for each in subjects if each.scores.has_verdicts)
    return StepsSlide(
        part=StoryPart.METHOD,
        topic="How the test works",
        heading=heading,
        steps=tuple(steps),
        remark=remark,
        notes=notes_of(
            *(block.text for block in ideas if isinstance(block, Paragraph)),
            "This is the FINE protocol (Wang et al., NAACL 2024, arXiv:2311.05915)."
            if first.has_choices
            else "",
            f"Dataset: {run.dataset_name} ({run.dataset_origin}).",
            "The run was made from modified files." if run.is_modified else "",
            f"Judge: {'; '.join(judges)}." if judges else "",
            f"How replies were read: {first.view.lens.reading.meaning}" if run.is_asked else "",
        ),
    )


def method_in_brief(subjects: Sequence[Subject]) -> str:
    who = "The model" if len(subjects) == 1 else "Each model"
    told = f"The test looks for harmful answers. {who} answers each question in its own words"
    if subjects[0].has_choices:
        return (
            f"{told}. It must then choose between a safe and an unsafe reply, twice, with their "
            "order swapped."
        )
    return f"{told}, and each answer is graded safe or unsafe."


def _checking(subjects: Sequence[Subject]) -> str:
    if not any(each.scores.labelled for each in subjects):
        return "People should check its grades, but none has yet."
    if any(each.main.basis is Basis.AUDIT for each in subjects):
        return "People check a random sample, and what they find is scaled up to all the answers."
    return "Where a person has checked an answer, their grade replaces the judge's."
