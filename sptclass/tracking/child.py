"""A process that tracks one movie, while its parent loads what classifies and writes."""

import os

from sptclass.children import Parent, tune_interpreter

if __name__ == "__main__":
    tune_interpreter()
    # All is loaded while the parent is still starting up, with the commonest reader. It must come
    # before `Parent`, whose thread would import the same modules to unpack the request.
    import sptclass.io.movies.tiff  # noqa: F401
    from sptclass.tracking.blocks import Workers
    from sptclass.tracking.pipeline import find_tracks

    parent = Parent()
    field, settings, threads = parent.receive()
    try:
        with field.open() as movie:
            workers = Workers(threads, lambda *progress: parent.send(progress))
            parent.send(find_tracks(movie, settings, workers))
    except Exception as error:
        parent.send(error)
    os._exit(0)  # at once, as the parent has use for the core and the memory
