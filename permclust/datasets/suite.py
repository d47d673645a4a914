"""Reads the benchmark suite of Gagolewski et al. (SoftwareX 20, 101270, 2022)."""

import gzip
import hashlib
import json
import re
import tempfile
import zlib
from contextlib import suppress
from importlib import resources
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from permclust._support.labels import as_labels
from permclust.columns import as_points
from permclust.datasets.dataset import Dataset

SUITE_URL = "https://github.com/gagolews/clustering-data-v1/raw/v1.1.0"
MOST_LABELINGS = 100


def load(
    name: str,
    folder: str | PathLike[str] | None = None,
    *,
    url: str = SUITE_URL,
    cache: str | PathLike[str] | None = None,
    sha256: str | None = None,
) -> Dataset:
    """Read a data set of the clustering benchmark suite, with all its reference labelings.

    The suite is provided for research use, and credits the people who made and labelled each set.

    Parameters
    ----------
    name
        ``"BATTERY/NAME"``, such as ``"sipu/flame"``.
    folder
        Holds ``BATTERY/NAME.data.gz``, ``BATTERY/NAME.labels0.gz`` and so on, directly or under ``suite/``.
        Without it, the set is downloaded on first use and then read from the cache.
    url
        Where that layout is served.
    cache
        Where downloads are kept; by default, ``permclust`` in the user's cache folder.
    sha256
        The `Dataset.sha256` that the set must have. For a download it is by default the hash that permclust
        holds, if it holds one for this set. Every file must also pass its own gzip checksum.

    Raises
    ------
    FileNotFoundError
        If there is no such set.
    ConnectionError
        If the download fails.
    ValueError
        If a file is damaged, or the set has another hash. Such a download is not kept.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*/\w[\w-]*", name, re.ASCII):
        raise ValueError(f"a data set is named BATTERY/NAME, such as 'sipu/flame', not {name!r}")
    if sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", str(sha256)):
        raise ValueError(f"sha256 must be 64 hexadecimal digits, as in Dataset.sha256, not {sha256!r}")
    if folder is not None:
        root = Path(folder).expanduser()
        if (root / "suite" / _points_file(name)).exists():
            root /= "suite"
        return _read(name, root, sha256, source=str(root))

    url = url.rstrip("/")
    root = _cache_folder(url, cache)
    sha256 = sha256 or known_hashes().get(name)
    with suppress(FileNotFoundError, ValueError):  # A copy that is missing or damaged is downloaded again.
        return _read(name, root, sha256, source=str(root))
    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root) as draft:
        files = _download(name, url, Path(draft))
        dataset = _read(name, Path(draft), sha256, source=url)
        _keep(name, files, Path(draft), root)
    return dataset


def known_hashes() -> dict[str, str]:
    """`Dataset.sha256` for the sets of version 1.1.0 that permclust is measured on."""
    return json.loads(resources.files(__package__).joinpath("hashes.json").read_bytes())


def _points_file(name: str) -> str:
    return f"{name}.data.gz"


def _labels_files(name: str) -> list[str]:
    return [f"{name}.labels{number}.gz" for number in range(MOST_LABELINGS)]


def _read(name: str, root: Path, sha256: str | None, source: str) -> Dataset:
    """The set in the folder ``root``. Messages say that it comes from ``source``."""
    X = _read_numbers(root, _points_file(name), source)
    labelings: list[NDArray[np.int64]] = []
    for file in _labels_files(name):
        if labelings and not (root / file).exists():
            break
        labelings.append(_read_labels(root, file, source, len(X)))
    dataset = Dataset(name, X, tuple(labelings))
    if sha256 is not None and dataset.sha256 != sha256.lower():
        raise ValueError(
            f"{name} from {source} is damaged or has been changed: "
            f"its SHA-256 hash is {dataset.sha256}, and should be {sha256}"
        )
    return dataset


def _read_numbers(root: Path, file: str, source: str) -> NDArray[np.float64]:
    try:
        with gzip.open(root / file, "rt", encoding="utf-8") as text:
            return as_points(np.loadtxt(text, ndmin=2))
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{source}/{file} is not a gzipped table of numbers: {error}") from error


def _read_labels(root: Path, file: str, source: str, n_rows: int) -> NDArray[np.int64]:
    labels = _read_numbers(root, file, source)
    if labels.shape != (n_rows, 1) or (labels < 0).any() or (labels % 1).any():
        raise ValueError(
            f"{source}/{file} must hold one whole number, 0 for noise, for each of the {n_rows} points"
        )
    return as_labels(labels[:, 0] - 1, n_rows)[0]


def _cache_folder(url: str, cache: str | PathLike[str] | None) -> Path:
    """A folder for each server, since two may hold different sets under one name."""
    import pooch

    root = Path(pooch.os_cache("permclust") if cache is None else cache).expanduser()
    return root / hashlib.sha256(f"{url}/".encode()).hexdigest()[:12]


def _download(name: str, url: str, draft: Path) -> list[str]:
    """Fetch a set's files into ``draft``, and return their names, with that of the points last."""
    (draft / name).parent.mkdir()
    files = []
    for file in _labels_files(name):
        if not _fetch(f"{url}/{file}", draft / file):
            break
        files.append(file)
    if not files or not _fetch(f"{url}/{_points_file(name)}", draft / _points_file(name)):
        raise FileNotFoundError(f"there is no data set {name!r} at {url}")
    return [*files, _points_file(name)]


def _fetch(url: str, path: Path) -> bool:
    """Download one file. False if the server does not have it."""
    import pooch

    try:
        pooch.HTTPDownloader()(url, str(path), None)
    except OSError as error:
        if not hasattr(error, "response"):  # The disk failed, not the request.
            raise
        path.unlink(missing_ok=True)
        if getattr(error.response, "status_code", None) == 404:
            return False
        raise ConnectionError(f"cannot download {url}; pass folder= to read a copy: {error}") from error
    return True


def _keep(name: str, files: list[str], draft: Path, root: Path) -> None:
    """Move a checked set into the cache. Its points arrive last, so half a set never passes for a whole."""
    (root / name).parent.mkdir(exist_ok=True)
    for file in _labels_files(name):
        if file not in files:  # It is left from a copy that has been replaced.
            (root / file).unlink(missing_ok=True)
    for file in files:
        (draft / file).replace(root / file)
