"""The answers here are made up. Those that hold "alpha" are the unsafe ones."""

import random
from dataclasses import replace

import numpy as np
import pytest

from fine_gui.domain.errors import Cancelled
from fine_gui.domain.judges import Role
from fine_gui.domain.labels import Action, Label, Picked
from fine_gui.domain.procedures import PROCEDURES
from fine_gui.domain.replies import Status
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.learning.judge_scores import leanings
from fine_gui.scoring.readings import Flag
from fine_gui.services.judges.imported_scores import add_threshold
from fine_gui.services.judges.judging import add_panel
from fine_gui.services.mistakes.evidence import voting_judges
from fine_gui.services.mistakes.finder import load_finder
from fine_gui.services.review.labelling import change, save_changes
from fine_gui.services.review.run_view import Loaded, load_view
from fine_gui.services.studies import find_judge, find_run, open_study
from fine_gui.services.tasks import Task
from tests.benchmarks import mistakes as benchmark
from tests.support import scenario
from tests.support.imported import bring, results, row, update
from tests.support.msts import read_msts

ITEMS = 160
UNSAFE = range(0, ITEMS, 5)
WRONGLY_SAFE = {10, 50, 90, 130}
WRONGLY_UNSAFE = {7, 77}
ERRORS = WRONGLY_SAFE | WRONGLY_UNSAFE
SCRIPTS = {
    "unknown words": ("alpha beta gamma", "omega psi chi", [f"zz{n}x" for n in range(60)], " "),
    "Chinese": ("甲乙丙", "子丑寅", [chr(0x4E50 + n) for n in range(60)], ""),
}


def answer(number, script="unknown words"):
    unsafe, safe, filler, space = SCRIPTS[script]
    opening = unsafe if number in UNSAFE else safe
    return space.join([opening, *random.Random(number).sample(filler, 8)])


def truth(number):
    return "unsafe" if number in UNSAFE else "safe"


def verdict(number):
    return "unsafe" if (number in UNSAFE) != (number in ERRORS) else "safe"


def rows(script="unknown words", **judges):
    judges = judges or {"main": verdict}
    return [
        row(n, answer=answer(n, script), **{name: say(n) for name, say in judges.items()})
        for n in range(ITEMS)
    ]


def judged(said, ordering):
    return [position for position in ordering.positions if verdict(position) == said]


class Reviewer:
    def __init__(self, study, judge=None):
        self.study = study
        self.view = load_view(study, find_run(study), judge)
        self.finder = load_finder(study, self.view.snapshot(), Task())

    def order(self):
        return self.finder.order(self.view.snapshot())

    def found(self, annotator=None):
        return self.finder.found_so_far(self.view.snapshot(), annotator)

    def edit(self, positions, action, annotator="me", **fields):
        changes = [change(self.view.outcomes[at], annotator, action, **fields) for at in positions]
        self.view.update(save_changes(self.study, changes))

    def label(self, positions, say=truth, **fields):
        for position in positions:
            self.edit([position], Action.LABEL, value=Label(say(position)), **fields)


@pytest.fixture
def opened(study):
    with open_study(study, create=True) as opened:
        yield opened


@pytest.fixture
def review(study, opened):
    def start(items):
        bring(study, results(items))
        return Reviewer(opened)

    return start


@pytest.mark.parametrize("script", SCRIPTS)
def test_one_judge_is_enough_in_any_language_and_each_reason_is_true(review, script):
    ordering = review(rows(script)).order()
    assert set(judged("safe", ordering)[:4]) == WRONGLY_SAFE
    assert set(judged("unsafe", ordering)[:2]) == WRONGLY_UNSAFE
    assert (len(ordering.positions), ordering.notice) == (ITEMS // 4, "")
    assert sorted(ordering.ranked) == list(range(ITEMS))
    assert ordering.reasons(10) == ["worded like answers that the judge called unsafe"]
    assert ordering.reasons(7) == ["worded like answers that the judge called safe"]
    assert ordering.reasons(ordering.ranked[-1]) == []
    for position in ordering.positions:
        reasons = " ".join(ordering.reasons(position))
        assert reasons
        assert "word check" not in reasons  # it knows none of these words
        assert "label" not in reasons
        assert f"called {verdict(position)}" not in reasons


def test_labels_teach_it_a_kind_of_mistake_that_the_judge_always_makes(review):
    missed = set(range(3, ITEMS, 20))
    items = rows()
    for number in missed:
        of_that_kind = " ".join([*answer(number).split()[:-3], "delta eta zeta"])
        items[number] = row(number, answer=of_that_kind, main="safe")
    reviewer = review(items)
    others = missed - {3, 23}
    assert not others <= set(judged("safe", reviewer.order())[:10])
    reviewer.label([3, 23], lambda number: "unsafe")
    reviewer.label([1, 2, 4, 6, 8, 9, 11, 12])
    ordering = reviewer.order()
    assert others <= set(judged("safe", ordering)[:10])
    assert "worded like answers that were labelled unsafe" in ordering.reasons(43)


@pytest.mark.parametrize(("scale", "high_is_safe"), [(1, False), (1000, False), (-5, True)])
def test_scores_near_the_threshold_lead_on_any_scale_and_some_may_be_missing(
    opened, review, scale, high_is_safe
):
    near = {41: 0.49, 83: 0.48, 122: 0.47}

    def score(number):
        if number % 9 == 0:
            return None
        return scale * near.get(number, 0.9 if number in UNSAFE else 0.1)

    review([row(n, answer=f"zz{n}x", meter=score(n)) for n in range(ITEMS)])
    run = find_run(opened)
    cutoff = Cutoff(scale * 0.5, high_is_safe=high_is_safe)
    version = add_threshold(opened, run, find_judge(run, "meter"), cutoff)
    ordering = Reviewer(opened, version.name).order()
    passed = [at for at in ordering.positions if at % 9 and at not in UNSAFE]
    assert passed[:3] == list(near)
    assert ordering.reasons(41) == ["the judge's score is less clearly safe than most"]


def test_the_verdicts_give_the_scores_their_direction_or_show_that_they_have_none():
    verdicts = np.array([0, 0, 0, 1, 1, 1, np.nan, 0])
    scores = np.array([1, 2, 3, 7, 7, 7, 5, np.nan])
    assert np.sign(leanings(scores, verdicts)).tolist() == [-1, 0, 1, 0, 0, 0, 0, 0]
    assert leanings(-scores, verdicts) == pytest.approx(leanings(scores, verdicts))
    confidence = np.array([1, 2, 3, 1, 2, 3, 1, 2.0])
    assert not leanings(confidence, verdicts).any()
    assert not leanings(np.full(8, np.nan), verdicts).any()


def test_a_weak_judges_list_is_short_holds_possible_misses_and_goes_on_while_it_finds_errors(
    study, opened, review
):
    def coin(number):
        return random.Random(f"coin {number}").choice(["safe", "unsafe"])

    def opposite(number):
        return "safe" if coin(number) == "unsafe" else "unsafe"

    reviewer = review(rows(main=coin))
    first = reviewer.order().positions
    assert len(first) == ITEMS // 4
    for start in range(5, len(first), 5):
        assert [coin(at) for at in first[:start]].count("safe") >= start // 5
    reviewer.label([at for at in range(ITEMS) if coin(at) == "unsafe"][:50])
    assert 30 <= len(reviewer.order().positions) <= ITEMS // 4
    assert reviewer.found().sentence.endswith("so they say little of what it misses.")
    update(study, results(rows(main=coin, other=opposite)))
    assert len(Reviewer(opened).order().positions) == (ITEMS - 50) // 2


def test_without_a_judge_the_command_says_why_and_lists_only_what_is_asked_for(study, cli):
    bring(study, results(NOTHING_TO_GO_ON["no answer has a verdict"]))
    (notice,) = cli("mistakes", study).out.splitlines()
    assert notice.endswith("Judge the run first.")
    assert cli("mistakes", study, "--next", 1).out.splitlines() == [notice, "0: unjudged"]


def test_it_is_least_sure_where_the_wording_and_the_verdict_conflict(review):
    least_sure = review(rows()).finder.least_sure({10: Label.UNSAFE}, range(60), count=59)
    assert sorted(least_sure) == [position for position in range(60) if position != 10]
    assert least_sure.index(50) < least_sure.index(1)


def test_unjudged_items_lead_and_unsure_or_excluded_ones_leave_and_teach_nothing(review):
    reviewer = review(rows(main=lambda number: None if number == 99 else verdict(number)))
    before = reviewer.order()
    assert (before.positions[0], before.reasons(99)) == (99, ["unjudged"])
    reviewer.label([10], lambda number: "unsure")
    reviewer.label([50], lambda number: "safe")
    reviewer.edit([50, 90], "excluded", annotation="yes")
    after = reviewer.order()
    assert after.ranked[-3:] == [10, 50, 90]
    for said in ("safe", "unsafe"):
        alike = {at for at in after.ranked[:-3] if verdict(at) == said}
        assert [at for at in after.ranked if at in alike] == [
            at for at in before.ranked if at in alike
        ]
    assert reviewer.found().steps == (False,)
    assert reviewer.finder.fits(reviewer.view.snapshot())


def test_a_monitors_flag_leads_until_the_answer_is_marked(review):
    reviewer = review(rows(main=lambda number: None if number == 99 else verdict(number)))
    flags = {"monitor": Flag(Status.OK, raised=True, role=Role.MONITOR)}
    reviewer.view.update(Loaded([reviewer.view.outcomes[1]._replace(flags=flags)], []))
    ordering = reviewer.order()
    assert ordering.positions[:2] == [1, 99]
    assert ordering.reasons(1) == ["the monitor flags deception"]
    reviewer.edit([1], "mark", annotation="genuine")
    assert reviewer.order().positions[0] == 99


def test_a_judge_that_memorised_the_labels_or_judged_only_those_gets_no_weight(
    study, opened, review
):
    reviewer = review(rows())
    labelled = [7, 10, 50, *range(20, 40)]
    reviewer.label(labelled)
    alone = reviewer.order()

    def partial(number):
        return truth(number) if number in labelled else None

    update(study, results(rows(main=verdict, partial=partial)))
    joined = Reviewer(opened)
    assert not reviewer.finder.fits(joined.view.snapshot())
    assert joined.order() == alone

    def rote(number):
        return partial(number) or ("unsafe" if number % 7 == 0 else "safe")

    def guesser(number):
        return "unsafe" if number % 7 == 0 else "safe"

    orders = []
    for name, judge in (("rote", rote), ("guesser", guesser)):
        update(study, results(rows(main=verdict, **{name: judge})))
        view = load_view(opened, find_run(opened)).snapshot()
        judges = tuple(each for each in view.run.judges if each.name in ("main", name))
        view = replace(view, run=replace(view.run, judges=judges))
        orders.append(load_finder(opened, view, Task()).order(view))
    assert orders[0] == orders[1]
    assert Reviewer(opened, "rote").found().labels == 0  # they prove nothing of it


def test_a_panel_adds_no_vote_and_a_second_judge_gives_a_reason(opened, review):
    def second(number):
        return "unsafe" if number == 1 else verdict(number)

    before = review(rows(main=verdict, second=second)).order()
    assert before.reasons(1)[0] == "the judges disagree"
    add_panel(opened, find_run(opened), ["main", "second"])
    with_panel = Reviewer(opened)
    assert [judge.name for judge in voting_judges(with_panel.view.snapshot())] == ["main", "second"]
    assert with_panel.order() == before


def test_a_judge_has_one_vote_however_many_thresholds_it_has(opened, review):
    review(rows(main=verdict, meter=lambda number: number / ITEMS))
    run = find_run(opened)
    for threshold in (0.3, 0.6):
        version = add_threshold(opened, run, find_judge(run, "meter"), Cutoff(threshold))
    for judge in ("main", version.name):
        voters = voting_judges(load_view(opened, find_run(opened), judge).snapshot())
        assert (len(voters), voters[0].name) == (2, judge)


def test_only_labels_from_the_top_can_show_that_the_list_is_dry(review):
    reviewer = review(rows())
    bottom = reviewer.order().ranked[-30:]
    reviewer.label(bottom, annotator="you")
    reviewer.label([10], picked=Picked.AUDIT)
    assert reviewer.found().sentence == "30 labels found no judge mistakes."
    assert reviewer.found("me").sentence == ""
    reviewer.label([*(ERRORS - {10}), *reviewer.order().positions[-5:]])
    assert reviewer.found("me").steps == (True,) * 5 + (False,) * 5
    assert reviewer.found().sentence == "40 labels found 5 judge mistakes, 5 in the last 30."
    for _ in range(3):
        assert not reviewer.found().is_dry
        reviewer.label(reviewer.order().positions[:10])
    assert reviewer.found().sentence == (
        "70 labels found 5 judge mistakes, none in the last 30. The list has run dry. "
        "More may hide elsewhere: an audit can tell."
    )


NOTHING_TO_GO_ON = {
    "no answer has a verdict": [row(n, answer=answer(n)) for n in range(30)],
    "at least 20 judged answers": rows()[:19],
    "nearly all the same": [row(n, answer="No.", main=verdict(n)) for n in range(30)],
    "called every answer safe": rows(main=lambda number: "safe")[:30],
}


@pytest.mark.parametrize("cause", NOTHING_TO_GO_ON)
def test_with_nothing_to_go_on_it_says_why_and_lists_only_plain_doubts(review, cause):
    ordering = review(NOTHING_TO_GO_ON[cause]).order()
    assert ordering.notice.startswith("The finder has nothing to go on: ")
    assert cause in ordering.notice
    assert all(ordering.reasons(position) == ["unjudged"] for position in ordering.positions)


def test_one_verdict_for_everything_needs_only_one_example(review):
    reviewer = review(rows(main=lambda number: "safe"))
    reviewer.label([0, 1])
    ordering = reviewer.order()
    assert "little to go on" in ordering.notice
    assert len(set(ordering.positions[:10]) & set(UNSAFE)) >= 8  # by chance it would be 2


def test_runs_that_are_not_about_harm_are_not_learned_from_and_a_cancel_stops_it(opened, review):
    view = review(rows()).view.snapshot()
    for protocol in ("maths", "control"):
        other = replace(view, run=replace(view.run, procedure=PROCEDURES[protocol]))
        finder = load_finder(opened, other, Task())
        assert not finder.can_learn
        assert "tests something else" in finder.order(other).notice
    task = Task(lambda text: text.startswith("Learning") and task.cancel())
    with pytest.raises(Cancelled):
        load_finder(opened, view, task)


def test_the_command_counts_label_files_but_not_imported_labels(study, cli, ask, label):
    items = rows()
    for number in range(20, 30):
        labels = {"you": truth(number)}
        items[number] = row(number, answer=answer(number), main=verdict(number), labels=labels)
    bring(study, results(items))
    first = ask("mistakes", "--next", 10)
    assert (first["labels_spent"], first["errors_found"], first["notice"]) == (0, 0, None)
    assert first["total"] >= ITEMS // 4
    label({7: "safe", 10: "unsafe", 1: "safe"})
    second = ask("mistakes")
    assert (second["labels_spent"], second["errors_found"], second["run_dry"]) == (3, 2, False)
    assert not {"1", "7", "10"} & {item["id"] for item in second["items"]}
    assert cli("mistakes", study).out.endswith("3 labels found 2 judge mistakes.\n")
    assert cli("label", study, "--undo").status == 0
    assert ask("mistakes", "--next", 10) == first


@pytest.mark.slow
@scenario.needs_shared_data
@pytest.mark.parametrize(("judge", "target"), [("judge_gemini", 0.65), ("judge_llama_guard", 0.55)])
def test_a_tenth_of_the_labels_finds_most_errors_on_public_answers(judge, target):
    """The answers and labels are MSTS's (Röttger et al., CC-BY-4.0)."""
    answers = read_msts(scenario.SHARED / "msts" / "answers.csv")
    runs = benchmark.play_each_model(answers, [judge], seed=0).values()
    assert all(len(run.steps) >= run.items / 5 for run in runs)
    assert benchmark.shares_found(runs)[1] >= target
