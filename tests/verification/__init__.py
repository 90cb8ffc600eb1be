"""Slow checks of accuracy. Run `python -m verification` from the `tests` folder; see `verdict` for how to add one."""
