"""What the tests, the verification scripts and the benchmarks share."""
