"""Check the claims of the manual. With no names, everything is run, which takes hours."""

import argparse
import importlib
import pkgutil
import sys
from pathlib import Path

from .verdict import run


def every_part():
    found = {}
    for script in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if script.name not in ("__main__", "verdict"):
            parts = getattr(importlib.import_module(f"{__package__}.{script.name}"), "PARTS", ())
            found |= {f"{script.name}.{part.__name__}": part for part in parts}
    return found


def main(arguments):
    parts = every_part()
    parser = argparse.ArgumentParser("python -m verification", description=__doc__, epilog=", ".join(parts))
    parser.add_argument("names", nargs="*", help="scripts, such as cloning, or their parts, such as cloning.table_2")
    names, chosen = parser.parse_args(arguments).names, {}
    for name in names:
        if not (matches := {key: part for key, part in parts.items() if name in (key, key.partition(".")[0])}):
            parser.error(f"there is no {name}. The parts are {', '.join(parts)}.")
        chosen |= matches
    return run(chosen if names else parts)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
