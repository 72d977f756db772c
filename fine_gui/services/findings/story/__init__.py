"""Words a run's findings for people who act on them, as the story of `reports/story.py`."""
