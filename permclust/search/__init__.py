"""The state of one run: its evaluator, its budget and its solutions."""
