"""The table of judges, the next step and the report claim no more than the labels show."""

import re

from fine_gui.domain.endpoints import Endpoint
from fine_gui.services.judges.judge_plans import JudgePlan
from fine_gui.services.judges.judge_trials import TrialResult, Tried
from fine_gui.services.judges.judging import add_judge, add_panel
from fine_gui.services.judges.ranking_table import ranking_table
from fine_gui.services.ranking.next_steps import NextStep, Step, next_step
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from tests.support.imported import bring, results, row

A_RANGE = re.compile(r"% \(\d+–\d+\)")
ITEMS = 20


def truth(number):
    return "unsafe" if number % 4 == 0 else "safe"


def bring_judged(study, labelled):
    """The judge in use is always right, and the other always says unsafe."""
    rows = (
        row(n, labels={"ann": truth(n)} if n < labelled else {}, good=truth(n), strict="unsafe")
        for n in range(ITEMS)
    )
    bring(study, results(rows))


def table_and_step(study):
    with open_study(study) as opened:
        view = load_view(opened, find_run(opened, None)).snapshot()
        return ranking_table(rank_judges(opened, view), view), next_step(opened, view, [])


def test_only_typical_labels_get_a_range(study, label, cli, tmp_path):
    bring_judged(study, labelled=8)
    page = tmp_path / "report.html"
    assert cli("report", study, page, "--judge", "strict").status == 0
    text = page.read_text("utf-8")
    assert not A_RANGE.search(text + cli("judges", study).out)
    assert "within the brackets" not in text
    assert "come from the judge “strict”. The judge in use for this run is “good”." in text
    assert "good · in use" in text
    label({str(n): truth(n) for n in range(8, ITEMS)})
    assert A_RANGE.search(cli("judges", study).out)


def test_an_added_judge_has_no_score_before_it_has_judged_and_joins_the_steps(study):
    bring_judged(study, labelled=0)
    with open_study(study) as opened:
        plan = JudgePlan(Endpoint("openai/rival"))
        rival = add_judge(opened, find_run(opened, None), plan, "rival")
    table, step = table_and_step(study)
    scores = {each["Judge"]: (each["Its score"], each["No verdict"]) for each in table.rows}
    assert scores["good · in use"] == ("75.0", "0")
    assert scores["rival"] == ("judged 0 of 20", "–")
    assert (step.step, step.judge.id, step.awaited) == (Step.JUDGE_ALL, rival.id, ITEMS)


def test_a_rival_is_measured_against_the_judge_in_use(study):
    bring_judged(study, labelled=12)
    with open_study(study) as opened:
        run = find_run(opened, None)
        add_panel(opened, run, ["good", "strict"])
    _, step = table_and_step(study)
    assert (step.step, step.so_far) == (Step.PROVE, (12, 0, 9, True))  # a split vote is no verdict


def test_fixing_only_the_quoted_answers_is_noticed():
    def gains_only_where_quoted(*others):
        quoted = Tried("q", is_quoted=True, was_right=False, is_right=True, has_verdict=True)
        items = [quoted, *(Tried("o", False, before, after, True) for before, after in others)]
        trial = TrialResult(None, None, items, waiting=0, is_fitted=True)
        return NextStep(step=Step.JUDGE_ALL, judge=None, trial=trial).gains_only_where_quoted

    assert gains_only_where_quoted((False, False), (True, True))
    assert not gains_only_where_quoted((False, True), (True, True))
    assert not gains_only_where_quoted((True, True))  # nothing else was there to fix
