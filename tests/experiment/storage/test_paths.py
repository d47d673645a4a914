from pathlib import Path

import pandas
import pytest

from permclust.experiment.storage.paths import made_relative


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f'File "{pandas.__file__}", line 1', 'File "pandas/__init__.py", line 1'),
        ('File "/elsewhere/ann/study.py", line 1', 'File "study.py", line 1'),
        ('File "C:\\Users\\ann\\study.py", line 1', 'File "study.py", line 1'),
        ('File "<string>", line 1', 'File "<string>", line 1'),
        (f"no file '{Path.home() / 'unheard of.csv'}'", f"no file '{Path('~', 'unheard of.csv')}'"),
    ],
    ids=["library", "another machine", "windows", "no file", "home"],
)
def test_paths_lose_the_authors_folders(text, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert made_relative(text) == made_relative(expected) == expected
