"""Files as people save them give the table that a clean one gives, or a message that names the cause."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

import pybootnet as pb
from pybootnet.data import expansion, text_files
from pybootnet.data.checks import likely_identifiers, likely_missing_codes
from pybootnet.data.dataset import as_dataset
from pybootnet.data.r_files import parse_r_file, tagged

pytestmark = pytest.mark.filterwarnings("error")

FILES = Path(__file__).parent / "data" / "files"
CLEAN = "sad,worry,sleep\n1,2,7.5\n3,,6.25\n5,4,8\n2,1,7.125\n"
TABLE = pd.DataFrame({"sad": [1.0, 3, 5, 2], "worry": [2, np.nan, 4, 1], "sleep": [7.5, 6.25, 8, 7.125]})
HEADER, *BODY = CLEAN.splitlines()


def lines(*rows):
    return "\n".join(rows) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pb.read_data(tmp_path / name, **options)

    return read


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "padding": CLEAN.replace(",", " , "),
    "blank rows": lines("", HEADER, BODY[0], ",,", "  ", *BODY[1:], ",,", ""),
    "title": lines("Sleep study; wave 2", "", HEADER, *BODY),
    "padded title": lines("Sleep study,,", "2021,,", HEADER, *BODY),
    "closing separators": CLEAN.replace("\n", ",\n"),
    "closing separators under the header": lines(HEADER, *(row + "," for row in BODY)),
    "write.csv": lines('"",' + HEADER, *(f'"{k}",{row}' for k, row in enumerate(BODY, 1))).replace(",,", ",NA,"),
    "write.table": lines('"sad" "worry" "sleep"', '"a" 1 2 7.5', '"b" 3 NA 6.25', '"c" 5 4 8', '"d" 2 1 7.125'),
    "Qualtrics": lines(HEADER, '"How sad,\nlately?",Worried?,Hours', ",".join(['"{""ImportId"":""QID""}"'] * 3), *BODY),
    "words for gaps": CLEAN.replace(",,", ",#NULL!,"),
    "full-width digits": CLEAN.replace("5", "\N{FULLWIDTH DIGIT FIVE}"),
}  # fmt: skip


@pytest.mark.parametrize("kind", SAME_TABLE)
def test_text_as_people_save_it(read, kind):
    assert_frame_equal(read(SAME_TABLE[kind]), TABLE)


@pytest.mark.parametrize(
    ("content", "options", "named"),
    [
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}, "--encoding"),
        (CLEAN.encode("utf-16-le"), {"encoding": "utf-16-le"}, "--encoding"),
        (("Étude\n" + CLEAN).encode("cp1252"), {"encoding": "cp1252"}, "--encoding"),
        (CLEAN.replace(",", ":"), {"separator": ":"}, "--separator"),
        (lines(HEADER, '1,2,"7,5"', '3,,"6,25"', "5,4,8", '2,1,"7,125"'), {"decimal": ","}, "'7,5'.*--decimal"),
        (lines("wave,2,2021", HEADER, *BODY), {"header": 2}, "--header"),
    ],
)
def test_a_doubtful_file_names_the_option_that_settles_it(read, content, options, named):
    with pytest.raises(pb.InputError, match=named):
        read(content)
    assert_frame_equal(read(content, **options), TABLE)


def test_numbers_are_never_taken_for_names(read):
    with pytest.raises(pb.InputError, match="header=0"):
        read(lines(*BODY))
    assert_frame_equal(read(lines(*BODY), header=0), TABLE.set_axis(["V1", "V2", "V3"], axis=1))


def test_a_mark_before_three_digits_is_settled_by_the_other_columns(read):
    assert read("a;b\n1.234;0,5\n2.000;1\n")["a"].tolist() == [1234, 2000]
    assert read("a;b\n1.234;0.5\n2.000;1\n")["a"].tolist() == [1.234, 2]
    assert read("a;b\n1,234;0,5\n2,000;1\n")["a"].tolist() == [1.234, 2]
    assert read('a,b\n"1,234.5",1\n\N{MINUS SIGN}2e3,1\n')["a"].tolist() == [1234.5, -2000]
    for doubtful in ("a;b\n1.234;5\n2.000;1\n", "a\tb\n1,234\t5\n2,000\t1\n"):
        with pytest.raises(pb.InputError, match="two ways"):
            read(doubtful)
        assert read(doubtful, columns="b")["b"].tolist() == [5, 1]


def test_every_digit_survives(read):
    table = pd.DataFrame(np.random.RandomState(0).standard_normal((200, 2)) * [1, 1e-9], columns=["a", "b"])
    assert_frame_equal(read(table.to_csv(index=False)), table, check_exact=True)


@pytest.mark.parametrize("closing", ["Total,7,28.875", "Source: our survey", "\nNotes,,"])
def test_totals_and_notes_are_left_out_with_a_warning(read, closing):
    with pytest.warns(pb.PybootnetWarning, match="totals or notes"):
        assert_frame_equal(read(CLEAN + closing), TABLE)


def test_broken_rows_are_named(read):
    with pytest.raises(pb.InputError, match=r"Row 6 .* 4 cells"):
        read(CLEAN + "1,2,7,5\n")
    with pytest.raises(pb.InputError, match=r"Row 3 .* quote"):
        read(CLEAN.replace("3,", '"3,'))
    with pytest.warns(pb.PybootnetWarning, match="Shorter than the header.*row 6"):
        assert read(CLEAN + "1,2").shape == (5, 3)
    with pytest.warns(pb.PybootnetWarning, match="'worry' is read as text.*#DIV/0!"):
        read(CLEAN.replace(",,", ",#DIV/0!,"))


def test_words_stay_words(read):
    table = read("name,pain,smokes\nAnn Lee,None,TRUE\nBo,Mild,false\nCy,NA,\n")
    assert table["pain"].tolist()[:2] == ["None", "Mild"]
    np.testing.assert_array_equal(table["smokes"], [1, 0, np.nan])


def test_a_row_of_na_is_a_person_and_a_blank_row_is_kept_on_request(read):
    assert len(read(lines(HEADER, BODY[0], "NA,NA,NA", *BODY[1:]))) == 5
    kept = read(lines(HEADER, BODY[0], ",,", *BODY[1:], ""), keep_blank_rows=True)
    assert kept.isna().all(axis=1).tolist() == [False, True, False, False, False]


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (["q2", "id"], ["q2", "id"]),
        ("q1:q10", ["q1", "q2", "q10"]),
        ("q?", ["q1", "q2"]),
        (["q1, q2", "q*"], ["q1", "q2", "q10"]),
        (["a:b", "x[1]"], ["a:b", "x[1]"]),
    ],
)
def test_choosing_columns(read, wanted, expected):
    assert list(read("id,q1,q2,q10,a:b,x[1]\n1,2,3,4,5,6\n", columns=wanted)) == expected


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN, {"columns": "sad:slep"}, "'slep'. Did you mean 'sleep'"),
        (CLEAN, {"columns": "sleep:sad"}, "sad:sleep"),
        (CLEAN, {"exclude": "*"}, "No column is left"),
        (CLEAN, {"table": "x"}, "does not apply"),
        (CLEAN, {"encoding": "latin-99"}, "not the name of an encoding"),
        (CLEAN, {"name": "data.pdf"}, "cannot be read"),
        (CLEAN.replace("worry", "sad"), {}, "More than one column is called 'sad'"),
        ("", {}, "is empty"),
        (HEADER, {}, "no rows"),
        *((CLEAN, {"name": f"data.{end}"}, "may be damaged") for end in ("xlsx", "xls", "sav", "dta", "rds", "zip")),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {"name": "data.csv.gz"}, "cut short"),
        (gzip.decompress((FILES / "answers.rds").read_bytes())[:300], {"name": "a.rds"}, "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)  # fmt: skip
def test_refusals(read, content, options, message):
    with pytest.raises(pb.InputError, match=message):
        read(content, **options)


def test_missing_codes(read):
    content = "age,q1,q2\n99,99.0,-9\n30,2,refused\n41,1,3\n"
    assert read(content, missing_codes=[99, -9, "Refused"]).isna().sum().tolist() == [1, 1, 2]
    assert read(content, missing_codes={"q*": [99, "refused"], "q2": -9}).isna().sum().tolist() == [0, 1, 2]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_excel(tmp_path):
    rows = [
        ["Sleep study"],
        [],
        [None, *TABLE],
        *([None, *row] for row in TABLE.astype(object).replace(np.nan, None).values),
    ]
    codebook = [["name", "meaning"], ["sad", "How sad?"]]
    assert_frame_equal(pb.read_data(workbook(tmp_path / "one.xlsx", codebook=codebook, answers=rows)), TABLE)
    two = workbook(tmp_path / "two.xlsx", wave1=rows[:-1], wave2=rows)
    with pytest.raises(pb.InputError, match=r"'wave1', 'wave2'.*--table"):
        pb.read_data(two)
    assert_frame_equal(pb.read_data(two, table="wave2"), TABLE)
    assert_frame_equal(pb.read_data(FILES / "answers.xls"), TABLE)


@pytest.mark.parametrize("name", ["data.sav", "data.zsav"])
def test_spss_keeps_codes_and_applies_user_missing_values(tmp_path, name):
    pyreadstat.write_sav(
        TABLE.fillna(999).assign(sleep=[7.5, -99, 8, -7]),
        tmp_path / name,
        variable_value_labels={"sad": {1: "never", 5: "always"}, "worry": {999: "refused"}},
        missing_ranges={"worry": [999], "sleep": [{"lo": -99, "hi": -1}]},
        compress=name.endswith("zsav"),
    )
    assert_frame_equal(pb.read_data(tmp_path / name), TABLE.assign(sleep=[7.5, np.nan, 8, np.nan]))


def test_stata_keeps_codes(tmp_path):
    labels = {"sad": {1: "never", 5: "always"}}
    TABLE.astype({"sad": "int8"}).to_stata(tmp_path / "data.dta", write_index=False, value_labels=labels)
    assert_frame_equal(pb.read_data(tmp_path / "data.dta"), TABLE, check_dtype=False)


def test_r_data_frame():
    data = as_dataset(pb.read_data(FILES / "answers.rds"))
    gap = np.nan
    expected = [
        [1, 2, gap, 4],
        [7.5, gap, 6.25, 8],
        [1, 0, gap, 1],
        [1, 3, gap, 2],
        [2, 1, gap, 1],
        [1, 2, 3, 4],
        [-1, 0, 1, 0],
    ]
    np.testing.assert_array_equal(data.values.T, expected)
    assert [column.name for column in data.columns if column.nominal] == ["town", "day"]
    assert data.columns[4].categories == ("Gent", "Köln")


def test_arithmetic_on_rs_missing_numbers_does_not_warn():
    sleep = pb.read_data(FILES / "answers.rds")["sleep"].to_numpy()
    with np.errstate(invalid="raise"):
        np.testing.assert_array_equal(sleep + 1, [8.5, np.nan, 7.25, 9])


def test_r_workspace_with_a_function_and_raw_bytes_inside():
    assert list(tagged(parse_r_file(FILES / "workspace.RData").object)) == ["answers", "scores", "helper", "bytes"]
    with pytest.raises(pb.InputError, match=r"'answers', 'scores'\. Choose"):
        pb.read_data(FILES / "workspace.RData")
    scores = pb.read_data(FILES / "workspace.RData", table="scores")
    assert_frame_equal(scores, pd.DataFrame({"a": [1.0, 2, 3], "b": [4, 5, np.nan]}))


def test_r_labelled_columns_keep_codes_and_lose_user_missing_values():
    expected = pd.DataFrame({"sad": [1, 5, np.nan, np.nan], "worry": [5, 1, 2, np.nan]})
    assert_frame_equal(pb.read_data(FILES / "labelled.rds"), expected)


def compressed_files(folder):
    long = pd.concat([TABLE] * 500, ignore_index=True)
    content = long.to_csv(index=False).encode()
    for suffix, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
        (folder / f"data.csv.{suffix}").write_bytes(module.compress(content))
    with zipfile.ZipFile(folder / "data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/data.csv", content)
    long.to_excel(folder / "data.xlsx", index=False)
    pyreadstat.write_sav(long, folder / "data.zsav", compress=True)
    return long


def test_compressed_files_are_read_within_the_limit_and_refused_beyond_it(tmp_path, monkeypatch):
    long = compressed_files(tmp_path)
    for path in tmp_path.iterdir():
        assert_frame_equal(pb.read_data(path), long, check_dtype=False)
    monkeypatch.setattr(expansion, "LARGEST_BYTES", 500)
    for path in [*tmp_path.iterdir(), FILES / "answers.rds", FILES / "workspace.RData"]:
        with pytest.raises(pb.InputError, match="expands to more than the limit"):
            pb.read_data(path)


def test_small_files_that_describe_vast_tables_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["XFD1"] = book.active["A1000000"] = book.active["B2"] = 1
    book.save(tmp_path / "sparse.xlsx")
    for path in (tmp_path / "sparse.xlsx", FILES / "sequence.rds"):
        with pytest.raises(pb.InputError, match="limit of 1 GiB"):
            pb.read_data(path)


def test_identifiers():
    rng = np.random.RandomState(0)
    scattered = rng.permutation(10**5)[:100]
    columns = {
        "counter": np.arange(100), "shuffled": rng.permutation(100) + 500, "twice": np.r_[0, np.arange(99) * 7],
        "subject_id": scattered, "participant": np.arange(100) // 4, "ResponseId": scattered + 1,
        "income": scattered, "age": np.sort(rng.randint(18, 70, 100)), "case": np.arange(100) % 2,
        "paranoid": rng.randint(0, 60, 100),
    }  # fmt: skip
    assert likely_identifiers(as_dataset(columns)) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (range(1, 6), [8, 9]), (range(1, 6), [-1]), (range(11), [-9, 99]), (range(18, 70), [999]), (range(2), [-99]),
        (range(1, 10), []), (range(-3, 4), []), (range(101), []), ([0, 1, 2, 3, 5, 9], []), ([*range(7), 8], []),
    ],
)  # fmt: skip
def test_missing_code_suspicion(answers, codes):
    assert likely_missing_codes(as_dataset({"item": [*answers, *codes]})).get(0, []) == codes


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_and_quoted_line_breaks_survive_the_ends_of_blocks(read, monkeypatch, end):
    monkeypatch.setattr(text_files, "BLOCK", 7)
    found = read(lines("a,b", *(f'{k},"x\ny"' for k in range(50))).replace("\n", end), separator=",")
    assert found["a"].tolist() == list(range(50))
    assert set(found["b"]) == {"x\ny"}


def test_a_first_person_without_a_number_is_no_heading(read):
    found = read(lines("sex,job,age", "f,nurse,refused", "m,cook,31", "f,cook,45"), missing_codes=["refused"])
    assert found["job"].tolist() == ["nurse", "cook", "cook"]


@pytest.mark.parametrize("decimal", [None, ","])
def test_text_in_a_sheet_never_changes_its_true_numbers(tmp_path, decimal):
    path = workbook(tmp_path / "mixed.xlsx", answers=[["time", "sleep"], [1.234, "7,5"], [2.125, "6,25"], [3, "8"]])
    if decimal is None:
        with pytest.raises(pb.InputError, match="decimal mark"):
            pb.read_data(path)
    else:
        assert pb.read_data(path, decimal=decimal).to_dict("list") == {
            "time": [1.234, 2.125, 3],
            "sleep": [7.5, 6.25, 8],
        }
