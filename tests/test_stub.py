"""The type stub of the native module says what the module holds."""

import subprocess
import sys
from pathlib import Path

import pytest


def test_the_stub_matches_the_module(tmp_path):
    pytest.importorskip("mypy")
    # PyO3 adds `__all__` by itself.
    (allowed := tmp_path / "allowed.txt").write_text("featsmith._core.__all__\n")
    check = [sys.executable, "-m", "mypy.stubtest", "featsmith._core", "--concise"]
    done = subprocess.run(
        [*check, "--allowlist", allowed, "--mypy-config-file", "pyproject.toml"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
