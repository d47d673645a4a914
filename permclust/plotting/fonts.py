"""Finds installed fonts for the characters that matplotlib's own font lacks, such as Chinese ones."""

from contextlib import suppress
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font

_PLACEHOLDER = "Last Resort"  # Matplotlib's font of boxes, which claims every character.


def as_written(text: str) -> dict[str, Any]:
    """The properties that show a user's ``text`` as it is: ``$`` as a dollar, and a glyph for each letter."""
    families = list(rcParams["font.family"])
    lacking = frozenset(character for character in text if not character.isascii())
    for family in families:
        lacking -= _covered(family, lacking)
    return {"parse_math": False, "fontfamily": [*families, *_families_for(lacking)]}


@cache
def _families_for(characters: frozenset[str]) -> tuple[str, ...]:
    """Installed families that hold as many of ``characters`` as any do. The first holds the most."""
    if not characters:
        return ()
    coverage = {family: _held(path, characters) for family, path in _installed().items()}
    best = max(coverage, key=lambda family: len(coverage[family]))
    if not coverage[best]:
        return ()
    return best, *_families_for(characters - coverage[best])


@cache
def _installed() -> dict[str, str]:
    """A file of each family, by name. Matplotlib's own list misses fonts installed since it was made."""
    manager = font_manager.fontManager
    listed = {font.fname for font in manager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - listed):
        with suppress(OSError, RuntimeError):  # It cannot read some, such as those of coloured emoji.
            manager.addfont(path)
    fonts = sorted(manager.ttflist, key=lambda font: (font.name, font.fname))
    return {font.name: font.fname for font in fonts if not font.name.startswith(_PLACEHOLDER)}


def _covered(family: str, characters: frozenset[str]) -> frozenset[str]:
    return _held(font_manager.findfont(FontProperties(family=[family])), characters)


def _held(path: str, characters: frozenset[str]) -> frozenset[str]:
    if not characters:
        return characters
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):  # It has been removed since matplotlib listed it.
        return frozenset()
    return frozenset(character for character in characters if font.get_char_index(ord(character)))
