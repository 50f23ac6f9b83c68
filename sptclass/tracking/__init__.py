"""From a movie to its tracks."""
