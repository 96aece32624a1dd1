"""What all commands share: columns' roles, outputs, pipes, and failures that leave no trace."""

import gzip
import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from featsmith import Recipe

COMMAND = [sys.executable, "-m", "featsmith"]
RATIO = ["pairs", "data.csv", "--target", "y", "--operators", "div"]
DATA = """\
id,day,note,a,b,y
007,2024-01-15," x, ""y"" ",1.50,4,10
008,2024-01-16,NA,3,0,
009,2024-01-17,=1+1,,2,30.5
010,2024-01-18,NA,6,8,41
011,2024-01-19,NA,7,2,52
"""
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and devices")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text(DATA)
    save_recipe(["a", "b"], ["a / b"])


def save_recipe(inputs, formulas, named=True):
    outputs = [{"column": name} for name in inputs]
    outputs += [it if isinstance(it, dict) else {"formula": it} for it in formulas]
    recipe = {"format": "featsmith-recipe", "version": 1, "inputs": inputs, "match_by_name": named}
    Path("r.json").write_text(json.dumps(recipe | {"outputs": outputs, "steps": []}))


def write_long(rows=150_000, end=""):
    Path("long.csv").write_text("a,b\n" + "123456789,987654321\n" * rows + end)


def test_other_columns_travel_unchanged_and_the_command_says_why(command):
    done = command("pairs", "data.csv", "--target", "Y", "--operators", "div", "-o", "-")
    added = ["a / b", "0.375", "0", "", "0.75", "3.5"]
    expected = [f"{line},{cell}" for line, cell in zip(DATA.splitlines(), added, strict=True)]
    assert done.stdout.splitlines() == expected
    assert "Read data.csv: 5 rows, 6 columns (separated by commas)" in done.stderr
    assert "Not used: id (identifier); day (dates)" in done.stderr
    assert "Read as categories: note (text)" in done.stderr
    assert "1 row without a value of 'y'" in done.stderr


def test_apply_repeats_the_learning_command_and_counts(command):
    command(*RATIO, "--recipe", "new.json", "-o", "out.csv")
    done = command("apply", "new.json", "-", input=DATA)
    assert done.stdout == Path("out.csv").read_text()
    assert "1 filled, 0 bounded, 1 missing" in done.stderr


@pytest.mark.parametrize(
    ("row", "cell"),
    [
        ("b,a,note\n4,1,x", "0.25"),
        ("A;B;NOTE\n1,5;2;7", "0.75"),
        ("a,b,note\n007,2,", "3.5"),
        ("a,b,note\nNA,2,x", ""),
        ("a,b,note,y\n1,1,x,unknown", "1"),
    ],
)
def test_a_recipe_applies_to_one_row_of_another_file(command, row, cell):
    command(*RATIO, "--recipe", "new.json")
    assert command("apply", "new.json", "-", input=row).stdout.endswith(f",{cell}\n")


def test_a_recipe_without_names_matches_by_position(command):
    save_recipe(["x0", "x1"], ["x0 / x1"], named=False)
    assert command("apply", "r.json", "-", input="p,q\n1,2\n").stdout == "p,q,p / q\n1,2,0.5\n"
    assert "exactly 2 columns" in command("apply", "r.json", "data.csv", status=1).stderr


def test_a_local_file_is_written_as_a_clean_one(command):
    done = command("apply", "r.json", "-", input=";a;b;t\n0;1.000,5;NA;1,5 kg\n")
    assert done.stdout == ',a,b,t,a / b\n0,1000.5,,"1,5 kg",\n'


@pytest.mark.parametrize("name", ["out.csv", "out.TSV", "out.csv.gz", "out.parquet"])
def test_numbers_read_back_exactly(command, name):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60_000, 2)) * 10.0 ** rng.integers(-100, 100, (60_000, 2))
    table = pd.DataFrame(values, columns=["a", "b"])
    table.to_parquet("in.parquet", row_group_size=7000)
    command("apply", "r.json", "in.parquet", "-o", name)
    if name.endswith("parquet"):
        got = pd.read_parquet(name)
    else:
        got = pd.read_csv(name, sep="\t" if "TSV" in name else ",", engine="pyarrow")
    assert got.equals(table.assign(**{"a / b": table.a / table.b}))


def test_parquet_keeps_its_types(command):
    table = pa.table(
        {
            "a": pa.array([1, 3e38], pa.float32()),
            "b": pa.array([4, 0.5], pa.float32()),
            "big": [2**62 + 1, None],
            "list": [[1, 2], None],
            "pair": [{"p": 1, "q": "x"}, None],
            "when": pa.array([0, 1], pa.timestamp("ms", "Europe/Paris")),
        }
    )
    pq.write_table(table, "in.parquet")
    command("apply", "r.json", "in.parquet", "-o", "out.parquet")
    expected = table.append_column("a / b", pa.array([0.25, 0], pa.float32()))
    assert pq.read_table("out.parquet").equals(expected)


def test_text_gets_parquet_types_that_suit_every_row(command):
    write_long(end="2.5,5\n")
    zipped = gzip.compress(Path("long.csv").read_bytes(), 1)
    command("apply", "r.json", "-", "-o", "out.parquet", input=zipped, encoding=None)
    table = pq.read_table("out.parquet")
    assert table.schema.types == [pa.float64(), pa.int64(), pa.float64()]
    assert table.slice(150_000).to_pylist() == [{"a": 2.5, "b": 5, "a / b": 0.5}]


def test_a_generated_header_starts_no_spreadsheet_formula(command):
    save_recipe(["a", "b"], ["-a", {"name": "=cmd()", "formula": "a + b"}])
    done = command("apply", "r.json", "-", input="a,b,@own\n1,2,3\n")
    assert done.stdout == "a,b,@own,(-a),(=cmd())\n1,2,3,-1,3\n"


def test_after_chains_and_show_explains(command):
    command(*RATIO, "--recipe", "one.json")
    command(
        *RATIO, "--after", "one.json", "--exclude", "note", "--recipe", "two.json", "-o", "o.csv"
    )
    frame = pd.read_csv("o.csv")
    assert frame["a / (a / b)"][0] == 4
    assert "note" in frame
    assert Recipe.load("two.json").transform(frame[["a", "b"]])["b / (a / b)"][0] == 4 / 0.375
    shown = json.loads(command("show", "two.json", "--json").stdout)
    assert shown["needs"] == ["a", "b"]
    assert [step["kind"] for step in shown["steps"]] == ["pairs", "pairs"]
    assert "fill(x; v) is v where" in command("show", "two.json").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pairs data.csv", "--no-target"),
        ("pairs data.csv -t y --exclude nots", "did you mean 'note'"),
        ("pairs data.csv -t zzz", "its columns are 'id', 'day'"),
        ("pairs absent.csv -t y", "cannot read absent.csv"),
        ("pairs data.csv -t y -o ./data.csv", "same file as the input table"),
        ("pairs data.csv -t y -o x --recipe x", "same file as --recipe"),
        ("pairs data.csv -t y -o absent/out.csv", "cannot write absent/out.csv"),
        ("pairs data.csv -t y -o out.xlsx", "end the name in .csv"),
        ("pairs data.csv -t a --after r.json", "computes with 'a', which --target"),
        ("select data.csv -t y --weight a", "line 4, column 'a': a weight"),
        ("select data.csv -t y --time note", "line 2, column 'note'"),
        ("apply r.json data.csv -o r.json", "same file as the recipe"),
        ("apply data.csv r.json", "not a featsmith recipe"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(command, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in command(*arguments.split(), status=1).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_dates_order_the_folds_however_they_are_written(command):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["a", "b", "y"])
    days = rng.permutation(60)
    dates = pd.to_datetime({"year": 2024, "month": days // 12 + 1, "day": days % 12 + 1})

    def select(times, *flags, status=0):
        table.assign(t=times).to_csv("t.csv", index=False)
        arguments = ["select", "t.csv", "-t", "y", "--time", "t", "--json", *flags]
        return command(*arguments, status=status)

    def scores(*arguments):
        return [line for line in select(*arguments).stdout.splitlines() if "second" not in line]

    slashes = dates.dt.strftime("%d/%m/%Y")
    assert "--date-order dmy" in select(slashes, status=1).stderr
    assert scores(days) == scores(dates) == scores(slashes, "--date-order", "dmy")
    assert scores(days) != scores(slashes, "--date-order", "mdy")


def test_a_sample_is_announced_and_every_row_is_written(command):
    rng = np.random.default_rng(0)
    pd.DataFrame(rng.normal(size=(500, 3)), columns=["a", "b", "y"]).to_csv("data.csv")
    done = command(*RATIO, "--sample", 50, "-o", "-")
    assert "uniform sample of 50 rows" in done.stderr
    assert pd.read_csv(io.StringIO(done.stdout)).shape == (500, 5)


def assert_only_the_earlier_output_is_left():
    assert Path("out.csv").read_text() == "earlier"
    assert not list(Path().glob(".*"))


def test_a_late_fault_keeps_the_earlier_file(command):
    write_long(end="inf,1\n")
    Path("out.csv").write_text("earlier")
    done = command("apply", "r.json", "long.csv", "-o", "out.csv", status=1)
    assert "line 150002, column 'a': 'inf' is infinite" in done.stderr
    assert_only_the_earlier_output_is_left()


@posix_only
def test_a_full_disk_keeps_the_earlier_file(command):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    write_long()
    Path("out.csv").write_text("earlier")
    done = command("apply", "r.json", "long.csv", "-o", "out.csv", status=1, preexec_fn=limit)
    assert "cannot write out.csv" in done.stderr
    assert_only_the_earlier_output_is_left()


@posix_only
def test_ctrl_c_stops_a_job_that_waits_for_its_pipe():
    write_long()
    Path("out.csv").write_text("earlier")
    line = [*COMMAND, "apply", "r.json", "-", "-o", "out.csv"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(Path("long.csv").read_bytes())
        while process.poll() is None and not list(Path().glob(".*")):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert_only_the_earlier_output_is_left()


def test_a_closed_pipe_ends_quietly():
    write_long()
    line = [*COMMAND, "apply", "r.json", "long.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"a,b,a / b\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait(30)) == (b"", 0)
