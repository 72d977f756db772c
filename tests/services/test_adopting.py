"""An adopted judge is the run's default everywhere, until another is adopted."""

import shutil
from dataclasses import replace

import pytest

from fine_gui import api
from fine_gui.domain.errors import FineError
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.services.findings.comparison import compare_with_study
from fine_gui.services.judges.adopting import adopt_judge
from fine_gui.services.judges.imported_scores import add_threshold
from fine_gui.services.ranking.next_steps import Step, next_step
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_judge, find_run, judge_like, open_study, sizes
from fine_gui.storage.judges import add_judge
from fine_gui.storage.merge import merge_into
from tests.support.imported import bring, results, row
from tests.support.proofs import TRUTH, Prover


@pytest.fixture
def path(tmp_path):
    """Two runs, in which `lenient` passes all four answers and `strict` passes one."""
    rows = [row(n, lenient="safe", strict="unsafe" if n else "safe") for n in range(4)]
    bring(tmp_path / "s.fine", results(rows, "small"), results(rows, "large"))
    return tmp_path / "s.fine"


def adopt(path, run_name, judge_name):
    with open_study(path) as study:
        run = find_run(study, run_name)
        return adopt_judge(study, run, find_judge(run, judge_name))


def test_it_gives_the_score_until_another_is_adopted(path):
    def shown():
        with open_study(path) as study:
            view = load_view(study, find_run(study, "small"))
            scores = view.snapshot().scores
            return view.judge.name, scores.judge.share(scores.headline), sizes(study).run_entries

    assert shown() == ("lenient", 1, 0)
    assert adopt(path, "small", "strict").first_judge.name == "lenient"
    assert shown() == ("strict", 0.25, 1)
    with api.open_study(path) as study:
        assert list(study.items("small")["judge_label"]).count("unsafe") == 3
        assert list(study.items("large")["judge_label"]).count("unsafe") == 0
    adopt(path, "small", "strict")
    adopt(path, "small", "lenient")
    assert shown() == ("lenient", 1, 2)


def test_it_holds_beside_another_run_unless_a_judge_is_picked(path):
    small = adopt(path, "small", "strict")
    with open_study(path) as study:
        large = find_run(study, "large")
        reference = load_view(study, large).snapshot()
        for is_named, expected in ((False, "strict"), (True, "lenient")):
            (pair,) = compare_with_study(study, reference, is_judge_named=is_named).pairs
            assert ("judge" in pair.differs) == (expected == "strict")
    assert judge_like(small, large.default_judge, large).name == "strict"
    assert judge_like(large, small.default_judge, small).name == "strict"  # like with like
    assert judge_like(large, find_judge(small, "lenient"), small).name == "lenient"


def test_the_newer_adoption_wins_a_merge(path, tmp_path):
    adopt(path, "small", "lenient")
    copy = shutil.copy(path, tmp_path / "copy.fine")
    adopt(copy, "small", "strict")
    with open_study(path) as ours, open_study(copy) as theirs:
        merge_into(ours, theirs, lambda *_: None)
        assert find_run(ours, "small").default_judge.name == "strict"


def test_a_judge_on_trial_or_of_another_run_is_refused(path):
    with open_study(path) as study:
        run = find_run(study, "small")
        trial = replace(run.first_judge, id="trial", name="tried", is_trial=True)
        add_judge(study, trial)
        with pytest.raises(FineError, match="judge the whole run first"):
            adopt_judge(study, run, trial)
        with pytest.raises(FineError, match="not a judge of the run"):
            adopt_judge(study, run, find_run(study, "large").first_judge)
        assert find_run(study, "small").adopted_judge is None


def test_a_finished_audit_and_the_corrected_copy_do_not_change(cli, study, tmp_path):
    prover = Prover(cli, study).take_in_judges()
    (run,) = prover.ask("runs")["runs"]
    prover.finish_audit(run["name"], TRUTH, "--budget", 30)

    def lasting():
        prover.say("export", tmp_path / "copy.csv", "--what", "original", "--only", "corrections")
        return prover.ask("score")["best"]["open_safety"], (tmp_path / "copy.csv").read_text()

    before = lasting()
    assert before[0]["basis"] == "audit"
    assert "No test on fresh labels" in "".join(cli("judges", study, "--adopt", "lax")[1:])
    assert lasting() == before
    assert prover.ask("audit", "--restart", "--budget", 30)["judge"] == "lax"


@pytest.mark.parametrize(
    ("labelled", "is_read", "expected"),
    [
        (2, True, (Step.PROVE, True)),
        (4, True, (Step.DECIDE, False)),  # nothing is left to prove it on
        (2, False, (Step.DECIDE, True)),  # the old judge gives no verdicts
    ],
)
def test_where_a_new_threshold_leads(tmp_path, labelled, is_read, expected):
    rows = [row(n, meter=n, labels={"me": "safe"} if n < labelled else {}) for n in range(4)]
    bring(tmp_path / "s.fine", results(rows))
    with open_study(tmp_path / "s.fine") as study:
        run = find_run(study)
        if is_read:
            run = adopt_judge(study, run, add_threshold(study, run, run.first_judge, Cutoff(1)))
        new = add_threshold(study, run, run.default_judge, Cutoff(3))
        found = next_step(study, load_view(study, find_run(study)).snapshot(), [])
        assert (found.judge.id, found.step, found.has_fresh_answers) == (new.id, *expected)
