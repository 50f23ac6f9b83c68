"""Movies, tracks and cell outlines in; TrackMate XML out. Formats are told by their content."""

from sptclass.io.fields import Field, list_fields
from sptclass.io.movies.stack import movie_from_array
from sptclass.io.tables import read_table
from sptclass.io.tracks.columns import tracks_from_table

__all__ = [
    "Field",
    "list_fields",
    "movie_from_array",
    "read_table",
    "tracks_from_table",
]
