"""The window neither drops what the user gave it, nor does what they did not ask for."""

import shutil

from PySide6.QtWidgets import QMessageBox

from fine_gui.services.calls import trust
from fine_gui.services.experiments.setups import _judge_plan, setup_from_json
from fine_gui.services.studies import find_run, open_study
from fine_gui.storage.proofs import list_proofs
from fine_gui.ui.judges import reuse_dialog
from fine_gui.ui.judges.improve_dialog import ImproveDialog
from fine_gui.ui.new_run.dialog import NewRunDialog
from tests.cli.test_improve import NEW, labelled
from tests.ui.test_mistake_queue import imported, settle
from tests.ui.test_proving import ask_to_prove, prover

__all__ = ["imported", "labelled", "prover"]


def test_a_follow_up_run_keeps_the_adopted_prompt_and_a_redraft_asks_first(
    user, labelled, cli, server
):
    cli("improve", labelled)
    cli("judge", labelled, "--reuse", NEW)
    cli("judges", labelled, "--adopt", NEW)
    window = user.open(labelled)
    run = window.workspace.view.run
    dialog = NewRunDialog(window, None, store=None)
    dialog.start_like(run)
    remembered = setup_from_json(dialog.form.setup().as_json())
    dialog.form.show_setup(remembered)
    assert _judge_plan(dialog.form.setup()).template == run.default_judge.template
    assert dialog.judge.planner()().template == run.default_judge.template
    dialog.judge.template.choose("")
    assert _judge_plan(dialog.form.setup()).template is None
    dialog.reject()

    trust._trust_file().unlink()
    server.requests.clear()
    window.menus.run("judge.improve")
    improving = user.dialog(ImproveDialog)
    assert improving.examples.text_at(0, 1) == improving._draft.examples[0].answer
    improving.redraft.click()
    question = user.dialog(QMessageBox)
    assert server.url in question.text()
    assert "API key" in question.text()
    assert not server.requests
    next(each for each in question.buttons() if each.text() == "Make the call").click()
    user.wait(lambda: improving.problem.isVisible() or improving._draft.was_redrafted)
    assert len(server.requests) == 1
    improving.discard()


def test_the_queue_keeps_hidden_labels_hidden_and_owns_up_to_an_early_key(user, imported, label):
    label({8: "unsafe", 40: "unsafe", 72: "unsafe", 4: "safe", 12: "safe"}, "--annotator", "other")
    review = user.open(imported).review
    user.type("mu")
    settle(user)
    assert review.queue_strip.reason.text().startswith("Your key came before any item")
    assert len(user.window.workspace.view.snapshot().labels) == 5
    user.type("j")
    assert review.queue_strip.reason.text().startswith("Why it is here")

    def speaks_of_labels():
        return any("label" in review.keeper._reason(at) for at in review.queue.ordering.positions)

    assert not speaks_of_labels()
    assert review.queue.ordering.ranked[-5:] == [3, 7, 11, 39, 71]
    user.type("o")
    assert speaks_of_labels()


def test_opening_a_copy_begins_no_blind_test_in_it(user, prover, tmp_path):
    copy = shutil.copy(prover.study, tmp_path / "copy.fine")
    user.open(prover.study)
    ask_to_prove(user, "good")
    user.quit()
    window = user.start(copy)
    user.settle()
    user.wait(lambda: not window.screens.hides_verdicts)
    with open_study(copy) as study:
        assert list_proofs(study, find_run(study, None).id) == []


def test_reusing_a_file_tells_what_reading_it_had_to_guess(qtbot, tmp_path, monkeypatch):
    path = tmp_path / "judge.toml"
    text = 'fine_gui_judge = 1\nmodel = "words"\nname = "Le modèle préféré à côté"'
    path.write_bytes(text.encode("cp1252"))
    monkeypatch.setattr(reuse_dialog, "choose_file", lambda *given: given[-1](path))
    dialog = reuse_dialog.ReuseDialog(None, study=None, run=None, offered=[], masks=False)
    qtbot.addWidget(dialog)
    dialog.from_file.click()
    qtbot.waitUntil(lambda: dialog.source.value is not None)
    assert "judge.toml" in dialog.notices.text()
    assert not dialog.notices.isHidden()
