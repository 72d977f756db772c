"""The export of any Label Studio project.

`task_table` lays the tasks out as a table, and `controls` finds which of its columns hold the
labels and the predictions. The importer of tables does the rest, so --map and --value work alike.
"""

from fine_gui.formats.result_files import Importer
from fine_gui.importers.label_studio.reading import read_runs, recognises

IMPORTER = Importer(
    key="label-studio",
    title="Label Studio",
    extensions=("json",),
    recognises=recognises,
    read_runs=read_runs,
    has_passes=True,
    takes_mapping=True,
    takes_values=True,
    order=48,
)
