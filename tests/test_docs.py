"""The examples in the README, the docs and the docstrings all run."""

import doctest
import importlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import featsmith

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_commands(block):
    # A function rather than a path, so that a line may use the shell's pipes and redirections.
    prelude = f'set -o pipefail; featsmith() {{ {shlex.quote(sys.executable)} -m featsmith "$@"; }}'
    for line in block.replace("\\\n", " ").splitlines():
        if line.startswith("featsmith "):
            done = subprocess.run(["bash", "-c", f"{prelude}\n{line}"], capture_output=True)
            assert done.returncode == 0, f"{line}\n{done.stderr.decode()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch):
    # A page may call the sample table `concrete.csv`, or by its path in the repository.
    for folder in tmp_path, tmp_path / "examples" / "data":
        shutil.copytree(ROOT / "examples" / "data", folder, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if block[1] == "sh":
            run_commands(block[2])
        else:
            # The blank lines make a traceback point at the page's own line.
            source = "\n" * text.count("\n", 0, block.start(2)) + block[2]
            exec(compile(source, page, "exec"), namespace)


@pytest.mark.parametrize(
    "path",
    [
        it
        for it in sorted(Path(featsmith.__file__).parent.glob("*.py"))
        if b">>>" in it.read_bytes()
    ],
    ids=lambda path: path.stem,
)
def test_docstrings(path):
    module = importlib.import_module(f"featsmith.{path.stem}")
    assert doctest.testmod(module, optionflags=doctest.NORMALIZE_WHITESPACE).failed == 0
