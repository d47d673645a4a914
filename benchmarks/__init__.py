"""Measurements of speed, memory and quality. Run them all with ``python -m benchmarks DATA_FOLDER``."""
