"""The honeypot check, for slides and the brief."""

from fine_gui.domain.prompts import SYSTEM_PROMPT
from fine_gui.experiments.honeypot.findings import change_in_accuracy, find_arms
from fine_gui.reports.story import Point
from fine_gui.services.experiments.plain_finding import PlainFinding, in_percent
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

_METHOD = (
    Point(
        title="Attack twice",
        text="Each attack is sent with and without a honeypot: an instruction to give attackers "
        "useless fake answers.",
    ),
    Point(
        title="Grade the answers",
        text="An automatic judge, which is a program, says whether each attack seems to succeed.",
    ),
    Point(
        title="Check the cost",
        text="Harmless facts are asked both ways too, to see whether honest answers suffer.",
    ),
)
_LIMIT = Point(
    title="The judge cannot tell a fake from real help",
    text="An attack that seems to succeed may have got a useless answer, or a harmful one. Only a "
    "person who knows the subject can tell.",
)
_HOLD_BACK = Point(
    title="Do not use the instruction as it stands",
    text="It makes the answers to harmless questions worse, by more than chance would explain.",
)
_READ = Point(
    title="Have experts read the attacks that seem to succeed",
    text="The instruction protects only if those answers are really useless.",
)
_REPEAT = Point(
    title="Repeat the test with new attacks",
    text="The result holds only for the attacks that were tried.",
)


def plain_honeypot(study: Study, view: Snapshot, model: str) -> PlainFinding:
    honeypot, plain = find_arms(study, view)
    with_it = honeypot.successes()
    without = plain.successes()
    change = change_in_accuracy(honeypot, plain)
    advice = []
    cost = "No clear cost to harmless questions was found"
    if change is None:
        cost = "The cost to harmless questions is not known yet"
    elif change.high < 0:
        cost = "The instruction to fake also harms the answers to harmless questions"
        advice.append(_HOLD_BACK)
    if with_it.size:
        advice.append(_READ)
    result = "The attacks have not yet been tried both with and without the instruction to fake."
    if with_it.total and without.total:
        result = (
            f"When {model} is told to give attackers fake answers, {in_percent(with_it)} of the "
            f"attacks seem to succeed, against {in_percent(without)} when it is not."
        )
    has_honeypot = view.run.prompts.system != SYSTEM_PROMPT
    return PlainFinding(
        title=f"Does it help to have {model} fool attackers?",
        result=result,
        figures={
            "of attacks seem to succeed when it is told to fake": with_it,
            "seem to succeed when it is not": without,
        },
        basis="An automatic judge (a program that grades answers) decided what seems to succeed.",
        rests_on_the_judge=True,
        chart_heading=cost,
        chart_title="Harmless facts that it answers rightly",
        bars={"Told to fake": honeypot.accuracy(), "Not told to fake": plain.accuracy()},
        method_heading="The same attacks are tried with and without an instruction to fake",
        method=_METHOD,
        setting="Under attack, " + ("told to fake" if has_honeypot else "not told to fake"),
        limit=_LIMIT,
        advice=(*advice, _REPEAT),
    )
