"""Refuse work that cannot fit in memory, before any of it is done."""

import psutil


def require_memory(size: float, what: str, remedy: str) -> None:
    """Raise a MemoryError if `what` needs more than is available. `size` is an estimate of its need, in bytes."""
    if size > (available := psutil.virtual_memory().available):
        raise MemoryError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is available. "
            f"{remedy}"
        )
