"""Open masks, which are images whose pixels are classes or labels. Pillow reads them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

#: How PNG, TIFF, BigTIFF and JPEG files start.
_SIGNATURES = (b"\x89PNG", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\xff\xd8\xff")
_PHOTOMETRIC = 262


def is_image(source: Any) -> bool:
    return is_file_starting(source, _SIGNATURES)


def is_file_starting(source: Any, signatures: tuple[bytes, ...]) -> bool:
    """Whether a source is the path of a file that starts with any of these signatures of up to four bytes."""
    if not isinstance(source, str | os.PathLike) or not (path := Path(source).expanduser()).is_file():
        return False
    with path.open("rb") as file:
        return file.read(4).startswith(signatures)


def pages_of(source: str | os.PathLike[str], *, grey: bool) -> Iterator[np.ndarray]:
    """Each page of an image. With `grey` it is as bright as it looks, and otherwise it has the stored values."""
    from PIL import Image, ImageSequence

    try:
        with Image.open(Path(source).expanduser()) as image:
            for page in ImageSequence.Iterator(image):
                if grey:
                    yield np.array(page.convert("L") if page.mode in ("RGB", "RGBA", "LA", "P", "1") else page)
                elif page.mode in ("L", "1") and getattr(page, "tag_v2", {}).get(_PHOTOMETRIC) == 0:
                    yield ~np.array(page)  # Pillow inverts a TIFF whose 0 is shown as white, as ImageJ's masks can be
                else:
                    yield np.array(page)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(
            f"{source} is cut short or damaged, or is no image of 8, 16 or 32 bits ({error}). Save it again as TIFF "
            "or PNG."
        ) from error
