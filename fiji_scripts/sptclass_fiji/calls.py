"""From a path, an image or a TrackMate model to its results."""

from ij import ImagePlus
from java.io import File, IOException
from java.nio.file import InvalidPathException

from sptclass_fiji import command, movies, outlines, progress
from sptclass_fiji.errors import SptclassError
from sptclass_fiji.folders import Folder, without_extension
from sptclass_fiji.results import Result


def classify(source, output=None, cells=None, image=None, **options):
    """Track and classify, and give a `Result`. Raises `SptclassError`, also for Esc.

    source   The path of a movie, a track file or a folder; an ImagePlus; or a TrackMate Model,
             whose spots, links and tracks also get the class as a feature.
    output   The folder for the results. By default a new one beside the source.
    cells    A list of ROIs, one a cell; [] for the whole field. For an ImagePlus, by default its
             selection or the entries of the ROI Manager.
    image    For a Model, the ImagePlus that it was tracked on.
    options  Any options of `sptclass run`, such as pixel_size=0.1 or along_track=True.
    """
    progress.begin()
    try:
        output = None if output is None else _as_file(output)
        if isinstance(source, ImagePlus):
            return _classify_image(source, output, cells, options)
        if hasattr(source, "getTrackModel"):  # so that TrackMate is not needed for the others
            return _classify_model(source, image, output, cells, options)
        return _classify_path(_as_file(source), output, cells, options)
    except IOException as error:
        remedy = "Free some space, or choose another results folder."
        raise SptclassError(
            "A file cannot be saved or read (%s). %s" % (error.getMessage(), remedy)
        )
    except InvalidPathException as error:
        remedy = "Rename it or, on Linux, start Fiji with LC_ALL=C.UTF-8."
        raise SptclassError("Java cannot use the path %s. %s" % (error.getInput(), remedy))
    finally:
        progress.end()


def _as_file(path):
    return File(command.text_of(path)).toPath().toAbsolutePath().normalize().toFile()


def _classify_path(path, output, cells, options):
    if not path.exists():
        raise SptclassError("%s: There is no such file. Check the path." % path.getPath())
    if output is None and path.isDirectory():
        output = File(path, "sptclass-results")  # always the same, so that a batch resumes
    with Folder(output, without_extension(path.getName()), path.getParentFile()) as folder:
        return _run(path, folder, cells, options)


def _classify_image(imp, output, cells, options):
    if cells is None and options.get("rois") is None:
        cells = outlines.intended(imp)
    with _folder_for(imp, output) as folder:
        path, picks = movies.as_input(imp, folder, options.get("channel"), options.get("z_slice"))
        return _run(path, folder, cells, dict(options, **picks))


def _classify_model(model, image, output, cells, options):
    from sptclass_fiji import models

    with _folder_for(image, output) as folder:
        path = folder.new_file("-tracks", ".xml")
        models.save(model, image, path)
        result = _run(path, folder, cells, options)
    models.set_classes(model, result)
    return result


def _folder_for(imp, output):
    if imp is None:
        return Folder(output, "model", None)
    original = movies.original_file(imp)
    beside = None if original is None else original.getParentFile()
    return Folder(output, without_extension(imp.getTitle()), beside)


def _run(path, folder, cells, options):
    if cells is not None:
        options = dict(options, rois=_outline_file(cells, folder) if cells else "none")
    messages = command.run(path, folder.path, options)
    result = Result(folder.path, messages)
    if messages.errors:
        raise SptclassError("\n".join(messages.errors), result)
    return result


def _outline_file(cells, folder):
    path = folder.new_file("-cells", ".zip")
    outlines.save(cells, path)
    return path
