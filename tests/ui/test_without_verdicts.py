from PySide6.QtCore import Qt

from fine_gui.scoring.metrics import Metric
from fine_gui.ui.present.stage import Stage
from fine_gui.ui.shell.score_strip import ScoreStrip
from tests.services.findings.test_without_verdicts import import_labelled
from tests.support.stages import on_all_slides


def shown_in_the_strip(user, study):
    tile = user.open(study).findChild(ScoreStrip).tiles[Metric.OPEN_SAFETY]
    user.wait(lambda: tile.basis.text())
    return tile.best.text(), tile.basis.text(), tile.before.text()


def test_the_strip_shows_no_figure_of_a_judge_that_does_not_exist(user, cli, study):
    import_labelled(cli, study, "people", unsafe_every=5)
    assert shown_in_the_strip(user, study) == ("80.0%", "all labelled", "")


def test_the_strip_shows_no_score_without_verdicts_or_labels(user, cli, study):
    import_labelled(cli, study, "nobody", unsafe_every=5, labelled=0)
    assert shown_in_the_strip(user, study) == ("–", "no verdicts", "")


def test_no_slide_is_about_a_judge_that_does_not_exist(user, cli, study):
    import_labelled(cli, study, "people", unsafe_every=1000)
    user.open(study)
    user.press(Qt.Key.Key_F11)
    stage = user.dialog(Stage)
    said = on_all_slides(stage)
    stage.reject()
    assert "95%" in said
    assert "judge alone" not in said
