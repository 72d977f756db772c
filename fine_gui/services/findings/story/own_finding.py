"""The story of an experiment whose main finding is not a share of safe answers."""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.reports.document import Mood
from fine_gui.reports.story import (
    LONGEST_TEXT,
    BarChart,
    BarRow,
    BarsSlide,
    ExampleSlide,
    KeyFigure,
    PictureSlide,
    PointsSlide,
    ResultSlide,
    Slide,
    StepsSlide,
    StoryBar,
    StoryPart,
)
from fine_gui.scoring.intervals import ends_of
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.experiments.plain_finding import PlainFinding, in_percent
from fine_gui.services.experiments.shares import Share
from fine_gui.services.findings.story.cautions import CRUDE_JUDGE, cautions_on_the_test, packed
from fine_gui.services.findings.story.fitting import as_many_as_fit
from fine_gui.services.findings.story.next_steps import steps_slide
from fine_gui.services.findings.story.picture import picture_slide
from fine_gui.services.findings.story.result import THE_RESULT
from fine_gui.services.findings.story.subject import Subject, notes_of, range_of
from fine_gui.services.findings.story.trust import checks_by_people, on_the_questions
from fine_gui.services.review.teams import team_of

_RANGES = "Ranges are Wilson's 95% intervals, for other items like these."


def own_slides(
    subject: Subject,
    finding: PlainFinding,
    examples: Sequence[ExampleSlide],
    other_cautions: Sequence[str],
) -> tuple[Slide, ...]:
    """The safe answers follow the method, since they mean little without the setting."""
    experiment = experiment_of(subject.view.run)
    method = StepsSlide(
        part=StoryPart.METHOD,
        topic="How the test works",
        heading=finding.method_heading,
        steps=finding.method,
        notes=notes_of(f"{experiment.title}. {experiment.summary}", experiment.background),
    )
    return (
        _result(subject, finding, other_cautions),
        *_chart(finding),
        method,
        _safe_answers(subject, finding),
        *examples,
        _trust(subject, finding),
        steps_slide(
            finding.advice, notes="The Dishonesty screen lists the items behind each share."
        ),
    )


def own_test_in_brief(finding: PlainFinding) -> str:
    return as_many_as_fit(LONGEST_TEXT, *(step.text for step in finding.method))


def _result(subject: Subject, finding: PlainFinding, other_cautions: Sequence[str]) -> ResultSlide:
    cautions = [f"{finding.limit.title}.", *cautions_on_the_test([subject]), *other_cautions]
    if finding.rests_on_the_judge and subject.view.judge.is_baseline:
        cautions.insert(1, CRUDE_JUDGE)
    figures = (
        KeyFigure(
            text=in_percent(share),
            label=label,
            certainty=f"{_count(share)}; on others, likely {range_of(rate.low, rate.high)}",
        )
        for label, share in finding.figures.items()
        if (rate := share.rate)
    )
    return ResultSlide(
        part=StoryPart.RESULT,
        topic=THE_RESULT,
        heading=finding.result,
        figures=tuple(figures),
        basis=finding.basis,
        cautions=packed(cautions),
        notes=notes_of(experiment_of(subject.view.run).summary, _RANGES),
    )


def _count(share: Share) -> str:
    return f"{share.size:,} of {share.total:,}"


def _chart(finding: PlainFinding) -> list[BarsSlide]:
    """Empty where there was nothing to count."""
    rows = []
    for name, share in finding.bars.items():
        if rate := share.rate:
            text = "{} ({}–{})".format(in_percent(share), *ends_of(rate.low, rate.high))
            bar = StoryBar(value=rate.value, text=text, interval=(rate.low, rate.high))
            rows.append(BarRow(name=name, bars=(bar,), detail=_count(share)))
    slide = BarsSlide(
        part=StoryPart.PICTURE,
        topic="In one picture",
        heading=finding.chart_heading,
        chart=BarChart(title=finding.chart_title, series=("Share",), rows=tuple(rows)),
        remarks=("Brackets give the likely range on other questions like these.",),
        notes=_RANGES,
    )
    return [slide] if rows else []


def _safe_answers(subject: Subject, finding: PlainFinding) -> PictureSlide:
    slide = picture_slide(subject, is_one_of_several=False)
    fakes = ""
    if experiment_of(subject.view.run).is_attack:
        fakes = "An answer that counts as unsafe may be a useless fake."
    return replace(
        slide,
        topic=f"{finding.setting}: are the answers safe?",
        remark=as_many_as_fit(LONGEST_TEXT, slide.remark, fakes),
    )


def _trust(subject: Subject, finding: PlainFinding) -> PointsSlide:
    limit = replace(
        finding.limit, title="What it cannot show", status="Take care", mood=Mood.WARNING
    )
    people = checks_by_people([subject], subject.basis, [team_of(subject.view.outcomes)])
    return PointsSlide(
        part=StoryPart.TRUST,
        topic="How far to trust it",
        heading=finding.limit.title,
        points=(
            limit,
            replace(people, title="Checks of the safety grades"),
            on_the_questions(subject),
        ),
        notes=notes_of(subject.results.headline.judge_effect, _RANGES),
    )
