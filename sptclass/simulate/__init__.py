"""Tracks and movies whose motion is known."""
