"""One reader a family of track formats. Each has `read_points(path, settings)`."""
