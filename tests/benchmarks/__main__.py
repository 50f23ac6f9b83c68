"""`python -m tests.benchmarks [NAME...]` runs the named benchmarks, or all."""

import importlib
import sys
import tempfile
from pathlib import Path


def main():
    available = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*"))
    names = sys.argv[1:] or available
    if unknown := set(names) - set(available):
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}. There are: {', '.join(available)}.")
    for name in names:
        print(f"\n{name}")
        benchmark = importlib.import_module(f"tests.benchmarks.bench_{name}")
        with tempfile.TemporaryDirectory() as scratch:
            for figure in benchmark.measure(Path(scratch)):
                goal = f"  (goal: {figure.goal})" if figure.goal else ""
                print(f"  {figure.name:<72}{figure.value:>10.4g} {figure.unit}{goal}", flush=True)


if __name__ == "__main__":
    main()
