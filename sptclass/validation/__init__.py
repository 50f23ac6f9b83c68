"""The paper's experiments, its baselines, and the benchmarks of our own model."""
