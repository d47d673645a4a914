import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from permclust.cli import app

POINTS = "id,x,y\n=1+1,0,0.5\nb,1,0\nc,0.5,1\nd,10,10.5\ne,11,10\nf,10.5,11\n"


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a command line in an empty folder that holds points.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path / "unused")  # Restores the path that a study extends.
    Path("points.csv").write_text(POINTS)
    return lambda line, **more: CliRunner().invoke(app, shlex.split(line), catch_exceptions=False, **more)
