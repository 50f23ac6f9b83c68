"""From inputs to a results folder: planning, workers, resuming and failures."""

from sptclass.batch.listener import Listener
from sptclass.batch.run import compare_results, run_batch

__all__ = ["Listener", "compare_results", "run_batch"]
