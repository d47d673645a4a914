"""Reads the benchmark suite of Gagolewski et al. (SoftwareX 20, 101270, 2022)."""

import gzip
import hashlib
import re
import zlib
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from permclust._support.points import as_labels, as_points
from permclust.datasets.dataset import Dataset

SUITE_URL = "https://github.com/gagolews/clustering-data-v1/raw/v1.1.0"
MOST_LABELINGS = 100


def load(
    name: str,
    folder: str | PathLike[str] | None = None,
    *,
    url: str = SUITE_URL,
    cache: str | PathLike[str] | None = None,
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

    Raises
    ------
    FileNotFoundError
        If there is no such set.
    ConnectionError
        If the download fails.
    """
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*/\w[\w-]*", name, re.ASCII):
        raise ValueError(f"a data set is named BATTERY/NAME, such as 'sipu/flame', not {name!r}")
    data, labelings = f"{name}.data.gz", [f"{name}.labels{i}.gz" for i in range(MOST_LABELINGS)]
    root = _download(data, labelings, url, cache) if folder is None else Path(folder).expanduser()
    if (root / "suite" / data).exists():
        root /= "suite"
    X = _read(root / data, str(root / data))
    paths = [root / labelings[0], *takewhile(Path.exists, (root / file for file in labelings[1:]))]
    return Dataset(name, X, tuple(_read_labels(path, len(X)) for path in paths))


def _read(path: Path | str, source: str) -> NDArray[np.float64]:
    try:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            return as_points(np.loadtxt(file, ndmin=2))
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{source} is not a gzipped table of numbers: {error}") from error


def _read_labels(path: Path, n_rows: int) -> NDArray[np.int64]:
    labels = _read(path, str(path))
    if labels.shape != (n_rows, 1) or (labels < 0).any() or (labels % 1).any():
        raise ValueError(f"{path} must hold one whole number, 0 for noise, for each of the {n_rows} points")
    return as_labels(labels[:, 0] - 1, n_rows)[0]


def _download(data: str, labelings: list[str], url: str, cache: str | PathLike[str] | None) -> Path:
    import pooch

    url = url.rstrip("/") + "/"
    root = Path(pooch.os_cache("permclust") if cache is None else cache).expanduser()
    root /= hashlib.sha256(url.encode()).hexdigest()[:12]
    if (root / data).exists():  # The points come last, so they mark a whole set, which needs no network.
        return root

    def download_and_check(source: str, target: str, store: Any) -> None:
        pooch.HTTPDownloader()(source, target, store)
        _read(target, source)  # An error page or a cut-off file must not enter the cache.

    store = pooch.Pooch(root, url, registry=dict.fromkeys([data, *labelings]))

    def fetch(file: str) -> bool:
        try:
            store.fetch(file, downloader=download_and_check)
        except OSError as error:
            if not hasattr(error, "response"):  # The disk failed, not the request.
                raise
            if getattr(error.response, "status_code", None) == 404:
                return False
            raise ConnectionError(
                f"cannot download {url}{file}; pass folder= to read a copy: {error}"
            ) from error
        return True

    if not list(takewhile(fetch, labelings)) or not fetch(data):
        raise FileNotFoundError(f"there is no data set {data.removesuffix('.data.gz')!r} at {url}")
    return root
