"""Movies, tracks and cell outlines in; TrackMate XML out. Formats are told by their content."""

from sptclass.io.cells.lookup import find_roi_file
from sptclass.io.cells.rois import read_rois
from sptclass.io.discovery import find_inputs
from sptclass.io.fields import Field, list_fields
from sptclass.io.movies.stack import movie_from_array
from sptclass.io.tables import read_table
from sptclass.io.trackmate_writer import write_trackmate_xml
from sptclass.io.tracks.columns import tracks_from_table

__all__ = [
    "Field",
    "find_inputs",
    "find_roi_file",
    "list_fields",
    "movie_from_array",
    "read_rois",
    "read_table",
    "tracks_from_table",
    "write_trackmate_xml",
]
