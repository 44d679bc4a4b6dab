"""Speed and quality, as ratios to peers from one run. `python -m benchmarks` runs them all."""
