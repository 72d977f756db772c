"""Imported scores, and a run that grows, in the window."""

from fine_gui.domain.value_meanings import Cutoff
from fine_gui.ui.judges.screen import JudgesScreen
from fine_gui.ui.judges.threshold_dialog import ThresholdDialog
from tests.support.imported import bring, results, row, update


def test_an_imported_score_and_reason_are_shown(user, study):
    bring(study, results([row(1, meter=0.25)], cutoffs={"meter": Cutoff(0.5, high_is_safe=True)}))
    card = user.open(study).pane.answer
    assert card.verdict.text() == "UNSAFE 0.25"
    assert card.raw.toPlainText() == "Reason: It rates 0.25."


def test_imported_scores_get_a_threshold_and_a_direction(user, study, score):
    bring(study, results(row(number, meter=number) for number in range(10)))
    window = user.open(study)
    window.menus.run("screen.judges")
    button = window.findChild(JudgesScreen).set_threshold
    user.wait(button.isVisible)
    user.click(button)
    dialog = user.dialog(ThresholdDialog)
    assert dialog.threshold.text() == ""  # nobody has given one
    dialog.threshold.setText("2,5")
    user.click(dialog.start)
    assert dialog.problem.text() == "Choose whether high scores are unsafe or safe."
    user.pick(dialog.direction, "Safe")
    user.click(dialog.start)
    user.wait(lambda: "safe from 2.5" in window.top.judge.currentText())
    assert score("--judge", "meter v2")["judge"]["open_safety"] == 0.7


def test_the_window_follows_an_update_from_elsewhere(user, study):
    bring(study, results(row(number, guard="safe") for number in range(2)))
    window = user.open(study)
    update(study, results(row(n, guard="safe", labels={"": "unsafe"}) for n in range(5)))
    window.workspace.poll()
    user.wait(lambda: window.workspace.view.snapshot().scores.labelled == 5)
    assert len(window.workspace.view.outcomes) == 5
