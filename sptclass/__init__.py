"""Track single particles in TIRF movies and classify how they move."""

__version__ = "0.1.0"
