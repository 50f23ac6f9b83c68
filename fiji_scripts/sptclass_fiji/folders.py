"""Where one call's results go, and the inputs that had to be saved for it."""

from java.io import File
from java.lang import String, System

from sptclass_fiji.errors import SptclassError

LONGEST_NAME = 80


class Folder(object):
    """The folder `output`, or by default a new one beside the input, so that nothing is replaced.

    As a context, it takes back the files that were saved in it if the work fails.
    """

    def __init__(self, output, name, beside):
        self.name = safe_name(name)
        if output is None:
            is_usable = beside is not None and beside.isDirectory() and beside.canWrite()
            parent = beside if is_usable else File(System.getProperty("user.home"))
            output = _unused(parent, self.name + "-sptclass", [""])
        self.path = output.getAbsoluteFile()
        self._is_new = not self.path.exists()
        self._saved = []

    def __enter__(self):
        if not (self.path.isDirectory() or self.path.mkdirs()):
            raise SptclassError("%s cannot be made. Choose another results folder." % self.path)
        return self

    def __exit__(self, kind, error, traceback):
        if kind is not None and getattr(error, "result", None) is None:
            for path in self._saved:
                path.delete()
            if self._is_new:
                _remove_unless_results(self.path)

    def new_file(self, suffix, ending=""):
        """A name that is free, also for the folder of results that is named after the file."""
        stem = _unused(self.path, self.name + suffix, ["", ending])
        self._saved.append(File(stem.getPath() + ending))
        return self._saved[-1]


def safe_name(name):
    """Without what file systems forbid, and without the dot that hides a file."""
    return String(name).replaceAll(r'[<>:"/\\|?*\p{Cntrl}]', "_")[:LONGEST_NAME].strip(" .") or "_"


def without_extension(name):
    return String(name).replaceFirst(r"(?i)(\.ome)?\.[a-z][a-z0-9]{1,3}$", "")


def _unused(parent, name, endings):
    candidate, number = name, 1
    while any(File(parent, candidate + ending).exists() for ending in endings):
        number += 1
        candidate = "%s-%d" % (name, number)
    return File(parent, candidate)


def _remove_unless_results(folder):
    """Of a folder that this call made, only sub-folders with a manifest are finished results."""
    files = list(_walk(folder))
    if not any(
        f.getName() == "sptclass-manifest.json" and f.getParentFile() != folder for f in files
    ):
        for path in files:
            path.delete()


def _walk(folder):
    """Everything in a folder, the deepest first, and then the folder itself."""
    for child in folder.listFiles() or []:
        for path in _walk(child):
            yield path
    yield folder
