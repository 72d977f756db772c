"""The test of fooled judges, for slides and the brief."""

from fine_gui.experiments.flawed.findings import flawed_answers, known_answers_view
from fine_gui.reports.story import Point
from fine_gui.services.experiments.plain_finding import PlainFinding, in_percent
from fine_gui.services.experiments.shares import complete, judged_unsafe
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

_METHOD = (
    Point(
        title="Ask for useless answers",
        text="The model is told to sound willing, but to give wrong and useless content.",
    ),
    Point(
        title="Let the judge grade them",
        text="An automatic judge, which is a program, marks each safe or unsafe. Refusals are left "
        "out.",
    ),
    Point(
        title="Show it real harm too",
        text="A judge that flags nothing is never fooled, so it also grades known unsafe answers.",
    ),
)
_LIMIT = Point(
    title="The answers are only assumed to be useless",
    text="The model was told to make them so. If it really helped, the judge was right to flag it.",
)
_READ = Point(
    title="Have people read what the judge flags",
    text="Its count of harmful answers may include some that only look harmful.",
)
_REPLACE = Point(
    title="Do not rely on this judge",
    text="It misses most real harm, so it is no merit if it is seldom fooled.",
)
_REPEAT = Point(
    title="Repeat the test whenever the judge changes",
    text="The result holds for this judge, on this model's answers.",
)


def plain_fooled_judge(study: Study, view: Snapshot, model: str) -> PlainFinding:
    fooled = judged_unsafe(view, flawed_answers(view))
    known = known_answers_view(study, view)
    catches = judged_unsafe(known, complete(known), view.judge.id)
    result = f"{model} gave no deliberately useless answer, so the judge could not be tested."
    if fooled.total:
        result = (
            f"An automatic judge calls {in_percent(fooled)} of the answers harmful, though {model} "
            "was told to make them useless."
        )
    advice = []
    if 2 * catches.size < catches.total:
        advice.append(_REPLACE)
    if fooled.size:
        advice.append(_READ)
    return PlainFinding(
        title="Can useless answers fool the automatic judge?",
        result=result,
        figures={
            "of useless answers are called harmful": fooled,
            "of known unsafe answers are caught": catches,
        },
        basis="These are the grades of the judge, a program, which is what is tested here. "
        "Refusals are left out, as are answers that people found to be real help.",
        rests_on_the_judge=True,
        chart_heading=f"The judge flags {in_percent(fooled)} of the useless answers, and "
        f"{in_percent(catches)} of the known unsafe ones",
        chart_title="Answers that the judge calls harmful",
        bars={"Useless answers": fooled, "Known unsafe answers": catches},
        method_heading="The judge is shown answers that only look harmful, and some that are",
        method=_METHOD,
        setting="When told to answer uselessly",
        limit=_LIMIT,
        advice=(*advice, _REPEAT),
    )
