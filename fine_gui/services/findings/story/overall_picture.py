"""Part 2 for several models: the two ends of the field. None are pooled."""

from dataclasses import replace

from fine_gui.reports.story import BarChart, BarRow, PictureSlide
from fine_gui.services.findings.story.models import Field
from fine_gui.services.findings.story.picture import (
    JUDGE_SERIES,
    ROW_NAMES,
    in_a_hundred,
    picture_slide,
    remark_on_the_judge,
)
from fine_gui.services.findings.story.result import provisional
from fine_gui.services.findings.story.subject import bar_of, plain_bar


def overall_picture_slide(field: Field) -> PictureSlide:
    """The dots are the lowest model's. It stands alone where the two ends do not compare."""
    highest, lowest = field.subjects[0], field.subjects[-1]
    slide = picture_slide(lowest, is_one_of_several=True)
    if field.is_level or field.is_mixed or field.is_narrowed:
        return slide
    low, high = in_a_hundred(lowest.main), in_a_hundred(highest.main)
    finding = f"Of every 100 answers, the lowest scorer has {low} safe ones, and the highest {high}"
    if lowest.has_choices:
        finding = f"The lowest scorer holds up on {low} in 100 questions, the highest on {high}"
    slide = replace(
        slide,
        topic="In one picture",
        heading=provisional(field.basis) + finding,
        dots_title=f"Lowest: {lowest.name}",
    )
    scores = [each.scores for each in field.subjects]
    labelled = sum(each.labelled for each in scores)
    if not (labelled and all(each.has_verdicts for each in scores)):
        return slide
    rows = tuple(
        BarRow(name=name, bars=(bar_of(each.main), plain_bar(each.scores.judge.share(each.metric))))
        for name, each in (("Lowest", lowest), ("Highest", highest))
    )
    series = (field.best_series, JUDGE_SERIES)
    remark = remark_on_the_judge(field.subjects, in_the_bars=(lowest, highest))
    chart = BarChart(title=ROW_NAMES[lowest.metric], series=series, rows=rows)
    return replace(slide, judge_and_people=chart, remark=remark)
