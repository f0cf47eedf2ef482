import random
import sqlite3
import subprocess
import sys

from causal_cola.backends.cache import Cache
from causal_cola.backends.hub import find_model


class Lengths:
    def __init__(self):
        self.asked = []

    def __call__(self, items):
        self.asked += items
        return [len(item) for item in items]


def test_each_item_is_computed_once_across_caches_on_one_folder(tmp_path):
    compute = Lengths()
    assert Cache(tmp_path).each("model", ["a", "", "a"], compute) == [1, 0, 1]
    assert Cache(tmp_path).each("model", ["ccc", "", "a"], compute) == [3, 0, 1]
    Cache(tmp_path).each("another revision", ["a"], compute)
    assert compute.asked == ["a", "", "ccc", "a"]


def test_a_damaged_entry_is_computed_again(tmp_path):
    compute = Lengths()
    Cache(tmp_path).each("model", ["abc"], compute)
    with sqlite3.connect(tmp_path / "v1" / "cache.db") as database:
        database.execute("UPDATE Cache SET value = substr(value, 1, 6)")
    assert Cache(tmp_path).each("model", ["abc"], compute) == [3]
    assert compute.asked == ["abc", "abc"]


def test_an_unusable_cache_is_a_warning(tmp_path, caplog):
    (tmp_path / "v1").mkdir()
    (tmp_path / "v1" / "cache.db").write_text("not a database" * 100)
    assert Cache(tmp_path).each("model", ["abc"], Lengths()) == [3]
    assert "without the cache" in caplog.text


def test_a_model_folders_revision_follows_its_files(tmp_path):
    (tmp_path / "model.safetensors").write_text("one")
    first = find_model(str(tmp_path)).revision
    assert find_model(str(tmp_path)).revision == first
    (tmp_path / "model.safetensors").write_text("two")
    assert find_model(str(tmp_path)).revision != first


def test_info_and_clear_leave_other_files_alone(cola, tmp_path):
    assert "Entries: 0" in cola("cache", "info").out and not (tmp_path / "cache").exists()
    Cache(tmp_path / "cache").each("model", ["a", "b"], Lengths())
    (tmp_path / "cache" / "notes.txt").write_text("mine")
    assert "Entries: 2" in cola("cache", "info").out
    assert cola("cache", "clear").status == 0 and "Entries: 0" in cola("cache", "info").out
    assert (tmp_path / "cache" / "notes.txt").read_text() == "mine"


def test_the_cache_keeps_to_its_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("COLA_CACHE_MB", "1")
    cache, noise = Cache(tmp_path), random.Random(0)
    for key in range(400):
        cache.one(key, lambda: noise.randbytes(10_000).hex())
    assert cache.usage()[1] < 1.1e6 and cache.one(399, lambda: "evicted") != "evicted"


def test_two_processes_share_a_cache(tmp_path):
    program = f"""
from pathlib import Path
from causal_cola.backends.cache import Cache
cache = Cache(Path({str(tmp_path)!r}))
assert all(cache.one(key, lambda: 2 * key) == 2 * key for key in range(500))
"""
    running = [subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) for _ in range(2)]
    assert [(process.communicate()[1], process.returncode) for process in running] == [(b"", 0)] * 2
    assert Cache(tmp_path).usage()[0] == 500
