"""Speed, as ratios measured within one run: `python -m tests.benchmarks [PART ...]`. Memory needs Linux."""
