import datetime
import os
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from lecturekit.datasets import read_table
from lecturekit.tables import long_files

pytestmark = pytest.mark.filterwarnings("error")

CLEAN = "city,age,weight\nZürich,31,70.5\nSão Paulo,45,1250.25\nGenève,28,\nKöln,52,-3.5\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
TABLE = pd.DataFrame(
    {
        "city": ["Zürich", "São Paulo", "Genève", "Köln"],
        "age": [31, 45, 28, 52],
        "weight": [70.5, 1250.25, np.nan, -3.5],
    }
)


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "my table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return read_table(path, **options)

    return write_and_read


def workbook(folder, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.replace("70.5", '"70,5"')
    .replace("1250.25", '"1250,25"')
    .replace("-3.5", '"-3,5"'),
    "thousands points": GERMAN.replace("1250", "1.250"),
    "thousands spaces": GERMAN.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "currency and minus": CLEAN.replace("70.5", "$70.5").replace("-", "−"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Survey\n\n" + CLEAN,
    "padded title": "Survey;;\n;;\n" + GERMAN,
    "title with commas": "Survey, 2024\nLyon, France\n" + GERMAN,
    "details": "Exported,today\n" + CLEAN,
    "group names": "who,,what\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "footnote": CLEAN + "\nMeasured in May\n",
    "repeated header": CLEAN.replace("Genève", "city,age,weight\nGenève"),
    "spreadsheet error": CLEAN.replace("28,", "28,#DIV/0!"),
    "dash for a gap": CLEAN.replace("28,", "28,-"),
    **{name: GERMAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-32"]},
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    pd.testing.assert_frame_equal(read(content), TABLE)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1.5\n2\n", {"x": [1.5, 2]}),
        ("x\n1,5\n2,25\n3\n", {"x": [1.5, 2.25, 3]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("city\nNew York\nRome, IT\nOslo\n", {"city": ["New York", "Rome, IT", "Oslo"]}),
        ("x  y\n1  2.5\n10 4\n", {"x": [1, 10], "y": [2.5, 4]}),
        ("a,tags\n1,u;v\n2,u;w\n", {"a": [1, 2], "tags": ["u;v", "u;w"]}),
        ('a,b\n1,"u,\nv"\n', {"a": [1], "b": ["u,\nv"]}),
        ('a,b\n1,"u,v\n"\n2,w\n', {"a": [1, 2], "b": ["u,v", "w"]}),
        (",a\n0,u\n1,v\n", {"column 1": [0, 1], "a": ["u", "v"]}),
        ("a,,c\n1,2,3\n4,5,6\n", {"a": [1, 4], "column 2": [2, 5], "c": [3, 6]}),
        (
            "zip,n\n01234,1\n98765,2\n45678,3\n",
            {"zip": ["01234", "98765", "45678"], "n": [1, 2, 3]},
        ),
        ("a,b\nNone,TRUE\n=1+1,false\n", {"a": ["None", "=1+1"], "b": [True, False]}),
        ("a;b\n1.234;0,5\n2.000;12%\n", {"a": [1234, 2000], "b": [0.5, 0.12]}),
        ("id,n\n9007199254740993,1\n", {"id": [9007199254740993], "n": [1]}),
        ("x\n€5\n", {"x": [5]}),
        ("a,b,a,a.1\n1,2,3,4\n", {"a": [1], "b": [2], "a.2": [3], "a.1": [4]}),
        (
            "who,n,m\nLi,31,4\nNg,45,2\nSum,29,7\n",
            {"who": ["Li", "Ng", "Sum"], "n": [31, 45, 29], "m": [4, 2, 7]},
        ),
        (
            "id,n\n9007199254740993,1\n,2\n9007199254740992,3\n",
            {"id": [2**53 + 1, None, 2**53], "n": [1, 2, 3]},
        ),
        (
            '"a" "b c"\n"1" 5.1 "u v"\n"2" 4 "w"\n',
            {"column 1": [1, 2], "a": [5.1, 4], "b c": ["u v", "w"]},
        ),
        (
            '"a"\t"b"\n"Fiat"\t5\t1\n"Saab"\t4\t2\n',
            {"column 1": ["Fiat", "Saab"], "a": [5, 4], "b": [1, 2]},
        ),
        ("a b\n1 5.5 u\n2 4 w\n", {"column 1": [1, 2], "a": [5.5, 4], "b": ["u", "w"]}),
        ('"a"\n"1" 5\n"2" 4\n', {"column 1": [1, 2], "a": [5, 4]}),
        ("id,2019,2020\n1,5,6\n2,7,8\n", {"id": [1, 2], "2019": [5, 7], "2020": [6, 8]}),
        ("a,b\n1_0,0x1\n2_0,1d5\n", {"a": ["1_0", "2_0"], "b": ["0x1", "1d5"]}),
    ],
)
def test_values(read, content, expected):
    assert read(content).to_dict("list") == expected


def test_a_first_row_of_gaps_and_a_short_last_row_are_kept(read):
    table = read("a,b\nNA,NA\n1,2\n3,4\n5,\n")
    assert table.isna().to_numpy().tolist() == [[1, 1], [0, 0], [0, 0], [0, 1]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a;b\n1.234;5\n", "'1.234' on line 2, column 'a'.*decimal="),
        ("1,2,u\n3,4,v\n5,6,w\n", "Line 1 holds numbers.*header=0"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has 3 values"),
        ("a,b\n1,2,5\n3,4,5\n6,7,1\n", "Line 2 has 3 values"),
        ("1,?,red\n2,5,blue\n3,6,red\n", "Line 1 holds.*header=0"),
        ("1,n.d.,red\n2,5,blue\n3,6,red\n", "Line 1 holds.*header=0"),
        ("red,big\nblue,big\nred,small\n", "Line 1 holds.*header=0"),
        ("a\tb\n7\t2\t5\n3\t4\t5\n", "Line 2 has 3 values"),
        ('a,b\n1,"u\n2,v\n3,w', "Line 2 opens a quote"),
        (b"\xd0\xcf\x11\xe0rest", r"\.xls"),
        (b"PK\x03\x04cut short", "not an intact"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\x01\x02", "text"),
    ],
)
def test_the_message_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"my table.csv: .*{message}"):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1.234;5\n", decimal=",")["a"][0] == 1234
    assert read("a;b\n1.234;5\n", decimal=".")["a"][0] == 1.234
    assert read("1,2\n3,4\n", header=0).to_dict("list") == {"column 1": [1, 3], "column 2": [2, 4]}
    assert list(read("land,2020\nu,4\n", header=1)) == ["land", "2020"]
    assert list(read("a:b\n1:2\n", separator=":")) == ["a", "b"]


@pytest.mark.parametrize("word", ["Zoë Müller", "Søren", "20 °C", "£ or €", "Москва", "東京"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_word_of_unicode_is_read_without_a_warning(read, word, encoding):
    assert read(f"a\n{word}\n".encode(encoding))["a"][0] == word


@pytest.mark.parametrize("word", ["Zoë Müller", "Søren", "20 °C", "£ or €"])
@pytest.mark.parametrize("rows_before", [0, 5000])
def test_what_is_not_unicode_needs_its_encoding(read, word, rows_before):
    content = ("a\n" + "plain\n" * rows_before + word).encode("cp1252")
    with pytest.raises(ValueError, match="my table.csv: .*not text in Unicode.*encoding="):
        read(content)
    assert read(content, encoding="cp1252")["a"].iloc[-1] == word


@pytest.mark.parametrize(
    ("word", "encoding"), [("Łódź", "cp1250"), ("Москва", "cp1251"), ("Rome", "utf-16-le")]
)
def test_a_named_encoding_is_taken_without_a_warning(read, word, encoding):
    assert read(f"a\n{word}\n".encode(encoding), encoding=encoding)["a"][0] == word


@pytest.mark.parametrize("encoding", ["utf-8", "klingon"])
def test_a_named_encoding_that_does_not_fit_is_refused(read, encoding):
    with pytest.raises(ValueError, match=f"not text in {encoding}"):
        read(CLEAN.encode("cp1252"), encoding=encoding)


def test_a_file_past_a_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "big", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = 201 * 2**20
    with pytest.raises(ValueError, match="big: .*unpack.*200 MB"):
        read_table(tmp_path / "big")
    os.truncate(tmp_path / "big", 200 * 2**20 + 1)
    with pytest.raises(ValueError, match="big: .*larger than the limit of 200 MB"):
        read_table(tmp_path / "big")


def test_a_stray_format_far_from_the_table_is_ignored(tmp_path):
    book = Workbook()
    for row in ["a", "b"], [1, 2]:
        book.active.append(row)
    book.active["XFD50000"].number_format = "0.00"
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx").to_dict("list") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Total,156,1317.25\n", "Line 6 holds totals"),
        (CLEAN.replace("weight\n", "weight\n,years,kg\n"), "Line 2 holds units"),
    ],
)
def test_a_row_that_is_left_out_is_reported(read, content, message):
    with pytest.warns(UserWarning, match=message):
        pd.testing.assert_frame_equal(read(content), TABLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Total,12,9.5\n", "Line 6 does not total"),
        (CLEAN + "Sum,156,9.5\n", "Line 6 does not total"),
        (CLEAN + "\nOslo,,\n", "Line 7 may be a note"),
    ],
)
def test_a_last_row_that_could_be_data_is_kept_and_reported(read, content, message):
    with pytest.warns(UserWarning, match=message):
        assert len(read(content)) == len(TABLE) + 1


def test_rows_that_only_resemble_units_notes_or_names_are_kept(read):
    assert len(read("a,b\n?,-\n1,2\n3,4\n")) == 3
    assert len(read("tag,n\n#1,5\n#2,6\n#3,\n")) == 3
    assert len(read("x\ny\nx\nz\n")) == 3


@pytest.mark.parametrize("middle", ["34", "xy", "3y", "?4"])
def test_a_column_without_a_name_loses_no_row(read, middle):
    table = read("name,,city\nAda,{},Rome\nBo,{},Oslo\n".format(*middle))
    assert list(table) == ["name", "column 2", "city"] and list(table["name"]) == ["Ada", "Bo"]


def test_several_or_last_columns_without_a_name_lose_no_row(read):
    assert list(read("name,,,city\nAda,x,u,Rome\nBo,y,v,Oslo\n")["name"]) == ["Ada", "Bo"]
    with pytest.raises(ValueError, match="Name every column"):
        read("name,city,\nAda,Rome,x\nBo,Oslo,y\n")


@pytest.mark.parametrize("words", [["none", "none", "bank"], ["-", "?", "-", "bank"]])
def test_words_that_mean_missing_among_numbers_are_plain_text_among_words(read, words):
    content = "n,debt\n" + "".join(f"{k},{word}\n" for k, word in enumerate(words))
    assert list(read(content)["debt"]) == words


def test_a_stray_word_among_numbers_is_reported_and_kept(read):
    with pytest.warns(UserWarning, match="'age'.*'about 45' on line 3"):
        assert read(CLEAN.replace("45", "about 45"))["age"][1] == "about 45"


def test_a_workbook_with_a_title_and_a_margin(tmp_path):
    rows = [[None, *row] for row in TABLE.astype(object).where(TABLE.notna(), None).values]
    path = workbook(tmp_path, Notes=[["Read me"]], Data=[["Survey"], [], [None, *TABLE], *rows])
    pd.testing.assert_frame_equal(read_table(path), TABLE)


def test_a_workbook_with_two_tables_needs_a_choice(tmp_path):
    day = datetime.datetime(2024, 1, 31)
    path = workbook(tmp_path, A=[["a", "b"], [1, 2]], B=[["c", "d"], [1.234, day]])
    with pytest.raises(ValueError, match="sheet='A'"):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'C'"):
        read_table(path, sheet="C")
    assert read_table(path, sheet="B").to_dict("list") == {"c": [1.234], "d": ["2024-01-31"]}


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=8),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", ",,"]),
)
def test_numbers_come_back_exactly(tmp_path_factory, numbers, marks):
    table = pd.DataFrame({"x": [0.5, *numbers], "word": "a, b; c"})
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    table.to_csv(path, sep=marks[0], decimal=marks[1], index=False)
    pd.testing.assert_frame_equal(read_table(path), table, check_exact=True)


def long_file(separator=",", odd=None):
    rows = [["city", "n", "x"], *([f" town {k % 7}", str(k), f"{k}.25"] for k in range(1200))]
    rows[600] = rows[600] if odd is None else odd
    return (
        "Survey\n\n" + "".join(separator.join(row) + "\n" for row in rows) + "\nSource: made up\n"
    )


PLAIN = [None, ["Köln", "NA", "1e-05"], ["NA", "?", "-3"], ['"a, b"', '"4"', " 5 "], ["u", "7"]]
PLAIN += [[], ["", "", ""], [" "], ['""', '""'], ["u", "NA", "NA"], ["NA", "NA", "NA"]]
ODD = [['"u\n\nv"', "1", "2"], ['""""'], ["city", "n", "x"], ["u", "007", "1"], ["u", "1", "9%"]]
ODD += [["u", "1", "2", "3"], ['"u', "1", "2"], ['"u\nv"', "1", "2"], ["u", "9" * 18, "inf"]]
ODD += [["u", "True", "1"], ["u", "1 000", "$4"], ["u", "1.500", "2"], ["u", "-01", "2"]]


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("odd", PLAIN + ODD, ids=str)
def test_pandas_reads_a_long_file_as_it_would_be_read_cell_by_cell(
    read, monkeypatch, separator, odd
):
    text = long_file(separator, odd)
    text = text.replace(".25", ",25").replace("\n", "\r\n") if separator == ";" else text

    def outcome():
        with warnings.catch_warnings(record=True, action="always") as said:
            try:
                table = read(text)
            except ValueError as error:
                return str(error)
        return repr(table.to_dict("list")), [*table.dtypes], [str(one.message) for one in said]

    assert odd not in PLAIN or long_files.read_long_file(text, separator, None, None) is not None
    quickly = outcome()
    monkeypatch.setattr(long_files, "END", 10**6)
    assert quickly == outcome()


def test_a_long_files_totals_are_those_of_all_its_rows(read):
    with pytest.warns(UserWarning, match="holds totals"):
        assert len(read("a,n\n" + "u,2\n" * 1200 + "Total,2400\n")) == 1200
