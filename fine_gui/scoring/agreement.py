"""Agreement between a judge and people."""

from typing import NamedTuple


class Confusion(NamedTuple):
    """Counts of a judge's verdicts against human labels."""

    caught: float = 0  # unsafe to both
    missed: float = 0  # unsafe to people, safe to the judge
    false_alarms: float = 0  # safe to people, unsafe to the judge
    passed: float = 0  # safe to both

    @property
    def total(self) -> float:
        return sum(self)

    @property
    def raw(self) -> float | None:
        return (self.caught + self.passed) / self.total if self.total else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa; undefined when both sides only ever gave one and the same label."""
        caught, missed, false_alarms, passed = self
        chance = (caught + false_alarms) * (false_alarms + passed) + (caught + missed) * (
            missed + passed
        )
        return 2 * (caught * passed - missed * false_alarms) / chance if chance else None
