"""Timings, to be run on a quiet machine from the `tests` folder: python -m benchmarks"""
