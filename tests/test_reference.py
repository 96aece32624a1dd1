"""docs/reference.md is what the package and the command say of themselves.

To bring the page up to date, run this file: `python tests/test_reference.py`.
"""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import featsmith

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
OPENING = """# Reference

Every public name and flag, in a line each. `help(name)` and the pages on each step say more.
`python tests/test_reference.py` writes this page from the code.
"""
FLAG = re.compile(r"^ +(?:(-\w), )?(--[\w-]+(?: <\w+>)*)\s+(.*?)(?=\n +-|\n\n|\n?\Z)", re.M | re.S)


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        f"| {' | '.join(it.replace('|', '&#124;') for it in line)} |\n" for line in lines
    )


def signature(name, item):
    if isinstance(item, property):
        return name
    shape = inspect.signature(item)
    kept = [
        it.replace(annotation=it.empty) for it in shape.parameters.values() if it.name != "self"
    ]
    return name + str(shape.replace(parameters=kept, return_annotation=shape.empty))


def summary(item):
    return " ".join(inspect.getdoc(item).split("\n\n")[0].split())


def members(kind):
    """The methods and properties that featsmith, and not scikit-learn, gives a class."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("featsmith")]
    names = dict.fromkeys(name for base in own for name in vars(base) if name[0] != "_")
    found = {name: getattr(kind, name) for name in names if not name.endswith("_request")}
    return {name: it for name, it in found.items() if callable(it) or isinstance(it, property)}


def python_sections():
    items = {name: getattr(featsmith, name) for name in featsmith.__all__ if name[0] != "_"}
    for name, item in items.items():
        is_made_by_users = not inspect.isclass(item) or hasattr(item, "get_params")
        text = f"### {name}\n\n{summary(item)}\n"
        if is_made_by_users:
            text += f"\n`{signature(name, item)}`\n"
        if inspect.isclass(item):
            rows = [[f"`{signature(*it)}`", summary(it[1])] for it in members(item).items()]
            text += "\n" + table(["Member", "Meaning"], rows)
        yield text


def help_of(*command):
    line = [sys.executable, "-m", "featsmith", *command, "-h"]
    return subprocess.run(line, capture_output=True, encoding="utf-8", check=True).stdout


def flags_in(text):
    for short, long, meaning in FLAG.findall(text):
        if long != "--help":
            names = [re.sub("[<>]", "", it) for it in (long, short) if it]
            yield ", ".join(f"`{it}`" for it in names), " ".join(meaning.split())


def command_sections():
    commands = [it for it in re.findall(r"^  ([a-z]+)  ", help_of(), re.M) if it != "help"]
    helps = {command: help_of(command) for command in commands}
    takers = {}
    for command, text in helps.items():
        for flag in flags_in(text):
            takers.setdefault(flag, []).append(command)
    shared = {}
    for flag, commands in takers.items():
        if len(commands) > 2:
            shared.setdefault(", ".join(commands), []).append(flag)
    for command, text in helps.items():
        usage = re.search("^Usage: (.*)", text, re.M)[1]
        own = [flag for flag in flags_in(text) if len(takers[flag]) <= 2]
        flags = table(["Flag", "Meaning"], own)
        yield f"### featsmith {command}\n\n{text.splitlines()[0]}.\n\n`{usage}`\n\n{flags}"
    for commands, flags in shared.items():
        yield f"### Shared by {commands}\n\n{table(['Flag', 'Meaning'], flags)}"


def render():
    parts = [OPENING, "## Python\n", *python_sections(), "## Command\n", *command_sections()]
    return "\n".join(parts)


def test_the_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == render(), "run: python tests/test_reference.py"


def test_every_link_leads_somewhere():
    for page in [*PAGE.parent.glob("*.md"), PAGE.parents[1] / "README.md"]:
        for path in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8")):
            assert (page.parent / path).exists(), f"{page.name} links to {path}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
