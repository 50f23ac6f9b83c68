"""The failures that a user can mend. `unicode(error)` names the cause and the remedy."""


class SptclassError(Exception):
    """`result` holds what was finished, if only some of several inputs failed."""

    def __init__(self, message, result=None):
        Exception.__init__(self, message)
        self.result = result

    def __unicode__(self):
        return unicode(self.args[0])

    def __str__(self):
        return unicode(self).encode("ascii", "backslashreplace")


class Cancelled(SptclassError):
    """The user pressed Esc."""
