"""Writes any text so that it compiles in LaTeX, even under pdfTeX with no package, and stays text."""

import itertools
import re
import unicodedata

_ASCII = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # A row's end would take these as options.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",  # The roman font has only curly quotes.
}
_GREEK = dict(
    zip(
        "αβγδεϵζηθϑικλμµνξπρστυφϕχψωςΓΔΘΛΞΠΣΥΦΨΩ",
        """alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu mu nu xi
        pi rho sigma tau upsilon varphi phi chi psi omega varsigma
        Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
_MATHS = {
    **{letter: "\\" + name for letter, name in _GREEK.items()},
    **{digit: f"^{number}" for number, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{digit: f"_{number}" for number, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "−": "-",
    "±": r"\pm",
    "×": r"\times",
    "÷": r"\div",
    "·": r"\cdot",
    "°": r"^\circ",
    "≤": r"\leq",
    "≥": r"\geq",
    "≠": r"\neq",
    "≈": r"\approx",
    "∞": r"\infty",
    "√": r"\surd",
    "∑": r"\Sigma",
    "∆": r"\Delta",
    "∈": r"\in",
    "ℓ": r"\ell",
    "←": r"\leftarrow",
    "→": r"\rightarrow",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
}
_SPELLINGS = {
    **_ASCII,
    **{character: f"${formula}$" for character, formula in _MATHS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # TeX prints these Greek letters as Latin.
    # LaTeX reads these from UTF-8 by itself, in every font encoding.
    **{character: character for character in "ßæÆœŒøØłŁı–—‘’“”…†‡§¶©®™£€¡¿\N{NO-BREAK SPACE}"},
}
#: LaTeX's accents, by the combining character that Unicode takes an accented letter apart into.
_ACCENTS = {
    "\N{COMBINING GRAVE ACCENT}": "`",
    "\N{COMBINING ACUTE ACCENT}": "'",
    "\N{COMBINING CIRCUMFLEX ACCENT}": "^",
    "\N{COMBINING TILDE}": "~",
    "\N{COMBINING MACRON}": "=",
    "\N{COMBINING BREVE}": "u",
    "\N{COMBINING DOT ABOVE}": ".",
    "\N{COMBINING DIAERESIS}": '"',
    "\N{COMBINING RING ABOVE}": "r",
    "\N{COMBINING DOUBLE ACUTE ACCENT}": "H",
    "\N{COMBINING CARON}": "v",
    "\N{COMBINING DOT BELOW}": "d",
    "\N{COMBINING CEDILLA}": "c",
}


def escape(text: str) -> str:
    """``text`` as LaTeX.

    pdfTeX has no glyphs for scripts such as Chinese, so there they appear as code points, like [U+4E2D].
    XeTeX and LuaTeX get the characters themselves.
    """
    text = unicodedata.normalize("NFC", text)
    parts = []
    for lacking, characters in itertools.groupby(text, lambda character: _spelling(character) is None):
        if lacking:
            parts.append(_by_engine("".join(characters)))
        else:
            parts += filter(None, map(_spelling, characters))
    return re.sub("-(?=-)", "-{}", "".join(parts))  # Two hyphens would become a dash.


def _spelling(character: str) -> str | None:
    """How plain pdfLaTeX writes ``character``, or None if it cannot."""
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character.isascii():
        return character if character.isprintable() else None
    apart = unicodedata.normalize("NFD", character)
    letter, accents = apart[0], apart[1:]
    if not (letter.isascii() and letter.isalpha() and set(accents) <= _ACCENTS.keys()):
        return None
    for accent in accents:
        letter = f"\\{_ACCENTS[accent]}{{{letter}}}"
    return letter


def _by_engine(characters: str) -> str:
    code_points = "".join(f"[U+{ord(character):04X}]" for character in characters)
    if not characters.isprintable():
        return f"{{{code_points}}}"
    # Only the engines that read Unicode have the command \Umathchar.
    return rf"{{\ifdefined\Umathchar{{}}{characters}\else{code_points}\fi}}"
