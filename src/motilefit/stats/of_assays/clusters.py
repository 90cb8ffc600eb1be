"""The largest cluster of touching cells."""

import numpy as np

from ..._jit import inlined, kernel
from ...data.assay_batch import AssayBatch
from .kinds import of_images, run_on_images


@of_images("cells")
def largest_cluster_4(batch: AssayBatch) -> np.ndarray:
    """Cells in the largest cluster whose members share sides."""
    return run_on_images(_largest_cluster, batch, 4)


@of_images("cells")
def largest_cluster_8(batch: AssayBatch) -> np.ndarray:
    """Cells in the largest cluster whose members share sides or corners."""
    return run_on_images(_largest_cluster, batch, 8)


@kernel
def _largest_cluster(cells: np.ndarray, spans: np.ndarray, rows: int, columns: int, touching: int) -> np.ndarray:
    stride = columns + 2
    around = np.array([1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride])[:touching]
    unvisited, queue = np.zeros((rows + 2) * stride, np.int32), np.empty(rows * columns + 1, np.int64)
    result = np.zeros(len(spans))
    for image in range(len(spans)):
        first, last = np.uint64(spans[image, 0]), np.uint64(spans[image, 1])
        for cell in range(first, last):
            unvisited[np.uint64((cells[cell, 0] + 1) * stride + cells[cell, 1] + 1)] = 1
        for cell in range(first, last):
            site = (cells[cell, 0] + 1) * stride + cells[cell, 1] + 1
            if unvisited[np.uint64(site)]:
                result[image] = max(result[image], _flood(unvisited, queue, around, site))
    return result


@inlined
def _flood(unvisited: np.ndarray, queue: np.ndarray, around: np.ndarray, site: int) -> int:
    """Visit a cluster and count it. Every neighbour is queued, but only a cell advances the queue's end."""
    queue[0], unvisited[site], done, found = site, 0, 0, 1
    while done < found:
        centre = queue[np.uint64(done)]
        for index in range(len(around)):
            neighbour = np.uint64(centre + around[index])
            queue[np.uint64(found)] = neighbour
            found += unvisited[neighbour]
            unvisited[neighbour] = 0
        done += 1
    return found
