"""Slow measurements of accuracy, to be run from the `tests` folder: python -m verification.coverage"""
