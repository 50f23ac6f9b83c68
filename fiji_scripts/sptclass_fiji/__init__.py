"""sptclass for Jython scripts in Fiji. It calls the command, and holds no analysis itself.

result = classify(imp)
draw_tracks(result, imp)
results_table(result.segments).show("Segments")
"""

from sptclass_fiji.calls import classify
from sptclass_fiji.display import draw_tracks, open_report, results_table
from sptclass_fiji.errors import Cancelled, SptclassError

__all__ = ["Cancelled", "SptclassError", "classify", "draw_tracks", "open_report", "results_table"]
