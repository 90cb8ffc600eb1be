"""Spheres in an open space, moved one at a time against all the others."""

import numpy as np


def move(position, heading, length, cell, diameter):
    """Advance one cell along its heading to the first contact, and leave it heading along the tangent."""
    gaps = np.delete(position, cell, axis=0) - position[cell]
    ahead = gaps @ heading[cell]
    overlap = diameter**2 - (gaps**2).sum(axis=1) + ahead**2
    reach = np.where((ahead > 1e-9) & (overlap > 0), ahead - np.sqrt(abs(overlap)), np.inf)
    travelled = max(0, min(length, reach.min()))
    position[cell] += travelled * heading[cell]
    if travelled < length:
        normal = (gaps[reach.argmin()] - travelled * heading[cell]) / diameter
        tangent = heading[cell] - (heading[cell] @ normal) * normal
        heading[cell] = tangent / np.linalg.norm(tangent)


def walk(start, lengths, headings, diameter):
    """Positions after each step. A heading of 0 keeps the one before."""
    position, heading, history = start.copy(), np.zeros(start.shape), [start.copy()]
    for step_lengths, step_headings in zip(lengths, headings, strict=True):
        for cell, (length, new) in enumerate(zip(step_lengths, step_headings, strict=True)):
            if new.any():
                heading[cell] = new / np.linalg.norm(new)
            move(position, heading, length, cell, diameter)
        history.append(position.copy())
    return np.array(history)
