"""An open image as a file for the command: its own file if that still holds it, else a copy."""

from contextlib import closing

from ij import ImagePlus, VirtualStack
from ij.io import FileSaver, TiffDecoder, TiffEncoder
from ij.plugin import FileInfoVirtualStack
from java.io import BufferedOutputStream, File, FileOutputStream, IOException
from java.lang import RuntimeException, String
from java.util import Objects

from sptclass_fiji import progress
from sptclass_fiji.errors import SptclassError


def original_file(imp):
    """The file that an image was opened from or saved to, or None."""
    info = imp.getOriginalFileInfo()
    return (
        File(info.directory, info.fileName) if info and info.directory and info.fileName else None
    )


def as_input(imp, folder, channel, z_slice):
    """A file with the movie as it now is, and the options that pick the right planes in it."""
    if imp.getBitDepth() == 24:  # RGB, of which `channel` picks a colour
        path, options = _as_file(imp, folder, None, z_slice)
        return path, dict(options, channel=channel)
    return _as_file(imp, folder, channel, z_slice)


def _as_file(imp, folder, channel, z_slice):
    channel, z_slice = channel or imp.getC(), z_slice or imp.getZ()
    planes = _plane_numbers(imp, channel, z_slice)
    if _is_saved(imp, planes):
        path, z_slice = original_file(imp), z_slice if imp.getNFrames() > 1 else None
    else:
        path, channel, z_slice = folder.new_file("", ".tif"), 1, 1
        _save(_time_series(imp, planes), path)
    return path, {"channel": channel, "z_slice": z_slice}


def _plane_numbers(imp, channel, z_slice):
    """Slices count as time where there are no frames, since that is how a plain TIFF opens."""
    n_channels, n_slices, n_frames = imp.getNChannels(), imp.getNSlices(), imp.getNFrames()
    if not (1 <= channel <= n_channels and 1 <= z_slice <= n_slices):
        problem = "%s has no channel %s with a slice %s." % (imp.getTitle(), channel, z_slice)
        raise SptclassError(problem + " Both count from 1.")
    if n_frames > 1:
        return [imp.getStackIndex(channel, z_slice, t + 1) for t in range(n_frames)]
    if n_slices > 1:
        return [imp.getStackIndex(channel, z + 1, 1) for z in range(n_slices)]
    raise SptclassError(
        "%s has only one time point. Select a movie; if its frames opened as channels, correct "
        "the numbers in Image > Properties." % imp.getTitle()
    )


def _is_saved(imp, planes):
    """Compares every pixel: `imp.changes` misses scripts' edits, and the file may have changed."""
    path = original_file(imp)
    if path is None or imp.changes or imp.getGlobalCalibration() is not None:
        return False
    try:
        stored = _reopened(path)
        return (
            stored is not None and _header(stored) == _header(imp) and _alike(stored, imp, planes)
        )
    except (IOException, RuntimeException):
        return False


def _reopened(path):
    """Only a TIFF of ImageJ's own kind. The command may see more in others, such as positions."""
    if not String(path.getName()).matches(r"(?i)(?!.*\.ome\.).*\.tiff?"):
        return None
    pages = TiffDecoder(path.getParent() + File.separator, path.getName()).getTiffInfo()
    if not pages or not (pages[0].description or "").startswith("ImageJ="):
        return None
    is_micromanager = (pages[0].info or "").startswith("{")
    return None if is_micromanager else FileInfoVirtualStack.openVirtual(path.getPath())


def _header(imp):
    scale = imp.getCalibration()
    lengths = scale.pixelWidth, scale.pixelHeight, scale.getXUnit(), scale.getYUnit()
    return list(imp.getDimensions()), lengths, scale.frameInterval, scale.getTimeUnit()


def _alike(stored, imp, planes):
    theirs, ours = stored.getStack(), imp.getStack()
    for number in planes:
        progress.stop_if_cancelled()
        if not Objects.deepEquals(theirs.getPixels(number), ours.getPixels(number)):
            return False
    return True


class _Planes(VirtualStack):
    """Some planes of a stack, fetched one at a time, since it may be larger than the memory."""

    def __init__(self, stack, numbers):
        VirtualStack.__init__(self, stack.getWidth(), stack.getHeight(), None, None)
        self._stack, self._numbers = stack, numbers

    def getSize(self):
        return len(self._numbers)

    def getSliceLabel(self, number):
        return self._stack.getSliceLabel(self._numbers[number - 1])

    def getProcessor(self, number):
        progress.stop_if_cancelled()
        return self._stack.getProcessor(self._numbers[number - 1])


def _time_series(imp, planes):
    """A second image, since saving the user's would rename it and hide its unsaved changes."""
    series = ImagePlus(imp.getTitle(), _Planes(imp.getStack(), planes))
    series.setDimensions(1, 1, len(planes))
    series.setCalibration(imp.getCalibration())
    series.setProperty("Info", _info_text(imp))
    return series


def _info_text(imp):
    """Its time stamps outrank the frame interval, so they go if the user has changed that."""
    info = imp.getInfoProperty()
    if info and _interval_as_opened(imp) not in (None, imp.getCalibration().frameInterval):
        return String(info).replaceAll(r"(?m)^timestamp #.*$", "")
    return info


def _interval_as_opened(imp):
    """Only ImageJ's own TIFFs tell."""
    opened = imp.getOriginalFileInfo()
    lines = (getattr(opened, "description", None) or "").splitlines()
    header = dict(line.split("=", 1) for line in lines if "=" in line)
    return float(header.get("finterval", 0)) if "ImageJ" in header else None


def _save(series, path):
    """With TiffEncoder, which raises where FileSaver would open a dialog."""
    progress.show("saving a copy of the movie", 0.0)
    stack, info = series.getStack(), series.getFileInfo()
    info.virtualStack, info.info = stack, series.getInfoProperty()
    info.description = FileSaver(series).getDescriptionString()
    info.sliceLabels = [stack.getSliceLabel(n + 1) for n in range(stack.getSize())]
    with closing(BufferedOutputStream(FileOutputStream(path))) as stream:
        TiffEncoder(info).write(stream)
