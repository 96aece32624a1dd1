"""The reports as Chromium lays them out. Screenshots stay in pytest's temporary folder."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import featsmith as fs

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NAMES = ["<script>alert(1)</script>", '"><img src=x>', "größe & 长度", "long_" * 40, "</style>"]
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars"]
FLAGS += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WIDTHS = (360, 1000)
MEASURE = """<script>onload = () => document.title = JSON.stringify(
    [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
        width: page.documentElement.scrollWidth,
        active: page.querySelectorAll("script, img, link, a, [src]").length,
        smallest: Math.min(...[...page.querySelectorAll("svg[role]")].map(it => it.clientWidth)),
        text: page.body.innerText,
    })))</script>"""


@pytest.fixture(scope="module")
def reports():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 2, (120, 5)).cumsum(axis=1), columns=NAMES)
    y = (X[NAMES[0]] / X[NAMES[3]]).rename("<img src=y>")
    classes = pd.qcut(y, 5, labels=NAMES)
    wide = pd.DataFrame(rng.normal(size=(50, 2500)).repeat(2, axis=1)).add_prefix("c")
    wide = wide.rename(columns={"c0": NAMES[0]})
    cases = [
        (fs.FeatureSearch(effort=0, random_state=0), X, y),
        (fs.FeatureSearch(effort=0, random_state=0), X, classes),
        (fs.FeatureSearch("tree", max_features=2, effort=0, random_state=0), X, classes),
        (fs.ArithmeticFeatures(), X, y),
        (fs.CorrelationFilter(0.8), X, y),
        (fs.GeneticSelector(2, random_state=0), X, y),
        (fs.QPSelector(2, max_candidates=200, random_state=0), wide, wide[NAMES[0]]),
        (fs.CorrelationFilter(), wide, None),
        (fs.ProcrustesAugmenter(n_components=2, random_state=0), wide, wide["c9"]),
    ]
    return [step.fit(X, y).report(X, y) for step, X, y in cases]


def test_pages_are_small_and_names_are_text(reports):
    for report in reports:
        assert len(report.html.encode()) < 250_000
        assert not re.search("<script|<img|https?:|url\\(", report.html)
        assert report.html.count("</style>") == 1


def chromium(folder, page, *arguments):
    (folder / "page.html").write_text(page, "utf-8")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *FLAGS, *as_root, f"--user-data-dir={folder / 'profile'}", *arguments]
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, "check": True}
    return subprocess.run([*command, (folder / "page.html").as_uri()], **options).stdout


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_pages_fit_a_phone_a_desk_and_paper(reports, tmp_path):
    cases = [(width, report) for width in WIDTHS for report in reports]
    frames = "".join(
        f'<iframe width={width} height=1500 srcdoc="{html.escape(report.html)}"></iframe>'
        for width, report in cases
    )
    screenshot = f"--screenshot={tmp_path / 'phones.png'}", "--window-size=3300,1520"
    dom = chromium(tmp_path, f"<meta charset=utf-8>{MEASURE}{frames}", "--dump-dom", *screenshot)
    measured = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom, re.S)[1]))
    for (width, report), page in zip(cases, measured, strict=True):
        assert page["width"] <= width, report
        assert page["active"] == 0
        assert page["smallest"] > 120, report
        assert report.finding in page["text"]
        assert NAMES[0] in page["text"] or report.finding.startswith("Generated")

    chromium(tmp_path, reports[0].html, f"--print-to-pdf={tmp_path / 'paper.pdf'}")
    assert 1 <= len(re.findall(rb"/Type /Page\b", (tmp_path / "paper.pdf").read_bytes())) <= 5
