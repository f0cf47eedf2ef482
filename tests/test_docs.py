import re
from pathlib import Path

import pytest

from causal_cola import Settings

ROOT = Path(__file__).parent.parent
SAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(), re.DOTALL)


@pytest.mark.models
def test_the_python_samples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for sample in SAMPLES:
        exec(sample, {})
    assert "Likeliest cause: event 1." in capsys.readouterr().out


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "settings.md").read_text()
    names = [
        f"{section}.{name}" if name else section
        for section, value in Settings()
        for name in getattr(type(value), "model_fields", [""])
    ]
    assert [name for name in names if f"`{name}`" not in page] == []
