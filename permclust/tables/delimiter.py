"""Asks CleverCSV for the delimiter, showing it a sample of bare rows."""

import re

import clevercsv

#: Stands for the delimiter of a file with one column: ASCII's own separator, which nobody types.
NO_DELIMITER = "\x1f"
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def named(delimiter: str) -> str:
    """The character that a user's ``--delimiter`` stands for."""
    delimiter = _NAMED.get(delimiter, delimiter)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"--delimiter must be one character, 'tab' or 'space', not {delimiter!r}")
    return delimiter


def sniff(head: str, decimal: str | None, notes: list[str]) -> str:
    """The delimiter of the text that starts with ``head``."""
    # Titles, comments, quoted text and padding say nothing about the delimiter.
    lines = re.split(r"[\r\n]+", re.sub(r'"[^"]*"', "1q", head).strip())
    plain = [line for line in lines if not line.startswith(("#", "```"))]
    lines = plain if re.search(r"\d", "".join(plain)) else lines
    rows = [line for line in lines if re.search(r"\d", line)]
    rows = rows[max(0, len(rows) // 2 - 4) :][:8]
    bare = [_bare(row) for row in rows]
    if decimal == ".":
        in_numbers = all(re.fullmatch(r"-?\d{1,3}(,\d{3})*\s*", row) for row in rows)
    elif decimal == ",":
        in_numbers = not any("1q" in row for row in rows)
    else:
        spaced = all(re.fullmatch(r"(a[a1]* )?1(,1)?( 1(,1)?)+", row) for row in bare)
        in_numbers = spaced or _one_column_with_commas(lines, notes)
    in_words = all(re.search("[\t;|]", row) for row in bare)
    candidates = "\t;|" + " " * (not in_words) + "," * (not in_numbers)
    dialect = clevercsv.Detector().detect("\n".join(bare), delimiters=candidates)
    if dialect is None:
        raise ValueError("the delimiter is unclear. Give it with --delimiter")
    return dialect.delimiter or NO_DELIMITER


def _bare(row: str) -> str:
    """``row`` with 1 for each run of digits, a for each word, and no padding."""
    row = re.sub(r"[+-]?\d+([eE][+-]?\d+)?", "1", row.strip(" "))
    row = re.sub(r"[^1.,;|\t ]+", "a", row).replace("a, a", "a")
    return re.sub(r" *([,;\t|]) *| +", lambda match: match[1] or " ", row)


def _one_column_with_commas(lines: list[str], notes: list[str]) -> bool:
    """Lines like 1,5 are two columns, unless the file gives reason to think that they are one."""
    one_name = not re.search(r"[,;\t]|^-?\d+$", lines[0])
    rows = [line.strip() for line in lines[one_name:]]
    pairs = [row for row in rows if "," in row]
    if not pairs or not all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows):
        return False
    padded = any(re.search(r",0\d", row) for row in pairs)
    if one_name and (padded or " " not in lines[0]):  # With a space it may be a title over two columns.
        notes.append(f"Read {pairs[0]!r} as one number; --delimiter , makes it two.")
        return True
    if one_name or padded or len(pairs) < len(rows):
        raise ValueError(
            f"{pairs[0]!r} could be two numbers or one. Say which with --delimiter , (two), "
            "--decimal , (a fraction) or --decimal . (thousands)"
        )
    return False
