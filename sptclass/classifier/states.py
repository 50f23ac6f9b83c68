"""The class of each stretch between changes of motion: the table of states.csv."""

import numpy as np
import pandas as pd

from sptclass.arrays import best_of_each, enumerate_runs
from sptclass.classifier.calls import Calls, Classifier
from sptclass.classifier.table import call_pieces, tabulate_calls
from sptclass.motion.changes import find_stretches
from sptclass.motion.estimates import STUCK
from sptclass.motion.segments import Linked, Pieces
from sptclass.settings import LONGEST_SEGMENT


def classify_states(classifier: Classifier, linked: Linked, tracks: Pieces) -> pd.DataFrame:
    """One row a stretch. Together they hold every point of `tracks`, in order."""
    stretches = find_stretches(linked, tracks, classifier.acquisition.blur)
    calls = _call_stretches(classifier, linked, stretches)
    # A stuck spot whose error changes, as it does in bleaching, has not changed its motion.
    stuck = calls["label"] == STUCK
    goes_on = stuck & np.roll(stuck, 1) & ~np.isin(stretches.start, tracks.start)
    if goes_on.any():
        joined = Pieces(stretches.start[~goes_on], stretches.stop[~np.roll(goes_on, -1)])
        longest = best_of_each(np.cumsum(~goes_on), stretches.n_points)
        stretches, calls = joined, {name: values[longest] for name, values in calls.items()}
    table = tabulate_calls(calls, linked, stretches, classifier.acquisition)
    probability = table.filter(regex="^p_").max(axis=1)
    table.insert(list(table).index("class") + 1, "probability", probability)
    return table


def _call_stretches(classifier: Classifier, linked: Linked, stretches: Pieces) -> Calls:
    """A stretch too long for the forest is called in parts, and its most typical part speaks."""
    n_parts = -(-stretches.n_points // LONGEST_SEGMENT)
    owner, place = enumerate_runs(n_parts)
    start, n_points = stretches.start[owner], stretches.n_points[owner]
    parts = Pieces(*(start + n_points * edge // n_parts[owner] for edge in (place, place + 1)))
    calls = call_pieces(classifier, linked, parts)
    votes = np.zeros((len(stretches), calls["probabilities"].shape[1]))
    np.add.at(votes, owner, calls["probabilities"])
    typical = best_of_each(owner, np.vecdot(calls["probabilities"], votes[owner]))
    return {name: values[typical] for name, values in calls.items()}
