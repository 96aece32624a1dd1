"""Narrower vectors give the results of the widest ones."""

import json
import os
import subprocess
import sys

import pytest

import every_step


@pytest.fixture(scope="module")
def widest():
    return every_step.results()


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_every_step_gives_the_same_results(widest, level):
    environment = os.environ | {"FEATSMITH_SIMD": level}
    found = json.loads(
        subprocess.check_output([sys.executable, every_step.__file__], env=environment)
    )
    for name, expected in widest.items():
        # Only the kernels of augmentation use fused multiply-add, which rounds once less.
        assert found[name] == (
            pytest.approx(expected, abs=1e-9) if "augment" in name else expected
        ), name
