"""Starting anew: which of the earlier audits may still give a figure, and what of their pages."""

import shutil

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.errors import FineError
from fine_gui.scoring.metrics import Metric
from fine_gui.services.review.run_view import load_view
from fine_gui.services.scores.audit_summaries import brief
from fine_gui.services.shares.sharing import ShareRequest
from fine_gui.services.shares.sources import NewAudit, new_audit
from fine_gui.services.studies import find_run, open_study
from fine_gui.services.tasks import Task
from fine_gui.storage import audits as stored_audits
from tests.support.audits import Auditor
from tests.support.returned_pages import Page, import_two_runs


@pytest.fixture
def owner(cli, study, tmp_path):
    import_two_runs(cli, study, tmp_path, items=40)
    return Auditor(cli, study)


def start(auditor, *, seed, budget=8, deal=8):
    """The items that it deals."""
    flags = ("--restart", "--budget", budget, "--seed", seed, "--next", deal)
    return auditor.ask("audit", *flags)["next"]


def label_safe(auditor, items):
    auditor.label(dict.fromkeys(items, "safe"))


def briefing(path):
    with open_study(path) as study:
        view = load_view(study, find_run(study, None)).snapshot()
        return brief(study, view, Metric.OPEN_SAFETY, Goal(budget=8))


def seeds_on_the_cards(path):
    return [summary.state.audit.seed for summary in briefing(path).earlier]


def test_labels_cannot_finish_an_audit_that_was_replaced(owner):
    first = start(owner, seed=1)
    start(owner, seed=2)
    label_safe(owner, first)
    score = owner.ask("score")
    assert score["best"]["open_safety"]["basis"] == "labels"
    for state in (score["audits"]["open_safety"], owner.ask("audit")):
        assert (state["seed"], state["done"]) == (2, False)
    assert seeds_on_the_cards(owner.study) == [2]


def test_a_finished_audit_gives_the_figure_while_the_new_one_goes_on(owner):
    """The first has dealt past its goal, and labels for the second then add to its sample."""
    dealt = start(owner, seed=1, budget=12, deal=12)
    owner.ask("audit", "--budget", 8)
    label_safe(owner, dealt[:8])
    start(owner, seed=2, budget=20)
    label_safe(owner, dealt[8:])
    assert owner.ask("score")["best"]["open_safety"]["basis"] == "audit"
    assert owner.ask("audit")["seed"] == 2
    under_way, finished = briefing(owner.study).earlier
    assert under_way.state.audit.seed == 2
    assert finished.notices[0].startswith("This is an earlier audit.")


@pytest.mark.parametrize("is_merged_there_first", [False, True])
def test_an_audit_that_was_finished_in_another_copy_is_not_replaced(
    owner, cli, tmp_path, is_merged_there_first
):
    dealt = start(owner, seed=1)
    colleague = Auditor(cli, shutil.copy(owner.study, tmp_path / "theirs.fine"))
    start(colleague, seed=2, budget=20)
    label_safe(owner, dealt)
    if is_merged_there_first:
        colleague.say("merge", owner.study)
        assert seeds_on_the_cards(colleague.study) == [1, 2]
    assert owner.ask("merge", colleague.study)["added"]["reopened_audits"] == 0
    assert owner.ask("score")["best"]["open_safety"]["basis"] == "audit"
    assert "Another audit of this score is unfinished" in cli("audit", owner.study).err
    assert seeds_on_the_cards(owner.study) == [1, 2]


def test_an_audit_that_only_went_on_in_another_copy_stays_replaced(owner, cli, tmp_path):
    start(owner, seed=1, deal=1)
    colleague = Auditor(cli, shutil.copy(owner.study, tmp_path / "theirs.fine"))
    start(colleague, seed=2, budget=20)
    *most, last = owner.ask("audit", "--next", 8)["next"]
    label_safe(owner, most)
    label_safe(colleague, [last])
    for one, other in [(owner, colleague), (colleague, owner)]:
        one.say("merge", other.study)
        assert seeds_on_the_cards(one.study) == [2]


def test_starting_anew_withdraws_the_audits_pages_and_counts_the_new_ones_truly(owner, tmp_path):
    start(owner, seed=1)
    owner.say("share", tmp_path, "--to", "legal", "clinic")
    owner.say("share", tmp_path, "--to", "policy", "--only", "all", "--items", 20)
    asked = briefing(owner.study).to_confirm[Metric.OPEN_SAFETY]
    assert "8 unfinished items for legal (4) and clinic (4)" in asked

    with open_study(owner.study) as study:
        view = load_view(study, find_run(study, None)).snapshot()
        offer = new_audit(study, view, NewAudit(Metric.OPEN_SAFETY, Goal(budget=25)))
        (source,) = offer.sources
        request = ShareRequest(folder=tmp_path, people=["research"], author="owner")
        assert source.share(study, view, request, Task()).items == source.usual_count
    on_the_list = 25 - source.usual_count
    assert f"also wait for {on_the_list} items from policy" in offer.remark

    page = Page(tmp_path / "labelling-legal.html")
    owner.say("label", page.send(dict.fromkeys(page.keys, "unsafe")))
    team = {each["person"]: each for each in owner.ask("team")["shares"]}
    assert team["legal"]["back"] == team["clinic"]["handed_over"] == 4
    assert team["policy"]["unfinished"] == 20


def test_pages_stay_out_if_the_new_audit_cannot_be_stored(owner, cli, tmp_path, monkeypatch):
    start(owner, seed=1)
    owner.say("share", tmp_path, "--to", "legal")

    def fail(*_):
        raise FineError("The disk is full.")

    monkeypatch.setattr(stored_audits, "_insert_goal", fail)
    assert "disk is full" in cli("audit", owner.study, "--restart", "--budget", 8).err
    assert owner.ask("audit")["waiting_for"] == {"legal": 8}


def test_an_audit_under_way_says_that_a_tie_widens_its_range(owner):
    item, *_ = start(owner, seed=1)
    owner.label({item: "safe"}, "--annotator", "legal")
    owner.label({item: "unsafe"}, "--annotator", "clinic")
    (card,) = briefing(owner.study).earlier
    assert "tied on 1 answer. A tie widens the range" in card.notices[0]
