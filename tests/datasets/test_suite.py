import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from permclust.datasets import load

FILES = {"data": "0 0.5\n1 1\n9 9\n", "labels0": "1\n1\n2\n", "labels1": "0\n1\n3\n"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "suite/toy").mkdir(parents=True)
    for part, text in FILES.items():
        (tmp_path / f"suite/toy/three.{part}.gz").write_bytes(gzip.compress(text.encode()))
    return tmp_path / "suite"


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path in self.server.broken:
            self.send_error(503)
        else:
            super().do_GET()


@pytest.fixture
def server(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.requests, server.broken = [], set()
        server.load = partial(load, url=f"http://127.0.0.1:{server.server_port}", cache=tmp_path / "cache")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def contents(data):
    return data.X.tolist(), [labels.tolist() for labels in data.labelings]


EXPECTED = [[0, 0.5], [1, 1], [9, 9]], [[0, 0, 1], [-1, 0, 1]]


def test_reads_a_folder_or_its_parent(folder):
    assert contents(load("toy/three", folder)) == contents(load("toy/three", str(folder.parent))) == EXPECTED


def test_downloads_once(server):
    assert contents(server.load("toy/three")) == EXPECTED
    server.requests.clear()
    assert contents(server.load("toy/three")) == EXPECTED
    assert server.requests == []


def test_a_failed_download_never_passes_for_a_whole_set(server):
    server.broken.add("/toy/three.labels1.gz")
    with pytest.raises(ConnectionError, match="503"):
        server.load("toy/three")
    server.broken.clear()
    assert contents(server.load("toy/three")) == EXPECTED


def test_a_damaged_download_is_not_cached(server, folder):
    path = folder / "toy/three.data.gz"
    whole = path.read_bytes()
    path.write_bytes(whole[:-10])
    with pytest.raises(ValueError, match="three.data.gz is not a gzipped table"):
        server.load("toy/three")
    path.write_bytes(whole)
    assert contents(server.load("toy/three")) == EXPECTED


def test_a_set_with_a_known_hash_is_refused_if_it_differs(server, folder, tmp_path):
    (folder / "sipu").mkdir()
    for part in FILES:
        (folder / f"toy/three.{part}.gz").rename(folder / f"sipu/flame.{part}.gz")
    with pytest.raises(ValueError, match="sipu/flame from http.* SHA-256 hash"):
        server.load("sipu/flame")
    assert not list(tmp_path.glob("cache/**/*.gz"))
    assert contents(load("sipu/flame", folder)) == EXPECTED


@pytest.mark.parametrize(("part", "text"), [("data", b"0 0.5\n1 1\n9 8\n"), ("labels1", b"0\n1\n1\n")])
def test_any_set_can_be_pinned_to_its_hash(server, folder, part, text):
    sha256 = load("toy/three", folder).sha256
    (folder / f"toy/three.{part}.gz").write_bytes(gzip.compress(text))
    for read in server.load, partial(load, folder=folder):
        with pytest.raises(ValueError, match=sha256):
            read("toy/three", sha256=sha256)


def test_one_changed_bit_is_refused_without_a_known_hash(server, folder):
    stored = gzip.compress(FILES["data"].encode(), compresslevel=0)
    (folder / "toy/three.data.gz").write_bytes(stored.replace(b"9 9", b"9 8"))
    with pytest.raises(ValueError, match="CRC check failed"):
        server.load("toy/three")


def test_a_damaged_cache_is_downloaded_again(server, tmp_path):
    sha256 = server.load("toy/three").sha256
    next(tmp_path.glob("cache/*/toy/three.labels1.gz")).unlink()
    assert contents(server.load("toy/three", sha256=sha256)) == EXPECTED
    next(tmp_path.glob("cache/*/toy/three.data.gz")).write_bytes(b"<html>")
    assert contents(server.load("toy/three")) == EXPECTED


def test_missing_set(server, folder):
    for read in server.load, partial(load, folder=folder):
        with pytest.raises(FileNotFoundError, match="four"):
            read("toy/four")


@pytest.mark.parametrize("name", ["three", "../three", "toy/../three", "/toy/three", "toy\\a/b", "a/b\n", 3])
def test_names_cannot_leave_the_folder(folder, name):
    with pytest.raises(ValueError, match="BATTERY/NAME"):
        load(name, folder)


@pytest.mark.parametrize("text", [b"1\n2\n", b"1\n2\n1.5\n", b"1\n2\n-1\n"])
def test_refuses_labels_that_do_not_fit(folder, text):
    (folder / "toy/three.labels1.gz").write_bytes(gzip.compress(text))
    with pytest.raises(ValueError, match="labels1.gz must hold"):
        load("toy/three", folder)
