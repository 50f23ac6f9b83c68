"""ImageJ's status bar and its Esc key."""

from ij import IJ

from sptclass_fiji.errors import Cancelled


def begin():
    IJ.resetEscape()
    show("starting", 0.0)


def show(text, share):
    IJ.showStatus("sptclass: %s (Esc cancels)" % text)
    IJ.showProgress(share)


def end():
    IJ.showStatus("")
    IJ.showProgress(1.0)


def stop_if_cancelled():
    if IJ.escapePressed():
        IJ.resetEscape()
        raise Cancelled("Cancelled.")
