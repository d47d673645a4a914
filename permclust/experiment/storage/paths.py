"""Takes the author's folders out of an error's text."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath

#: The folder that holds permclust. An editable install may leave it out of ``sys.path``.
_OUR_ROOT = Path(__file__).parents[3]
_FRAME = re.compile(r'(?<=File ")(?:/|[A-Za-z]:\\)[^"\n]*(?=", line )')


def made_relative(text: str) -> str:
    """``text`` with each file of a traceback named as it is imported, and other paths from here or home."""
    text = _FRAME.sub(lambda found: _as_imported(found[0]), text)
    for folder, short in ((".", ""), ("~", f"~{os.sep}")):
        with suppress(OSError):  # The working folder may have been deleted.
            prefix = os.path.abspath(os.path.expanduser(folder)) + os.sep
            text = short.join(re.split(rf"(?<![\w./~-]){re.escape(prefix)}", text))
    return text


def _as_imported(file: str) -> str:
    """The shortest path to ``file`` from a folder that Python imports from, or else its name alone."""
    path = Path(file)
    roots = [_OUR_ROOT, *map(Path, sys.path)]
    with suppress(OSError):
        roots.append(Path.cwd())
    relative = [path.relative_to(root) for root in roots if path.is_relative_to(root)]
    if not relative:
        return PureWindowsPath(file).name  # It splits at either kind of slash.
    return min(relative, key=lambda each: len(each.parts)).as_posix()
