"""Speed, memory and accuracy, measured. Run a module with `python -m benchmarks.NAME`."""
