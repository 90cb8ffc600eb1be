"""netCDF files that carry a format version and checksums, and are written atomically.

Each array of numbers has HDF5's own checksum, which every reader verifies. That does not cover text, small arrays
that are zeroed whole, or HDF5's own indices, on which damage can make it hang. So a file also ends in a SHA-256 of all
that comes before. Other programs ignore those bytes, and drop them when they change the file.
"""

import hashlib
import io
import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import xarray as xr

from .._atomic import replacing

FORMAT_VERSION = 2
PathLike = str | os.PathLike[str]

_CHECKSUM_BYTES = hashlib.sha256().digest_size
#: Where each version of HDF5's superblock records the length of the file. The version is its ninth byte.
_LENGTH_FIELD = {b"\0": 40, b"\1": 44, b"\2": 28, b"\3": 28}


def stamp(kind: str) -> dict[str, Any]:
    """The attributes that tell a reader what a file holds."""
    return {"motilefit_kind": kind, "motilefit_format": FORMAT_VERSION}


def without_stamp(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """A file's attributes, less those that `stamp` added."""
    return {str(name): value for name, value in attributes.items() if name not in stamp("")}


def write_tree(tree: xr.DataTree, path: PathLike) -> None:
    """Write a file that ends in its checksum. An earlier one stays until this is whole, and lends its permissions."""
    with replacing(path) as partial, partial.open("wb") as file:
        content = _encoded(tree)
        file.write(content)
        file.write(hashlib.sha256(content).digest())


def _encoded(tree: xr.DataTree) -> memoryview:
    """A tree as the bytes of a netCDF file. HDF5 would crash the interpreter if it wrote to a disk that filled."""
    import h5netcdf

    # While a Dask client is open, `to_netcdf` would ask the cluster for a lock on this memory, and fail.
    with h5netcdf.File(memory := io.BytesIO(), "w") as file:
        for node in tree.subtree:
            data = node.to_dataset(inherit=False)
            encoding = {
                name: {"fletcher32": True} if values.ndim and values.size and values.dtype.kind in "biuf" else {}
                for name, values in data.variables.items()
            }
            data.dump_to_store(xr.backends.H5NetCDFStore(file, group=node.path, mode="w"), encoding=encoding)
    return memory.getbuffer()


def read_tree(path: PathLike) -> xr.DataTree:
    """Read a whole file into memory, so that it is closed and can be replaced."""
    with Path(path).expanduser().open("rb") as file:
        try:
            _verify_checksum(file)
            with xr.open_datatree(file, engine="h5netcdf", decode_times=False, decode_timedelta=False) as tree:
                tree.load()
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            raise ValueError(
                f"{path} is not a whole netCDF file, or it is damaged: {error}. Use another copy if you have one."
            ) from error
    if "motilefit_format" not in tree.attrs:
        raise ValueError(f"{path} is a netCDF file, but holds no result of motilefit.")
    if (version := tree.attrs["motilefit_format"]) > FORMAT_VERSION:
        raise ValueError(
            f"{path} has format {version}, and this motilefit reads up to {FORMAT_VERSION}. Upgrade motilefit."
        )
    return tree


def _verify_checksum(file: BinaryIO) -> None:
    """Raise if the final SHA-256 is wrong. A file of format 1, or one that another program rewrote, has none."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped, memoryview(mapped) as content:
        field = _LENGTH_FIELD.get(mapped[8:9], 0)
        length = int.from_bytes(mapped[field : field + 8], "little")
        if len(mapped) == length + _CHECKSUM_BYTES and hashlib.sha256(content[:length]).digest() != mapped[length:]:
            raise ValueError("its checksum does not match its content")
