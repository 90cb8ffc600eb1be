"""netCDF files that carry a format version and are written atomically."""

import os
import uuid
from pathlib import Path
from typing import Any

import xarray as xr

FORMAT_VERSION = 1
PathLike = str | os.PathLike[str]


def stamp(kind: str) -> dict[str, Any]:
    """The attributes that tell a reader what a file holds."""
    return {"motilefit_kind": kind, "motilefit_format": FORMAT_VERSION}


def write_tree(tree: xr.DataTree, path: PathLike) -> None:
    """Write beside `path` and then rename, so that an earlier file survives until the new one is whole."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot save {path}: there is no folder {target.parent}.")
    partial = target.with_name(f".{target.name[:20]}{uuid.uuid4().hex}.partial")
    content = _encoded(tree)
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _encoded(tree: xr.DataTree) -> memoryview:
    """HDF5 crashes the interpreter if the disk fills while it writes, so it writes to memory."""
    import dask

    # While a Dask client is open, xarray would ask the cluster for a lock on this memory, and fail.
    with dask.config.set(scheduler="synchronous"):
        return tree.to_netcdf(engine="h5netcdf")


def read_tree(path: PathLike) -> xr.DataTree:
    """Read a whole file into memory, so that it is closed and can be replaced."""
    with Path(path).expanduser().open("rb") as file:
        try:
            with xr.open_datatree(file, engine="h5netcdf", decode_times=False, decode_timedelta=False) as tree:
                tree.load()
        except (OSError, ValueError) as error:
            raise ValueError(f"{path} is not a whole netCDF file: {error}") from error
    if "motilefit_format" not in tree.attrs:
        raise ValueError(f"{path} is a netCDF file, but holds no result of motilefit.")
    if (version := tree.attrs["motilefit_format"]) > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format {version}, and this motilefit reads up to {FORMAT_VERSION}. Upgrade motilefit."
        )
    return tree
