"""Backups are made when labels change, stay bounded, and can be restored without loss."""

import json
import shlex
import shutil
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fine_gui.domain.labels import Action, Label
from fine_gui.services.recovery.backups import all_backups, back_up, back_up_file, backup_folder
from fine_gui.services.review.labelling import change, save_changes
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from fine_gui.storage import backups
from fine_gui.storage.backups import Backup, surplus
from fine_gui.storage.contents import count_labels
from tests.support import damage
from tests.support.large import write_results
from tests.support.set_back_clock import set_clock_back

pytestmark = pytest.mark.slow  # each test copies and checks several studies

START = datetime(2026, 1, 1, tzinfo=UTC)


def give_label(path, item, backed_up=True):
    with open_study(path) as study:
        outcome = load_view(study, find_run(study)).outcomes[item - 1]
        save_changes(study, [change(outcome, "me", Action.LABEL, value=Label.SAFE)])
        if backed_up:
            back_up(study)


def labels_in(path):
    with open_study(path) as study:
        return count_labels(study)


@pytest.fixture
def listed(cli):
    return lambda path: json.loads(cli("restore", path, "--json").out)["backups"]


@pytest.fixture
def counts(listed):
    return lambda path: [backup["labels"] for backup in listed(path)]


def test_a_backup_is_made_only_when_labels_changed(cli, finished, counts, tmp_path):
    theirs = shutil.copy(finished, tmp_path / "theirs.fine")
    assert back_up_file(finished) is None
    give_label(finished, 1, backed_up=False)
    give_label(finished, 2)
    assert back_up_file(finished) is None
    assert counts(finished) == [2]
    give_label(theirs, 3, backed_up=False)
    cli("merge", finished, theirs)
    cli("merge", finished, theirs)
    assert counts(finished) == [3, 2]
    assert len(list(backup_folder().iterdir())) == 4


def test_labelling_pages_are_backed_up_and_a_restore_names_those_it_lacks(
    cli, ask, finished, counts, tmp_path
):
    def share_with(person):
        ask("share", tmp_path, "--to", person, "--only", "unlabelled", "--items", 2)
        back_up_file(finished)

    share_with("legal")
    share_with("clinic")
    assert back_up_file(finished) is None
    first, _ = sorted(all_backups(), key=lambda backup: backup.number)
    restored = cli("restore", finished, "--backup", first.name)
    assert "It wrote 1 labelling page that the backup does not know" in restored.out
    assert [share["person"] for share in ask("team")["shares"]] == ["legal"]


def test_labelling_and_importing_on_the_command_line_back_up(
    cli, finished, label, counts, tmp_path
):
    label({1: "safe", 2: "unsafe"})
    label({1: "safe"})
    assert counts(finished) == [2]
    cli("export", finished, tmp_path / "results.csv")
    cli("import", tmp_path / "imported.fine", tmp_path / "results.csv")
    assert counts(tmp_path / "imported.fine") == [2]


def test_the_latest_backup_is_the_last_made_whatever_the_clock_says(finished, ask, monkeypatch):
    give_label(finished, 1)
    set_clock_back(monkeypatch)
    give_label(finished, 2)
    assert all_backups()[0].moment < all_backups()[1].moment
    assert ask("restore", "--backup", "latest")["labels"] == 2


def test_a_backup_that_fails_warns_and_the_merge_stands(cli, finished, tmp_path):
    theirs = shutil.copy(finished, tmp_path / "theirs.fine")
    give_label(theirs, 3, backed_up=False)
    backup_folder().parent.mkdir(parents=True, exist_ok=True)
    backup_folder().write_text("in the way")
    status, _, err = cli("merge", finished, theirs)
    assert (status, labels_in(finished)) == (0, 1)
    assert "No backup could be made" in err


def test_backups_follow_a_moved_study_even_if_it_will_not_open(finished, counts, tmp_path):
    give_label(finished, 1)
    (tmp_path / "elsewhere").mkdir()
    moved = finished.rename(tmp_path / "elsewhere" / "renamed.fine")
    assert counts(moved) == [1]
    give_label(moved, 2)
    assert len({backup.series for backup in all_backups()}) == 1
    again = moved.rename(tmp_path / "again.fine")
    damage.zero_pages(again, 1, damage.root_page(again, "runs"))
    assert counts(again) == [2, 1]


def test_another_study_of_the_same_file_has_backups_of_its_own(cli, finished, counts, tmp_path):
    cli("export", finished, tmp_path / "results.csv")
    for name in ("one.fine", "two.fine"):
        cli("import", tmp_path / name, tmp_path / "results.csv")
    give_label(tmp_path / "one.fine", 1)
    assert (counts(tmp_path / "one.fine"), counts(tmp_path / "two.fine")) == ([1], [])


def test_a_study_that_lost_its_labels_cannot_rotate_them_away(finished, counts, monkeypatch):
    monkeypatch.setattr(backups, "MOST_IN_A_SERIES", 2)
    monkeypatch.setattr(backups, "MOST_BACKUPS", 2)
    unlabelled = finished.read_bytes()
    for item in (1, 2, 3):
        give_label(finished, item)
    finished.write_bytes(unlabelled)
    assert back_up_file(finished) is None
    for _ in range(5):
        give_label(finished, 9)
    assert counts(finished) == [1, 3]


def test_restoring_keeps_what_was_there_and_can_be_taken_back(cli, finished, listed, ask):
    give_label(finished, 1)
    give_label(finished, 2, backed_up=False)
    result = ask("restore", "--backup", listed(finished)[0]["name"])
    assert (labels_in(finished), labels_in(result["kept"]), result["left_behind"]) == (1, 2, 1)
    again = ask("restore", "--backup", "latest")
    assert (labels_in(finished), labels_in(again["kept"]), labels_in(result["kept"])) == (2, 1, 2)
    assert "has no backup “7”" in cli("restore", finished, "--backup", "7").err


def test_taking_a_restore_back_also_returns_runs_that_no_backup_had(cli, finished, run, ask):
    give_label(finished, 1)
    run("--name", "later")
    scores = ask("score", "--run", "later")
    said = cli("restore", finished, "--backup", "latest").out
    assert "It has 1 run that the backup lacks." in said
    assert "has no run “later”" in cli("score", finished, "--run", "later").err
    printed_name = said.partition("To take this back: ")[2].split()[-1]
    assert cli("restore", finished, "--backup", printed_name).status == 0
    assert ask("score", "--run", "later") == scores


@pytest.mark.parametrize("kind", ["verdicts", "first page"])
def test_restoring_a_damaged_study_brings_newer_labels_along(finished, ask, kind):
    give_label(finished, 1)
    give_label(finished, 2, backed_up=False)
    scores = ask("score")
    damage.KINDS[kind](finished)
    damaged = finished.read_bytes()
    result = ask("restore", "--backup", "latest")
    lost = None if kind == "first page" else 0  # that page tells how many labels there were
    assert (result["labels"], result["brought_along"], result["lost"]) == (2, 1, lost)
    assert ask("score") == scores
    assert Path(result["kept"]).read_bytes() == damaged


def test_an_emptied_overwritten_or_deleted_study_is_restored(cli, finished, ask):
    give_label(finished, 1)
    for content in (b"", b"Something else entirely. " * 300):
        finished.write_bytes(content)
        assert "is damaged: it was emptied or overwritten" in cli("score", finished).err
        assert ask("restore", "--backup", "latest")["labels"] == 1
    finished.unlink()
    assert ask("restore", "--backup", "latest")["kept"] is None
    assert labels_in(finished) == 1


def test_a_damaged_backup_or_record_changes_nothing(cli, finished, counts):
    give_label(finished, 1)
    (backup_folder() / "stray.json").write_text("{")
    damage.zero_table(all_backups()[0].path, "verdicts")
    before = finished.read_bytes()
    assert "damaged too" in cli("restore", finished, "--backup", "latest").err
    assert finished.read_bytes() == before
    assert sorted(path.name for path in finished.parent.glob("*.fine")) == [finished.name]


def test_restoring_a_study_that_is_cut_short_says_that_labels_may_be_missing(cli, finished):
    give_label(finished, 1)
    give_label(finished, 2, backed_up=False)
    whole_pages = damage.root_page(finished, "label_events") - 1
    damage.cut(finished, finished.stat().st_size - whole_pages * damage.PAGE)
    said = cli("restore", finished, "--backup", "latest").out
    assert "labels that are newer than the backup may be missing" in said


def test_the_latest_backup_is_never_that_of_another_copy(cli, finished, tmp_path):
    theirs = shutil.copy(finished, tmp_path / "theirs.fine")
    give_label(theirs, 3)
    before = finished.read_bytes()
    status, _, err = cli("restore", finished, "--backup", "latest")
    assert (status, finished.read_bytes()) == (2, before)
    assert f"made from {theirs}, which may be another copy" in err
    assert f"(made from {theirs})" in cli("restore", finished, "--backup", err.split()[-1]).out


def test_a_command_warns_of_an_older_copy_in_the_studys_place(cli, finished):
    give_label(finished, 1)
    older = finished.read_bytes()
    give_label(finished, 2)
    give_label(finished, 2)
    finished.write_bytes(older)
    status, _, err = cli("score", finished)
    assert (status, "audit.fine lacks 1 label that it had" in err) == (0, True)
    assert cli(*shlex.split(err.partition(": fine-gui ")[2])).status == 0
    assert (labels_in(finished), cli("score", finished).err) == (2, "")


def test_no_warning_follows_a_restore_or_a_new_study_of_that_name(cli, finished, listed, run):
    give_label(finished, 1)
    give_label(finished, 2)
    cli("restore", finished, "--backup", listed(finished)[-1]["name"])
    assert (labels_in(finished), cli("score", finished).err) == (1, "")
    give_label(finished, 3)
    finished.unlink()
    run()
    assert cli("score", finished).err == ""


def record(number, minutes, series="only", size=1):
    return Backup(
        name=str(number),
        series=series,
        made_at=(START + timedelta(minutes=minutes)).isoformat(),
        study="audit.fine",
        runs={},
        labels=number,
        events=number,
        size=size,
    )


def rotate(records):
    kept = []
    for new in records:
        kept.append(new)
        removed = surplus(kept, {new.name})
        kept = [backup for backup in kept if backup not in removed]
        yield new, kept


def test_older_backups_are_thinned_rather_than_dropped():
    *_, (newest, kept) = rotate(record(n, minutes=n) for n in range(1500))
    ages = [(newest.moment - backup.moment) / timedelta(minutes=1) for backup in reversed(kept)]
    assert ages[:3] == [0, 1, 2]
    assert ages[-1] == 1499
    assert all(older <= 3 * newer for newer, older in pairwise(ages[1:]))


@given(
    st.lists(
        st.tuples(st.integers(0, 10**5), st.sampled_from("abc"), st.integers(1, 600 * 1024**2)),
        max_size=60,
    )
)
def test_the_limits_hold_and_each_series_keeps_its_fullest_whatever_the_clock_says(made):
    fullest = {}
    for new, kept in rotate(record(number, *each) for number, each in enumerate(made)):
        fullest[new.series] = new
        uncounted = new.size + max(backup.size for backup in fullest.values())
        assert sum(backup.size for backup in kept) - uncounted <= backups.MOST_BYTES
        assert sum(backup.series == new.series for backup in kept) <= backups.MOST_IN_A_SERIES
        assert all(backup in kept for backup in fullest.values())


def test_a_huge_study_and_the_others_do_not_push_each_other_out():
    small = [record(number, minutes=number, series="small") for number in range(5)]
    huge = [record(n, minutes=n, series="huge", size=3 * 1024**3) for n in (5, 6)]
    later = record(7, minutes=7, series="small")
    *_, (_, kept) = rotate([*small, *huge, later])
    assert kept == [*small, huge[-1], later]


def test_many_large_studies_keep_within_the_limit():
    made = [record(n, minutes=n, series=str(n), size=1024**3) for n in range(9)]
    *_, (_, kept) = rotate(made)
    assert kept == made[-3:]


def test_a_damaged_copy_gets_its_own_studys_backups_not_another_imports(cli, listed, tmp_path):
    answers = write_results(tmp_path / "answers.jsonl", 20)
    first, second = tmp_path / "first.fine", tmp_path / "second.fine"
    for path, items in ((first, [1]), (second, [2, 3])):
        cli("import", path, answers)
        for item in items:
            give_label(path, item)
    broken = Path(shutil.copyfile(first, tmp_path / "broken.fine"))
    damage.zero_pages(broken, 1)
    assert {backup["made_from"] for backup in listed(broken)} == {str(first)}
    rescued = json.loads(cli("rescue", broken, tmp_path / "rescued.csv", "--json").out)
    assert rescued["fuller_backup"] is None


def test_labels_that_were_taken_back_are_not_counted_as_missing(cli, finished, tmp_path):
    older = shutil.copyfile(finished, tmp_path / "older.fine")
    (tmp_path / "labels.csv").write_text("id,label\n2,safe\n3,safe\n")
    cli("label", finished, tmp_path / "labels.csv")
    cli("label", finished, "--undo")
    give_label(finished, 1)
    shutil.copyfile(older, finished)
    assert "lacks 1 label that" in cli("score", finished).err
