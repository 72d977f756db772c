from fine_gui.domain.labels import Resolution, Rule
from fine_gui.domain.replies import Status
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.readings import Choice, Verdict


def judged(position, verdict, human=None):
    """A complete item with a verdict of the judge "j"."""
    choice, verdicts = Choice(Status.OK), {"j": Verdict(Status.OK, verdict)}
    return Outcome(
        position,
        "",
        "",
        "",
        "",
        Status.OK,
        choice,
        choice,
        verdicts,
        (),
        Resolution(human, Rule.SINGLE),
    )
