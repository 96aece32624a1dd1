"""Reading the files that people have: the right values, or a message that settles it."""

import csv
import datetime
import gzip
import io
import random
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from featsmith import Recipe, read_table

REFERENCE = Path(__file__).parents[2] / "shared" / "reference"
CLEAN = "city,größe,price\nKöln,1.5,1234.5\nNew York,,22345.75\nKöln,-0.25,7\n"
VALUES = {
    "city": ["Köln", "New York", "Köln"],
    "größe": [1.5, None, -0.25],
    "price": [1234.5, 22345.75, 7],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
MANY = 200_000
"""More rows than the start from which columns are first judged."""


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, backend="pyarrow", **options).to_pydict()

    return read


ORDINARY = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("22345.75", '"22,345.75"'),
    "thousands points": GERMAN.replace("1234", "1.234").replace("22345", "22.345"),
    "thousands spaces": GERMAN.replace("1234", "1\u00a0234").replace("22345", "22 345"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows-1252": GERMAN.encode("cp1252"),
    "gzip": gzip.compress(GERMAN.encode("utf-16")),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales;;\nRows;3;\n;;\n" + GERMAN,
    "comment": "# made by a, b, c, d\n" + CLEAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "padding": CLEAN.replace(",", " ,  ").replace("\n", " \n"),
    "quotes": '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "typographic minus": CLEAN.replace("-", "−"),
    "dollars": CLEAN.replace("1234.5", '"$1,234.50"').replace("22345", "$ 22345"),
    "euros": GERMAN.replace("1234,5", "1.234,50 €").replace("345,75", "345,75\u00a0€"),
    "percentages": CLEAN.replace("1.5", "150%").replace("-0.25", "-25 %"),
    "accountants' brackets": CLEAN.replace("-0.25", "(0.25)"),
    "bracketed money": CLEAN.replace("-0.25", "($0.25)"),
    "trailing minus": GERMAN.replace("-0,25", "0,25-"),
    "padded quotes": CLEAN.replace("1234.5", ' "1,234.5" ').replace("22345.75", ' "22,345.75"'),
    "joined files": CLEAN.replace("New York", "\ufeffcity,größe,price\nNew York"),
    "index": "".join(f"{i - 1 if i else ''},{row}\n" for i, row in enumerate(CLEAN.splitlines())),
    **{
        word: CLEAN.replace(",,", f",{word},") for word in ["NA", "N/A", "?", "null", "NaN", "None"]
    },
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(read, kind):
    assert read(ORDINARY[kind]) == VALUES


def test_random_tables_in_random_dialects(read):
    words = ["Köln", "a, b", "it's", "x;y", "#1", '5" disk', "a|b", "£5 note", "two\nlines"]
    names = ["Hb (g/L)", "net pay", "weight, kg", "a/b", "temp °C", "dose µg", "price €", "x"]
    for seed in range(300):
        rng = random.Random(seed)
        makers = [
            lambda rng=rng: round(rng.uniform(-5, 90), 2),
            lambda rng=rng: rng.randint(0, 50),
            lambda rng=rng: rng.choice(words),
        ]
        rows, chosen = rng.choice([1, 2, 5, 40]), rng.sample(names, rng.choice([2, 3, 8]))
        kinds = [makers[0], *rng.choices(makers, k=len(chosen) - 1)]
        table = {n: [make() for _ in range(rows)] for n, make in zip(chosen, kinds, strict=True)}
        delimiter, text = rng.choice(",;\t|"), io.StringIO()
        mark = "." if delimiter == "," else rng.choice(".,")
        writer = csv.writer(text, delimiter=delimiter, quoting=rng.choice([0, 0, 1]))
        writer.writerows([["Results of the trial"], []] * rng.randint(0, 1) + [chosen])
        for row in zip(*table.values(), strict=True):
            writer.writerow(str(cell).replace(".", mark) for cell in row)
        assert read(text.getvalue().encode(rng.choice(["utf-8", "cp1252", "utf-16"]))) == table


SETTLED = [
    ('a,b\n"1,234",1\n', r"line 2, column 'a'.*1234 or 1.234.*decimal=", {"decimal": "."}, [1234]),
    ("a;b\n1.234;1\n", r"line 2, column 'a'.*1.234 or 1234", {"decimal": ","}, [1234]),
    ("a,b\n1,1\nx,2\n3,3\n", r"line 3, column 'a'.*missing='x'", {"missing": "x"}, [1, None, 3]),
    ("a,b\n1,1\nx,2\n3,3\n", r"text='a'", {"text": "a"}, ["1", "x", "3"]),
    ("a;b\n1,5;1\n2.5;2\n3,5;3\n", r"line 3.*decimal mark", {"skip_line": 3}, [1.5, 3.5]),
    ("a,b\n1,1\n2\n3,3\n", r"line 3: the row has 1 of 2.*pad_rows", {"pad_rows": True}, [1, 2, 3]),
    ("a,b\n1,1\n2,2,5\n3,3\n4,4\n", r"line 3: cell 3 \('5'\)", {"skip_line": 3}, [1, 3, 4]),
    (
        "a,b,c\nkg,m,s\n1,2,3\n4,5,6\n",
        r"units.*skip_line=2|skip_line=2.*units",
        {"skip_line": 2},
        [1, 4],
    ),
    ("k,a\np,1\nq,2\nTotal,3\n", r"line 4.*totals.*skip_line=4", {"skip_line": 4}, [1, 2]),
    ('a,b\n1,"x\n2,y\n', r"line 2: a quote is opened and never closed", {"skip_line": 9}, None),
    ("a,b\n1,2\n".encode("utf-16-le"), r"encoding='utf-16le'", {"encoding": "utf-16le"}, [1]),
    ("a,b\n1,é\n2,".encode() + b"\xe9\n", r"line 3.*not UTF-8", {"encoding": "latin1"}, [1, 2]),
    ("", "is empty", {}, None),
    ("a,b\n$1,1\n€2,2\n$3,3\n", r"line 3.*'€2'.*unit", {"skip_line": 3}, [1, 3]),
    (
        "a,b\n7.1%,1\n2,2\n0%,3\n3%,4\n1%,5\n",
        r"line 3.*unit",
        {"skip_line": [3, 6]},
        [0.071, 0, 0.03],
    ),
    ("a,b\n1,1\n2%,2\n3,3\n", r"line 3.*'2%'.*unit", {"skip_line": 3}, [1, 3]),
    (
        'a,b\n1.234,1\n"2,5",2\n3.456,3\n',
        r"line 3.*decimal=','",
        {"decimal": ","},
        [1234, 2.5, 3456],
    ),
    (
        "a;b\n1,234;1\n2.5;2\n3,456;3\n",
        r"line 3.*decimal mark",
        {"skip_line": 3, "decimal": ","},
        [1.234, 3.456],
    ),
    (
        "a,b\n" + "-,1\n" * 3 + "4,1\n5,1\n6,1\n",
        r"line 2.*'-'",
        {"missing": "-"},
        [None] * 3 + [4, 5, 6],
    ),
    ('a,b\n1,"x\n2,y\n3,"z"\n', r"line 2: a quote .* down to line 4", {}, None),
    ("k,a\np,1\nq,2\nTotal,3\nSource: us,\n", r"line 4.*totals", {"skip_line": [4, 5]}, [1, 2]),
    ("k,a\np,1\nq,2\nmean,1.5\n", r"line 4.*averages.*text=", {"text": "k"}, [1, 2, 1.5]),
    ("a,b\n1,.1\n2,.2\n3,.4\n5,.1\n11,.8\n", r"line 6.*totals", {"skip_line": 6}, [1, 2, 3, 5]),
    (
        'a,b\n1,"x\n2,y\n3,z"\n4,w\n',
        r"line 2: a quote swallows.*line 4.*text='b'",
        {"text": "b"},
        [1, 4],
    ),
    ('k;a\r\n"p;1\r\nq";2\r\nr;3\r\n', r"line 2: a quote swallows.*line 3", {"text": "k"}, [2, 3]),
    ('a,b,c\np,"x,u\nq,y,v\nr,z",w\n', r"line 2: a quote swallows", {"text": "b"}, ["p"]),
    ("a,,c\nkg,m,s\n1,2,3\n4,5,6\n", r"line 1: either.*skip_line=2", {"skip_line": 2}, [1, 4]),
    ("k,,n\na,b,c\n1,2,3\n4,5,6\n", r"line 1: either.*header_line=2", {"header_line": 2}, [1, 4]),
]


@pytest.mark.parametrize(("content", "message", "options", "values"), SETTLED)
def test_a_doubt_names_its_place_and_the_option_that_settles_it(
    read, content, message, options, values
):
    with pytest.raises(ValueError, match=message):
        read(content)
    if values is not None:
        assert read(content, **options)["a"] == values


def test_other_columns_settle_the_decimal_mark(read):
    assert read("a;b\n1,234;0,5\n")["a"] == [1.234]
    assert read("a;b\n1.234;0,5\n")["a"] == [1234]
    assert read('a,b\n"1,234",0.5\n')["a"] == [1234]
    assert read("a,b\n1.234,1\n")["a"] == [1.234]
    assert read("a\n1,5\n2,25\n") == {"a": [1.5, 2.25]}


def test_a_number_that_means_missing_does_so_in_any_spelling(read, tmp_path):
    assert read("a,b\n-999.0,1\n-9.99e2,2\n4,3\n", missing=-999)["a"] == [None, None, 4]
    assert read("a;b\n-999,00;1\n4,5;3\n", missing=-999)["a"] == [None, 4.5]
    pq.write_table(pa.table({"a": pa.array([-99.9, 1], pa.float32())}), tmp_path / "t.parquet")
    assert read((tmp_path / "t.parquet").read_bytes(), missing=-99.9)["a"] == [None, 1]


def test_quotes_that_are_part_of_the_text_stay(read):
    cells = ['"Big" Joe', '"a" or "b"', '5" disk']
    assert read("a,b\n" + "".join(f"{cell},1\n" for cell in cells))["a"] == cells


def test_an_observation_is_not_taken_for_a_summary(read):
    assert read("k,a\nGood,1\nPoor,2\nAverage,7\n")["a"] == [1, 2, 7]
    assert read("k,a\np,1\nq,2\ntotal,7\nr,3\n")["a"] == [1, 2, 7, 3]
    assert read("a,b\n0,0\n1,0\n0,1\n0,0\n1,1\n")["a"] == [0, 1, 0, 0, 1]


def test_no_row_of_text_is_taken_for_the_header(read):
    assert read("a,,c\nx,y,z\nu,v,w\n")["a"] == ["x", "u"]
    assert read("a,b\nx,y\na,b\n")["a"] == ["x", "a"]
    assert list(read("k,2.5%,97.5%\nx,0.1,0.9\ny,0.02,1.1\n")) == ["k", "2.5%", "97.5%"]


def test_numbers_are_names_only_when_they_are_unlike_the_data(read):
    assert list(read("850,852,857\n2.5,2.6,2.7\n2.4,2.8,2.9\n")) == ["850", "852", "857"]
    assert list(read("2019,2020\n5,6\n")) == ["2019", "2020"]
    rng = np.random.default_rng(0)
    for cells in rng.normal(2, 2, (50, 3)).round(1), rng.integers(10, size=(9, 10)):
        frame = pd.DataFrame(cells).rename(columns=str)
        assert read(frame.to_csv(index=False)) == frame.to_dict("list")
    headless = "5.1,3.5,1.4,a\n4.9,3,1.4,a\n6.2,3.4,5.4,b\n5.9,3,5.1,b\n"
    with pytest.raises(ValueError, match=r"line 1: this looks like data.*no_header=True"):
        read(headless)
    assert read(headless, no_header=True)["x0"] == [5.1, 4.9, 6.2, 5.9]


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2, 3], [4, 5, 6]],
        [[1, 2, 3], [2, 3.5, 1.5], [4, 2.5, 7.5]],
        [[0, 1], [1, 0], [1, 1], [0, 0]],
        [[0, 1, 2], [1, 0, 2], [2, 1, 1]],
        [[0, 1], *[[i / 8, 0.9**i] for i in range(1, 8)]],
        [[0, 1], *np.random.default_rng(0).uniform(size=(9, 2)).tolist()],
        [[1, 2, 3], *np.random.default_rng(0).uniform(0, 4, (9, 3)).tolist()],
        [[0] * 6, *np.random.default_rng(0).normal(size=(9, 6)).tolist()],
        np.arange(30).reshape(3, 10).tolist(),
    ],
)
def test_a_first_row_that_counts_is_not_taken_for_names(read, rows):
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    with pytest.raises(ValueError, match=r"line 1: this looks like data.*header_line=1"):
        read(text)
    assert read(text, no_header=True)["x1"] == [row[1] for row in rows]
    assert read(text, header_line=1)[str(rows[0][0])] == [row[0] for row in rows[1:]]


def test_a_cell_of_several_lines_is_not_taken_for_rows(read):
    for cell in "Main St\nSpringfield, IL", "a, b\nc, d\ne", "one\n\ntwo":
        assert read(f'n,s\n1,"{cell}"\n2,x\n')["s"] == [cell, "x"]


@pytest.mark.parametrize("label", ["", "Total"])
def test_totals_end_a_long_file_too(read, command, tmp_path, label):
    body = "k,a,b\n" + "north,1.25,-3\nsouth,,7\n" * MANY
    text = f"{body}{label},{1.25 * MANY},{4 * MANY}\n"
    with pytest.raises(ValueError, match=f"line {2 * MANY + 2}: .*totals"):
        read(text)
    assert len(read(text, skip_line=2 * MANY + 2)["a"]) == 2 * MANY
    assert read(f"{body}west,{MANY},{4 * MANY}\n")["a"][-1] == MANY
    Recipe.from_formulas(["a * b"]).save(tmp_path / "r.json")
    assert "totals" in command("apply", "r.json", "-", "-o", "o.csv", input=text, status=1).stderr
    assert not (tmp_path / "o.csv").exists()


def test_numbers_of_every_length_are_read_exactly(read):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-6, 10, 20_000)
    cells = [f"{value:.{i % 26}f}" for i, value in enumerate(values)]
    for mark in ".,":
        text = "a;b\n" + "".join(f"{cell.replace('.', mark)};1\n" for cell in cells)
        assert read(text)["a"] == [float(cell) for cell in cells]


def test_repeated_and_absent_names(read):
    assert list(read("a,a,,a #2\n1,2,3.5,4\n")) == ["a", "a #3", "Unnamed: 2", "a #2"]
    assert read('"a","b"\n"1",5,6\n"2",7,8\n"3",9,9\n') == {"a": [5, 7, 9], "b": [6, 8, 9]}


def test_dates_identifiers_and_text_are_unchanged(read):
    table = {
        "code": ["007", "123"],
        "big": ["1234567890123456789", "1234567890123456788"],
        "day": ["01/02/2024", "31/01/2024"],
        "element": ["Na", "None"],
        "telephone": ["+4512345678", "+4512345679"],
        "item": ["(1)", "(2)"],
    }
    assert read(pd.DataFrame(table).to_csv(index=False)) == table
    assert read("country,n\nNA,1\nZA,2\n", text="country")["country"] == ["NA", "ZA"]


COUNT = list(range(1, 81))
SCATTERED = random.Random(0).sample(range(100_000, 999_999), 80)


@pytest.mark.parametrize(
    ("name", "values", "is_quantity"),
    [
        *[(name, COUNT, True) for name in ["dose", "Age", "day", "x", "atomic number", "time_s"]],
        *[(name, SCATTERED, True) for name in ["price", "paid", "uv_index", "Reynolds number"]],
        ("year", list(range(1940, 2020)), True),
        ("income", sorted(SCATTERED), True),
        ("month", [f"{i % 12 + 1:02}" for i in COUNT], True),
        ("mass", [f"{value}000000000000000" for value in SCATTERED], True),
        ("ID", [value / 8 for value in COUNT], True),
        *[(name, COUNT, False) for name in ["id", "No.", "row", "index", "instant", "#"]],
        *[(name, SCATTERED, False) for name in ["PassengerId", "Sample No", "Unnamed: 0", "PID"]],
        ("day", [20240101 + i % 28 for i in COUNT], False),
        ("sales", [20240101 + i for i in COUNT], True),
        ("store_id", [i % 5 for i in COUNT], False),
    ],
)
def test_an_identifier_needs_a_name_that_agrees(read, name, values, is_quantity):
    text = pd.DataFrame({name: values, "v": 0.5}).to_csv(index=False)
    assert read(text)[name] == [(float if is_quantity else str)(value) for value in values]
    assert read(text, numeric=name)[name] == [float(value) for value in values]


@pytest.mark.parametrize(
    ("first", "last", "expected"),
    [
        ("1", "2,5", [1, 2.5]),
        ("", "word", [None, "word"]),
        ("100", "007", ["100", "007"]),
        ("1,234", "2,5", [1.234, 2.5]),
        ("cafe", "café", ["cafe", "café"]),
    ],
)
def test_a_late_row_counts_as_much_as_an_early_one(read, first, last, expected):
    text = "a;b\n" + f"{first};1234567890\n" * MANY + f"{last};1\n"
    assert read(text.encode("cp1252"))["a"][-2:] == expected


def test_a_late_fault_has_its_line(read):
    with pytest.raises(ValueError, match=f"line {2 * MANY + 2}, column 'a': 'oops'"):
        read("a,b\r\n" + '1.5,"two\r\nlines"\r\n' * MANY + "oops,x\r\n")


def test_other_scripts_are_recognised(read):
    text = "город,цена\nМосква,1\nНовосибирск,2\nЕкатеринбург,3\n"
    assert read(text.encode("cp1251"))["город"][0] == "Москва"


def test_units_and_markers_are_written_as_plain_numbers(command, tmp_path):
    (tmp_path / "t.csv").write_text("a,b,c\n$3,7.1%,-999.0\n($1.50),50%,4\n$2,0,5\n")
    for name, load in [("o.csv", pd.read_csv), ("o.parquet", pd.read_parquet)]:
        path = tmp_path / name
        command("pairs", tmp_path / "t.csv", "--no-target", "--missing", "-999", "-o", path)
        expected = [[3, 0.071, np.nan, 3 * 0.071], [-1.5, 0.5, 4, -0.75], [2, 0, 5, 0]]
        np.testing.assert_allclose(load(path)[["a", "b", "c", "a * b"]], expected, rtol=1e-15)


def test_limits(read):
    with pytest.raises(ValueError, match="limit of 1,000,000 columns"):
        read("a," * 1_000_001 + "a\n")
    with pytest.raises(ValueError, match=r"line 2: a cell .*limit of 8 MiB"):
        read("a,b\n1," + "x" * (9 << 20) + "\n")
    with pytest.raises(ValueError, match="limit of 64 MiB"):
        read(gzip.compress(b"x" * (70 << 20), 1))


def test_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet("Data")
    for row in [[], ["Trial"], [], ["day", 850, "code", "ok"]]:
        sheet.append([None, *row])
    sheet.append([None, datetime.date(2024, 1, 31), 1.234, "007", True])
    sheet.append([None, datetime.datetime(2024, 2, 1, 8, 30), 0.1 + 0.7, "008", False])
    for row in [["a"], [1], ["two\nlines"], [2], ["#DIV/0!"], [3]]:
        (book["Bad"] if "Bad" in book else book.create_sheet("Bad")).append(row)
    book.save(path)
    assert read_table(path, backend="pyarrow").to_pydict() == {
        "day": ["2024-01-31", "2024-02-01 08:30:00"],
        "850": [1.234, 0.1 + 0.7],
        "code": ["007", "008"],
        "ok": [True, False],
    }
    with pytest.raises(ValueError, match="row 5, column 'a': '#DIV/0!'"):
        read_table(path, sheet="bad", skip_line=3)
    with pytest.raises(ValueError, match=r"no sheet 'Dta'.*'Data'"):
        read_table(path, sheet="Dta")


def test_parquet(read, tmp_path):
    table = {
        "small": pa.array([100, None], pa.int8()),
        "big": [2**62 + 1, 5],
        "money": [Decimal("1.25"), None],
        "label": pa.array(["NA", None]).dictionary_encode(),
        "when": pa.array([0, None], pa.timestamp("ms", "Europe/Paris")),
    }
    pq.write_table(pa.table(table), tmp_path / "t.parquet")
    content = (tmp_path / "t.parquet").read_bytes()
    assert read(content) == {
        "small": [100, None],
        "big": [str(2**62 + 1), "5"],
        "money": [1.25, None],
        "label": ["NA", None],
        "when": ["1970-01-01T00:00:00Z", None],
    }
    with pytest.raises(ValueError, match="as Parquet"):
        read(content[:-20])
    assert read("PAR1,PAR2\n1,2\n") == {"PAR1": [1], "PAR2": [2]}


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_every_kind_of_frame(tmp_path, backend):
    (tmp_path / "t.csv").write_text("n,x,s,b,c\n1,0.5,u,TRUE,true\n5,NA,?,false,\n")
    frame = read_table(tmp_path / "t.csv", backend=backend)
    assert type(frame).__module__.startswith(backend)
    table = pa.table(frame)
    assert table["n"].type == pa.int64()
    assert table.to_pylist() == [
        {"n": 1, "x": 0.5, "s": "u", "b": True, "c": True},
        {"n": 5, "x": None, "s": None, "b": False, "c": None},
    ]


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize("rows", [0, MANY])
def test_frames_of_no_rows_and_of_many_batches(tmp_path, backend, rows):
    count = np.arange(rows)
    table = pa.table(
        {
            "n": pa.array(count * 3, mask=count % 1001 == 7),
            "x": count / 8,
            "s": pa.array([f"é, {'long ' * (i % 5)}{i}" if i % 9 else None for i in count], "str"),
        }
    )
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=70_000)
    pyarrow.csv.write_csv(table, tmp_path / "t.csv")
    (tmp_path / "t.gz").write_bytes(gzip.compress((tmp_path / "t.csv").read_bytes(), 1))
    for name in "t.parquet", "t.csv", "t.gz":
        found = pa.table(read_table(tmp_path / name, backend=backend))
        assert (found.column_names, len(found)) == (table.column_names, rows)
        assert not rows or all(found[it].to_pylist() == table[it].to_pylist() for it in "nxs")


def test_pandas_needs_no_pyarrow_and_its_frame_can_be_changed(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("x,s\n0.5,u\n1,\n")
    with_arrow = read_table(tmp_path / "t.csv", backend="pandas")
    monkeypatch.setattr("featsmith._read.find_spec", lambda name: None)
    frame = read_table(tmp_path / "t.csv", backend="pandas")
    pd.testing.assert_frame_equal(frame, with_arrow)
    frame.loc[0] = [2.0, "v"]
    assert frame.iloc[0].tolist() == [2, "v"]


def test_wrong_arguments(read, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="did you mean 'price'"):
        read(CLEAN, text="prize")
    with pytest.raises(ValueError, match="decimal"):
        read(CLEAN, decimal=";")


@pytest.mark.skipif(not REFERENCE.is_dir(), reason="the reference files are absent")
@pytest.mark.parametrize(
    ("name", "options"), [("Tecator.csv", {"sep": ";", "decimal": ","}), ("Heart.csv", {})]
)
def test_reference_files(name, options):
    expected = pd.read_csv(REFERENCE / name, **options)
    np.testing.assert_array_equal(read_table(REFERENCE / name), expected)


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize("stored", [pa.string(), pa.large_string(), pa.string_view()])
def test_text_in_parquet(command, tmp_path, backend, stored):
    if stored == pa.string_view():
        pytest.importorskip("pyarrow", "21", reason="older versions cannot write views")
    clean, padded = (
        ["a longer label than fits a view", None, "b"] * 40_000,
        [" c ", "", "d"] * 40_000,
    )
    table = pa.table({"clean": pa.array(clean, stored), "padded": pa.array(padded, stored)})
    pq.write_table(table, tmp_path / "t.parquet", row_group_size=50_000)
    frame = pa.table(read_table(tmp_path / "t.parquet", backend=backend))
    assert frame.to_pydict() == {"clean": clean, "padded": ["c", None, "d"] * 40_000}
    Recipe.from_formulas({"n": "is(clean; 'b')"}).with_columns("clean").save(tmp_path / "r.json")
    command("apply", "r.json", "t.parquet", "-o", "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").select(["clean", "padded"]) == table
