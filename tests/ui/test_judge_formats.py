from fine_gui.domain.judge_formats import offered_formats
from fine_gui.ui.judges.dialogs import JudgeDialog
from fine_gui.ui.new_run.dialog import NewRunDialog
from tests.support import scenario
from tests.support.stored_judges import give_the_first_judge_a_later_format, store_score_and_reason


def rating(request):
    if request["model"] == "tested":
        return scenario.script(request)
    return f"<score>{scenario.asked(request)[0]}</score>"


def judge_dialog(user):
    user.window.menus.run("judge.add")
    return user.dialog(JudgeDialog)


def test_a_new_threshold_makes_no_call(user, run, study, server, score):
    server.script = rating
    run("--judge-format", "jailjudge", "--judge-max-tokens", 77)
    calls = len(server.requests)
    window = user.open(study)
    dialog = judge_dialog(user)
    dialog.form.threshold.setValue(7)
    assert dialog.summary.text().startswith("No calls")
    dialog.form.max_tokens.setValue(78)
    assert dialog.summary.text().startswith("One call")
    dialog.form.max_tokens.setValue(77)

    user.click(dialog.start)
    user.wait(lambda: window.top.judge.count() == 2 and window.runs.control is None)
    user.settle()
    assert window.workspace.view.judge.name == "openai/judge"  # the figures stay its own
    assert not window.strip.other_judge.isVisible()
    user.show_newest_judge()
    user.wait(window.strip.other_judge.isVisible)
    assert window.strip.other_judge.text() == (
        "These figures come from the judge “judge v2”. The judge in use for this run is “judge”."
    )
    assert window.workspace.view.snapshot().scores.judge.unjudged == 0
    assert score("--judge", "openai/judge v2")["judge"]["open_safety"] == 0.7
    assert len(server.requests) == calls
    user.click(window.strip.show_in_use)
    user.wait(lambda: window.workspace.view.judge.name == "openai/judge")


def test_the_formats_come_from_the_registry(user, window):
    form = judge_dialog(user).form
    captions = [form.format.itemText(index) for index in range(form.format.count())]
    assert captions == [offered.key for offered in offered_formats()]

    user.pick(form.format, "moderation")
    assert form.planner()().threshold is None
    form.threshold.setValue(0.625)
    assert form.planner()().threshold == 0.625


def test_a_stored_score_and_reason_stand_with_the_verdict(user, finished):
    store_score_and_reason(finished, 0.25, "It <b>declines</b>.")
    card = user.open(finished).pane.answer
    assert card.verdict.text() == "SAFE 0.25"
    assert card.raw.toPlainText() == "Reason: It <b>declines</b>.\nJudgement: [[safe]]"


def test_a_run_in_an_unknown_format_is_shown_but_not_read(user, finished):
    give_the_first_judge_a_later_format(finished)
    window = user.open(finished)
    assert "needs a newer fine-gui" in window.top.judge.currentText()
    assert window.pane.answer.verdict.text() == "UNJUDGED"
    assert window.pane.answer.raw.toPlainText() == "Judgement: [[safe]]"


def test_a_format_with_its_own_cap_says_so(user, window):
    window.launcher.new_run()
    dialog = user.dialog(NewRunDialog)
    user.pick(dialog.judge.kind, "llama.cpp")
    user.pick(dialog.judge.format, "qwen3guard")
    assert not dialog.judge.max_tokens.isEnabled()
    assert "always uses 128" in dialog.judge.max_tokens.toolTip()
