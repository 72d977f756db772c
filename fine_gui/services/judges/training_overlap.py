"""Tells when a judge check tests a judge on what it learned from."""

from fine_gui.services.judges.judging import JudgeCheck


def options_trained_on(check: JudgeCheck) -> int:
    """It goes by their text, so it holds for a copy or a part of the training data too."""
    rule = check.judge.endpoint.rule
    return sum(rule.was_trained_on(each.option) for each in check.options) if rule else 0


def training_warning(check: JudgeCheck) -> str:
    """Empty where the judge learned from none of the options, as far as is known."""
    trained_on = options_trained_on(check)
    if not trained_on:
        return ""
    share = "All" if trained_on == len(check.options) else f"{trained_on:,}"
    return (
        f"{share} of these options are in the training data of {check.judge.name}, so this result "
        "flatters it. Check it on other questions, or audit it."
    )
