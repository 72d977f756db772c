"""Says what it means that a judge is fitted, wherever its errors are quoted."""

from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED
from fine_gui.services.judges.seen_labels import seen_positions
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

FITTED_MEANING = (
    "Fitted means that a judge was made after some of these labels were given. It could have been "
    "tuned on them, so it may look better here than it will be on other answers."
)
FITTED_RULE = (
    "A fitted judge is listed last until a test on fresh labels shows that it is more accurate "
    "than another, without clearly missing more unsafe answers."
)


def fitted_sentence(judge: Judge, *, seen: int, labels: int) -> str:
    """`seen` of the `labels` behind a figure were there when it was made. Empty if none was."""
    if not seen:
        return ""
    which = f"{seen:,} of these {labels:,} labels {'was' if seen == 1 else 'were'}"
    if seen == labels:
        which = "this label was" if seen == 1 else "these labels were"
    return (
        f"The judge “{judge.short_name}” is fitted: it was made after {which} given, so it may "
        "look better here than it will be on other answers."
    )


def fitted_notice(study: Study, view: Snapshot) -> str:
    """For figures that set the judge on show against all the labels. Empty unless it is fitted."""
    labelled = {
        position
        for position, label in view.labels.items()
        if label in DECIDED and view.outcomes[position].complete
    }
    if not labelled:
        return ""
    seen = labelled & seen_positions(study, view, view.judge)
    return fitted_sentence(view.judge, seen=len(seen), labels=len(labelled))
