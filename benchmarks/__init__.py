"""Side-by-side measurements. Run them with ``python -m benchmarks``; the results are in docs/benchmarks.md."""
