"""Segments of tracks, and what can be measured on them."""
