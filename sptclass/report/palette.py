"""The colours and names of the classes, the same in every page, figure and Fiji overlay."""

from sptclass.data import CLASSES

# Okabe and Ito's colours, which stay apart under the common colour blindnesses, and a grey.
CLASS_COLOURS = dict(
    zip(CLASSES, ("#56B4E9", "#D55E00", "#009E73", "#CC79A7", "#E6B422", "#999999"), strict=True)
)
CLASS_NAMES = dict(
    zip(
        CLASSES,
        (
            "free diffusion",
            "confined",
            "directed",
            "hindered or persistent",
            "pauses and jumps",
            "stuck",
        ),
        strict=True,
    )
)
# Dark, so that they show on the class colours. Each replicate has a shape of its own too.
REPLICATE_COLOURS = ("#0072B2", "#882255", "#117733", "#332288", "#8C6D1F", "#222222")
