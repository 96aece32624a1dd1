"""The introductory notebook runs, and what it claims holds."""

import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


def test_the_introduction(monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(EXAMPLES)
    names = {}
    for cell in json.loads(Path("introduction.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["after"].get_n_leaves() <= names["before"].get_n_leaves()
    assert names["result"].set_index("step")["gain"]["search"] > 0.15
