"""Tracks that are graphs, cut at their splits and merges into unbranched pieces."""

import numpy as np

from sptclass.data import UNLINKED, Ints
from sptclass.io.tracks.points import Numbers


def unbranched(track: Ints, frame: Numbers, links: Ints) -> tuple[Ints, list[str]]:
    """Each spot's new track id, and a warning if any track was cut.

    `links` has a row of two spot indices a link, in either order. A piece ends at a split, and
    another begins at a merge, so no spot is used twice. A track's earliest piece keeps its id.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    n_spots = len(track)
    links = np.where((frame[links[:, 0]] > frame[links[:, 1]])[:, None], links[:, ::-1], links)
    links = links[frame[links[:, 0]] < frame[links[:, 1]]]
    early, late = np.divmod(np.unique(links[:, 0] * n_spots + links[:, 1]), max(n_spots, 1))
    is_plain = (np.bincount(early)[early] == 1) & (np.bincount(late)[late] == 1)
    graph = coo_array((np.ones(is_plain.sum()), (early[is_plain], late[is_plain])), (n_spots,) * 2)
    _, piece = connected_components(graph, directed=False)
    new_track = _piece_ids(track, frame, piece)
    n_cut = len(np.unique(track[early[~is_plain]]))
    note = f"{n_cut} tracks split or merge. They were cut there, and later pieces got new ids."
    return new_track, [note] if n_cut else []


def _piece_ids(track: Ints, frame: Numbers, piece: Ints) -> Ints:
    by_time = np.lexsort((track, frame))
    _, first_at = np.unique(piece[by_time], return_index=True)
    by_start = np.argsort(first_at)
    ids = track[by_time[first_at[by_start]]]
    is_later = ids != UNLINKED
    is_later[np.unique(ids, return_index=True)[1]] = False
    ids[is_later] = track.max(initial=0) + 1 + np.arange(is_later.sum())
    return ids[np.argsort(by_start)][piece]
