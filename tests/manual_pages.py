"""Runs a page of the manual, for its tests and for `python -m benchmarks.manual`.

The ``python`` and ``sh`` blocks of a page run in order, as one program. What a block prints may be shown
directly below it, in one of three ways:

- an ``output`` block, for text that is the same on every machine;
- a ``sample`` block, for text whose numbers depend on the course of a random search;
- a Markdown table between ``<!-- sample -->`` and ``<!-- end -->``.
"""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent

_BLOCK = re.compile(
    r"""
    ^```(?P<language>python|sh)\n (?P<code>.*?) ^```\n
    (?: \n (?:```|<!--\ ) (?P<kind>output|sample) (?:\ -->\n)? \n (?P<shown>.*?) ^(?:```|\n<!--\ end\ -->) )?
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_END_OF_BLOCK = "-- end of block --"


class Shown(NamedTuple):
    """Output that a page shows: its kind, its text, its place in the page, and what the code printed."""

    kind: str
    text: str
    span: tuple[int, int]
    printed: str


def pages() -> list[Path]:
    """The pages that have code to run."""
    every_page = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [page for page in every_page if _BLOCK.search(page.read_text(encoding="utf-8"))]


def run_page(page: Path, folder: Path) -> list[Shown]:
    """Run a page in an empty folder, as if that were the top of the repository."""
    blocks = list(_BLOCK.finditer(page.read_text(encoding="utf-8")))
    shutil.copytree(ROOT / "examples", folder / "examples")
    program = "".join(f"{_as_python(block)}\nprint({_END_OF_BLOCK!r})\n" for block in blocks)
    (folder / "page.py").write_text(program, encoding="utf-8")
    command = [sys.executable, "-u", "-X", "utf8", "page.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900)
    *outputs, _ = done.stdout.split(f"{_END_OF_BLOCK}\n")
    if done.returncode or len(outputs) != len(blocks):
        raise RuntimeError(f"{page.name} stopped in block {len(outputs) + 1}:\n{done.stderr}")
    return [
        Shown(block["kind"], block["shown"], block.span("shown"), _trimmed(output))
        for block, output in zip(blocks, outputs, strict=True)
        if block["kind"]
    ]


def _as_python(block: re.Match[str]) -> str:
    if block["language"] == "python":
        return block["code"]
    script = f'permclust() {{ {shlex.quote(sys.executable)} -m permclust "$@"; }}\n{block["code"]}'
    return f"import subprocess\nsubprocess.run(['sh', '-ec', {script!r}], check=True)"


def _trimmed(output: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in output.rstrip().splitlines())
