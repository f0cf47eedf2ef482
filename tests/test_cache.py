import sqlite3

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
