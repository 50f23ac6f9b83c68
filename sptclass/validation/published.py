"""The paper's own numbers, to stand beside ours.

From "Characterizing cellular receptor dynamics in live fluorescence imaging using stochastic
modeling and machine learning". Each is a percentage and the margin of its 95% interval.
"""

from collections.abc import Iterator

from sptclass.data import MOTION_CLASSES
from sptclass.validation.scores import Key, Score, Scores, Trial

_Row = tuple[tuple[float, float] | None, ...]

# Accuracy, then each class's recall.
TABLE_2: dict[int, _Row] = {
    40: ((80.3, 1.1), (80.1, 1.1), (78.5, 1.1), (81.5, 1.1), (61.6, 1.3), (99.9, 0.1)),
    70: ((90.0, 0.8), (87.3, 0.9), (88.3, 0.9), (89.7, 0.8), (79.6, 1.1), (100.0, 0.0)),
    100: ((93.3, 0.7), (93.2, 0.7), (91.2, 0.8), (92.8, 0.7), (89.3, 0.9), (100.0, 0.0)),
    200: ((98.1, 0.4), (98.4, 0.3), (97.7, 0.4), (98.0, 0.4), (96.3, 0.5), (99.9, 0.1)),
    300: ((99.2, 0.2), (98.8, 0.3), (99.1, 0.3), (99.3, 0.2), (98.9, 0.3), (100.0, 0.0)),
}
# Each class's precision.
TABLE_3: dict[int, _Row] = {
    40: ((69.3, 1.3), (79.9, 1.1), (81.3, 1.1), (71.5, 1.3), (100.0, 0.0)),
    70: ((81.5, 1.1), (89.0, 0.9), (87.5, 0.9), (87.3, 0.9), (100.0, 0.0)),
    100: ((88.6, 0.9), (93.1, 0.7), (94.0, 0.7), (91.0, 0.8), (100.0, 0.0)),
    200: ((95.8, 0.6), (97.8, 0.4), (98.0, 0.4), (98.8, 0.3), (100.0, 0.0)),
    300: ((98.9, 0.3), (99.2, 0.2), (98.8, 0.3), (99.2, 0.2), (100.0, 0.0)),
}
# Each class's recall at the usual length. The paper's own row is that of Table 2.
TABLE_5: dict[str, _Row] = {
    "max_distance": ((95.4, 0.6), (95.8, 0.6), None, (80.0, 1.1), None),
    "mss_slope": ((95.5, 0.6), (61.7, 1.3), (92.2, 0.7), None, None),
    "randi": (None, None, None, (93.7, 0.7), (98.6, 0.3)),
}
LENGTHS, USUAL_LENGTH = tuple(TABLE_2), 100

# Of Figures 6 and 7 the text gives only bounds.
NOISE_FROM_LC, NOISE_LEAST = 3, {"accuracy": 0.9, "recall": 0.8, "precision": 0.8}
MISMATCH_FROM_LENGTH, MISMATCH_LEAST = 90, {"accuracy": 0.933 - 0.016}


def published_scores() -> Scores:
    return {
        key: Score(round(entry[0] / 100, 3), round(entry[1] / 100, 3))
        for keys, row in _rows()
        for key, entry in zip(keys, row, strict=True)
        if entry
    }


def _rows() -> Iterator[tuple[list[Key], _Row]]:
    def by_class(trial: Trial, measure: str) -> list[Key]:
        return [Key(trial, measure, name) for name in MOTION_CLASSES]

    for length in LENGTHS:
        trial = Trial("clean", "paper", length)
        yield [Key(trial, "accuracy"), *by_class(trial, "recall")], TABLE_2[length]
        yield by_class(trial, "precision"), TABLE_3[length]
    for method, row in TABLE_5.items():
        yield by_class(Trial("clean", method, USUAL_LENGTH), "recall"), row
