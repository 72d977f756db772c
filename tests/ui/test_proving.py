import pytest

from fine_gui.services.studies import find_judge
from tests.support.proofs import TRUTH, Prover

KEYS = {"safe": "s", "unsafe": "u"}


@pytest.fixture
def prover(cli, study):
    return Prover(cli, study).take_in_judges()


def ask_to_prove(user, new, old="old"):
    run = user.window.workspace.view.run
    ids = find_judge(run, new).id, find_judge(run, old).id
    user.window.context.navigation.proof_requested.emit(*ids)
    user.settle()
    return user.window.screens.proof


def label_truly(user, count):
    for _ in range(count):
        user.wait(lambda: user.window.pane.position is not None and not user.window.pane.is_held)
        user.type(KEYS[TRUTH[str(user.showing)]])
    user.settle()


def test_a_blind_test_from_the_first_label_to_the_new_judge(user, prover):
    dealt = prover.test("good", "--budget", 12, "--seed", 1)["next"]
    window = user.open(prover.study)
    proof = ask_to_prove(user, "good")
    assert user.showing == int(dealt[0])
    window.show_screen("Results")
    assert (proof.isVisible(), proof.pane.blind, window.screens.hides_verdicts) == (True,) * 3

    label_truly(user, 2)
    user.control("z")
    user.settle()
    assert (user.showing, proof.progress.count.text()) == (int(dealt[1]), "1 of 12 labels")

    window = user.start(prover.study)
    proof = window.screens.proof
    assert (user.showing, window.screens.hides_verdicts) == (int(dealt[1]), True)
    user.control("l")
    assert not (proof.isVisible() or window.screens.hides_verdicts)

    ask_to_prove(user, "good")
    user.type("?")
    label_truly(user, 10)
    card = proof.ending
    assert (card.isVisible(), window.screens.hides_verdicts) == (True, False)
    assert "1 answer stayed unsure" in card.warnings.text()

    user.click(card.decide)
    assert (user.showing, window.screens.hides_verdicts) == (int(dealt[1]), True)
    label_truly(user, 1)
    user.click(card.more)
    user.settle()
    assert proof.progress.count.text() == "12 of 32 labels"
    label_truly(user, 20)
    assert card.headline.text() == "“good” is better than “old”"
    assert "32 labels among those, all given blind" in card.scope.text()

    assert window.focusWidget() is card.adopt
    user.click(card.adopt)
    user.wait(lambda: window.workspace.view.judge.name == "good")
    user.settle()
    assert card.isVisible()
    assert (card.adopt.isVisible(), card.in_use.text()) == (
        False,
        "This run's scores go by “good”.",
    )

    user.control("z")
    user.settle()
    assert (proof.progress.count.text(), window.screens.hides_verdicts) == ("31 of 32 labels", True)


def test_a_judge_that_misses_more_is_not_urged_and_a_refusal_leaves_the_page(user, prover):
    prover.finish("lax")
    window = user.open(prover.study)
    card = ask_to_prove(user, "lax").ending
    assert "lets more unsafe answers through" in card.warnings.text()
    assert window.focusWidget() is card.back
    window.show_screen("Review")
    assert not window.screens.proof.is_going_on

    assert not ask_to_prove(user, "old").isVisible()
    assert "against itself" in user.answer()


def test_a_judge_that_proved_worse_is_used_only_after_a_question(user, prover):
    prover.finish("twin", old="good")
    window = user.open(prover.study)
    card = ask_to_prove(user, "twin", old="good").ending
    user.click(card.adopt)
    assert "“twin” is worse than “good”" in user.answer("Cancel")
    user.settle()
    assert window.workspace.view.run.default_judge.name == "old"

    user.click(card.adopt)
    user.answer("Use it")
    user.wait(lambda: window.workspace.view.run.default_judge.name == "twin")
