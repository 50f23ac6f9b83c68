"""Cell outlines: finding the file for a movie, and reading ImageJ ROIs and label images."""
