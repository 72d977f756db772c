"""Says so when figures come from another judge than the one in use."""

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run


def not_in_use_notice(run: Run, shown: Judge) -> str:
    """Empty if the judge on show is the one in use."""
    in_use = run.default_judge
    if shown.id == in_use.id:
        return ""
    return (
        f"These figures come from the judge “{shown.short_name}”. The judge in use for this run "
        f"is “{in_use.short_name}”."
    )
