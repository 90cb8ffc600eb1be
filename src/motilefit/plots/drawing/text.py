"""How much room text takes. Lengths are in ems, which are multiples of the font's size."""

import functools
import re
import textwrap

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

LINE_HEIGHT = 1.2
NO_BREAK = "\N{NO-BREAK SPACE}"
#: The names of wells, conditions and the like go on in another line after this width.
LONGEST_NAME = 20


def as_text(label: str) -> str:
    """Words that matplotlib must not read as mathematics."""
    return label.replace("$", r"\$")


@functools.lru_cache(maxsize=4096)
def width_of(text: str) -> float:
    font = FontProperties(size=1)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n"))


def height_of(text: str) -> float:
    return LINE_HEIGHT * (1 + text.count("\n"))


def wrapped(text: str, room: float, *, whole_words: bool = False) -> str:
    """The text as it is to be drawn, in lines that fit the room. Units in brackets stay in one line."""
    text = re.sub(r"\([^()]{1,20}\)", lambda units: units[0].replace(" ", NO_BREAK), text)
    letters, lines = len(text), text
    while width_of(lines) > room and letters > 8:
        letters = min(letters - 1, int(letters * 1.2 * room / width_of(lines)))
        wrapper = textwrap.TextWrapper(max(letters, 8), break_long_words=not whole_words, break_on_hyphens=False)
        lines = "\n".join(map(wrapper.fill, text.split("\n")))
    return as_text(lines.replace(NO_BREAK, " "))
