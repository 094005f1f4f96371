import gzip
import io

import pytest

from chirrup.model import clock
from chirrup.model.csv_tables import clean_id, clean_text, opened_table
from chirrup.model.dates import parse_date
from chirrup.model.errors import Invalid

ROWS = [("ada", "one, two"), ("bo", "é")]


def read(content):
    data = content.encode() if isinstance(content, str) else content
    with opened_table(io.BufferedReader(io.BytesIO(data)), "f", ("user_name", "text")) as table:
        return [tuple(map(clean_text, row)) for row in table]


@pytest.mark.parametrize(
    "content",
    [
        'user_name,text\nada,"one, two"\nbo,é\n',
        'user_name,text\rada,"one, two"\rbo,é',
        'user_name, text\nada, "one, two"\nbo, é\n',
        "\ufeffUser Name;TEXT\r\nada;one, two\r\nbo;é\r\n",
        "sep=;\nuser_name;text\nada;one, two\nbo;é",
        "text\tage\tuser_name\none, two\t3\tada\né\t\tbo\n",
        '"user_name"\t"text"\n"ada"\t"one, two"\n"bo"\t"é"\n',
        'Export of 1 May, "final\n,,\n,user_name,text\n\n,ada,"one, two"\n,,\n,bo,é,\n',
        "# user_name|text|note\nada|one, two\n# user_name|text|note\nbo|é|x\n",
        gzip.compress("user_name\ttext\nada\tone, two\nbo\té".encode()),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    assert read(content) == ROWS


def test_quote_marks_are_text_in_tsv_and_quoting_in_csv():
    assert read('user_name\ttext\na\t"Hi\nb\t"x"\n') == [("a", '"Hi'), ("b", '"x"')]
    assert read('user_name\ttext\na\t"Hi\nb\tbye"\n') == [("a", '"Hi'), ("b", 'bye"')]
    assert read('user_name\ttext\na\t"Hi"\n') == [("a", '"Hi"')]
    from_a_spreadsheet = 'user_name\ttext\na\t"say ""x"""\nb\t"1\n2"\n'
    assert read(from_a_spreadsheet) == [("a", 'say "x"'), ("b", "1\n2")]
    assert read('user_name,text\na,"say ""x""\r\nnow"\n') == [("a", 'say "x"\nnow')]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "f: No header"),
        ("user_name,words\na,b", "f: No header names the column text"),
        ("user_name,text\na,b".encode("utf-16"), "UTF-8"),
        ("user_name,text,Text\n", "line 1: The header has two columns named text"),
        ('user_name,text\na,"b\nc"\n\nd', "line 5: The header has 2 cells and this row has 1"),
        ("title\nuser_name,text\na,b, c", "line 3: .* has 3. Quote"),
        ('user_name,text\na,b\nc,"open\nd,e\n', "line 3: Not valid CSV"),
        ("user_name,text\na,b\nc,é".encode("latin-1"), "line 3: The text is not UTF-8"),
        ("user_name,text\na,\0", "line 2: .*NUL"),
        (gzip.compress(b"user_name,text\n" + b"a,b\n" * 99)[:-9], "cut short"),
    ],
)
def test_a_fault_is_named_with_its_line(content, message):
    with pytest.raises(Invalid, match=message):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-13T09:30:00Z",
        " 2024-02-13 09:30 ",
        "2024-02-13T11:30:00.000+02:00",
        "2024-02-13 09:30:00 UTC",
        "2024/2/13 9:30",
        "20240213093000",
        "1707816600",
        "1707816600.0",
        "1707816600000",
        "1707816600000000000",
        "Tue Feb 13 09:30:00 +0000 2024",
        "Tue, 13 Feb 2024 11:30:00 GMT+2",
        "February 13, 2024 9:30 AM",
        "13.02.2024 09:30",
        "2/13/24 9:30",
    ],
)
def test_spellings_of_one_moment(text):
    assert clock.iso(parse_date(text)) == "2024-02-13T09:30:00.000Z"


def test_an_ambiguous_date_is_read_only_when_told_how():
    with pytest.raises(Invalid, match=r"'01/02/2024'.*--day-first"):
        parse_date("01/02/2024")
    assert clock.iso_date(parse_date("01/02/2024", day_first=True)) == "2024-02-01"
    assert clock.iso_date(parse_date("01/02/2024", day_first=False)) == "2024-01-02"
    assert clock.iso_date(parse_date("2024/01/02", day_first=True)) == "2024-01-02"
    with pytest.raises(Invalid, match="does not have the month first"):
        parse_date("13/02/2024", day_first=False)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "soon",
        "45335",
        "Feb 2024",
        "13 Feb",
        "09:30",
        "2024-02-30",
        "2024-13-02",
        "01 02 2024",
        "1.70782E+09",
        "2024-02-13 09:30 CST",
    ],
)
def test_what_is_not_clearly_a_moment_is_refused(text):
    with pytest.raises(Invalid):
        parse_date(text)


@pytest.mark.parametrize(
    "cell", ["1002", "1002.0", "1,002", "1.002", "1\xa0002", "１００２", "1.002000E+03"]
)
def test_an_id_is_the_same_however_a_spreadsheet_wrote_it(cell):
    assert clean_id(cell) == "1002"


def test_other_ids_stay_and_a_rounded_one_is_refused():
    assert [clean_id(cell) for cell in ("007", "1.5", "a-1", "1e5")] == ["007", "1.5", "a-1", "1e5"]
    with pytest.raises(Invalid, match="may have rounded"):
        clean_id("1.59301E+18")
