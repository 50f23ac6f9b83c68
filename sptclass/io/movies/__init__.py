"""One reader a movie format. Each has `open_series(path)`, which yields its fields of view."""
