"""CSV files, workbooks and Parquet files, as people save them."""

import csv
import datetime
import gzip
import io
from pathlib import Path

import duckdb
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from databases import opened
from helpers import write
from kbqa import forms

ROWS = [
    ("Café, Lyon", 1200.5, datetime.date(2023, 4, 15)),
    ('The "Desk"', -84.25, datetime.date(2022, 11, 28)),
    ("Stool", 12431, datetime.date(2023, 12, 2)),
]
EVERYTHING = "(TABLE db:item rdfs:label db:item.price db:item.sold)"
CLEAN = [[name, f"{price:g}", str(day)] for name, price, day in ROWS]


def swapped(text):
    return text.translate(str.maketrans(",.", ".,"))


NUMBERS = {
    "plain": str,
    "grouped": "{:,}".format,
    "German": lambda n: swapped(f"{n:,.2f}"),
    "French": lambda n: swapped(f"{n:,.2f}").replace(".", "\u202f") + "\u00a0€",
    "Swiss": lambda n: "CHF " + f"{n:,.2f}".replace(",", "'"),
    "dollars": lambda n: f"{'-' * (n < 0)}${abs(n):,.2f}",
    "accounts": lambda n: f"(${-n:,.2f})" if n < 0 else f"${n:,.2f}",
    "ledger": lambda n: f"{abs(n):.2f}{'-' * (n < 0)}",
    "typeset": lambda n: str(n).replace("-", "\u2212"),
}
DATES = ("%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d")


@settings(max_examples=25)
@given(
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(list(NUMBERS)),
    st.sampled_from(DATES),
    st.sampled_from([[], [["Stock report"], []]]),
    st.sampled_from([[], [[], ["Source: the till"]]]),
)
def test_a_variant_gives_the_clean_files_result(
    delimiter, encoding, end, numbers, dates, above, below
):
    rows = [(name, NUMBERS[numbers](price), day.strftime(dates)) for name, price, day in ROWS]
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=end).writerows(
        [*above, ("name", "price", "sold"), *rows, *below]
    )
    text = stream.getvalue()
    if encoding == "cp1252":
        text = text.replace("\u202f", "\u00a0").replace("\u2212", "-")
    Path("item.csv").write_bytes(text.encode(encoding))
    kb = opened("item.csv")
    form = kb.resolve(forms.parse(EVERYTHING))
    assert sorted(map(list, kb.rows(form))) == sorted(CLEAN)
    shown = duckdb.sql(kb.native_queries(form)["sql"]).fetchall()
    assert sorted(shown) == sorted(ROWS)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_workbooks_parquet_and_packed_files():
    header = ("name", "price", "sold")
    workbook(
        "item.xlsx", Sheet1=[("Stock",), (), header, *ROWS, ("Total", sum(r[1] for r in ROWS))]
    )
    with Path("item.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([header, *ROWS])
    duckdb.sql("COPY (FROM 'item.csv') TO 'item.parquet'")
    Path("item.csv.gz").write_bytes(gzip.compress(Path("item.csv").read_bytes()))
    for file in ("item.xlsx", "item.parquet", "item.csv.gz"):
        assert sorted(kbqa.query(file, EVERYTHING).rows) == sorted(CLEAN)
        kb = opened(file)
        shown = kb.native_queries(kb.resolve(forms.parse("(MAX db:item db:item.price)")))["sql"]
        assert duckdb.sql(shown).fetchall() == [(12431,)]


def test_a_workbooks_sheets_are_tables_and_its_merged_cells_are_filled():
    staff = [("team", "name"), ("Sales", "Ann"), (None, "Bo"), ("Legal", "Cy")]
    book = workbook("firm.xlsx", Staff=staff, Vans=[("plate", "seats"), ("X1", 3)])
    book["Staff"].merge_cells("A2:A3")
    book.save("firm.xlsx")
    both = '(ROW (COUNT (JOIN db:staff.team "Sales")) (COUNT db:vans))'
    assert kbqa.query("firm.xlsx", both).rows == [["2", "1"]]


def asked(text, form, **options):
    overrides = {f"kb.{key}": value for key, value in options.items()}
    return kbqa.query(write("t.csv", text), form, overrides=overrides)


SUM = "(ROW (COUNT db:t) (SUM db:t db:t.n))"


@pytest.mark.parametrize(
    ("text", "count", "total", "note"),
    [
        ("name;n;m\na;2.155;19,47\nb;870;8,2\n", 2, 3025, ""),
        ("name;n\na;2.155\nb;870\n", 2, 3025, "taken to mark thousands"),
        ("name;n;m\na;1,286;2,5\nb;2,059;4\n", 2, 3.345, ""),
        ('name,n\na,"1,286"\nb,"2,059"\n', 2, 3345, ""),
        ("name,n\na,9.50\nb,120.5\n", 2, 130, ""),
        ("n\n12,5\n3,25\n", 2, 15.75, ""),
        ("name,n\na,12 kg\nb,n/a\nc,\uff13 kg\nd,#N/A\n", 4, 15, ""),
        ("name , n\n a , 1\n\n b , 2 \n,\n", 2, 3, ""),
        ("sep=;\nname;n\na,b;1\nname;n\nc,d;2\n", 2, 3, ""),
        ("name,n\n,EUR\na,1\nb,2\n", 2, 3, "give units"),
        ("name,n\nTotal,1099\na,12\nb,5\n", 3, 1116, ""),
        ("name,n,year\nTotal Recall,8,1990\nGhost,8,1990\n", 2, 16, ""),
        ("name,n\nTOTAL,7\na,3\nb,4\n", 2, 7, "'TOTAL'"),
        ("name,n\na,3\nb,4\n,7\n", 2, 7, "give totals"),
        ("name,n\na,3\nb,4\nTotal,7\nAverage,3.5\n", 2, 7, "'Average'"),
        (
            "z,name,n\nN,a,1\nN Total,,1\nS,b,2\nS,c,4\nS Total,,6\nGrand Total,,7\n",
            3,
            7,
            "'N Total'",
        ),
        (
            "name,n,m\na,1,1\nb,2,2\n\nSource: ONS, 2024, table 4, row 2\nRounded\n",
            2,
            3,
            "give notes",
        ),
        ("name,n\na,1\nb,2\nc,\n", 3, 3, ""),
        ("name,n\na,1\nb,2\nc,ask us\n", 3, 3, "'ask us'"),
    ],
)
def test_numbers_and_margins(text, count, total, note):
    found = asked(text, SUM)
    assert found.rows == [[str(count), str(total)]]
    assert note in " ".join(found.notices) and bool(note) == bool(found.notices)


@pytest.mark.parametrize(
    ("text", "form", "message", "option", "expected"),
    [
        (
            "name;n\na;1.286\nb;2.059\n",
            SUM,
            "decimals or thousands",
            {"decimal": ","},
            ["2", "3345"],
        ),
        ("name,n\na,$5\nb,$7\nc,€6\n", SUM, "'€6'", {"skip_misfits": True}, ["3", "12"]),
        ("name,n\na,500\nb,700\nc,5k\n", SUM, "'5k'", {"skip_misfits": True}, ["3", "1200"]),
        (
            "name,day\na,3/2/2011\nb,1/4/2011\n",
            "(ROW (MAX db:t db:t.day))",
            "the day or the month",
            {"day_first": True},
            ["2011-04-01"],
        ),
        (
            "name,day\na,2011-02-30\nb,2011-01-04\nc,2011-01-05\n",
            "(ROW (MAX db:t db:t.day))",
            "'2011-02-30'",
            {"skip_misfits": True},
            ["2011-01-05"],
        ),
        (
            "team,name\nSales,a\n,b\n,c\nLegal,d\n,e\n",
            '(ROW (COUNT (JOIN db:t.team "Sales")))',
            "merged cells",
            {"fill_down": {"t.team": True}},
            ["3"],
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_the_owner_says(text, form, message, option, expected):
    with pytest.raises(kbqa.InputError, match=f"{message}.*kb.{min(option)}"):
        asked(text, form)
    assert asked(text, "(COUNT db:t)").notices == []
    assert asked(text, form, **option).rows == [expected]


def test_the_year_of_an_ambiguous_date_is_not_in_doubt():
    assert asked("name,day\na,3/2/2011\nb,1/4/2012\n", "(COUNT (WITHIN db:t.day 2012))") == ["1"]


def test_a_question_is_declined_with_the_cause():
    answer = kbqa.ask(
        write("fees.csv", "name,amount\na,5\nb,7\nc,6 or 7\n"), "what is the total amount?"
    )
    assert answer.declined and "'6 or 7'" in answer.reason


def test_a_column_is_typed_from_all_its_cells():
    rows = [f"{n},{n % 9 + 1},{n + 10000},1/{n % 9 + 1}/2020" for n in range(9000)]
    rows[7001] = "7001,2.5,06800,25/12/2020"
    text = "\n".join(["id,n,area,day", *rows])
    total = sum(n % 9 + 1 for n in range(9000) if n != 7001) + 2.5
    form = "(ROW (SUM db:t db:t.n) (MIN db:t db:t.area) (MAX db:t db:t.day))"
    assert asked(text, form).rows == [[str(total), "06800", "2020-12-25"]]


def test_years_of_two_digits():
    found = asked("name,born\na,4/15/55\nb,11/28/03\n", "(JOIN (R db:t.born) db:t)")
    assert found == ["1955-04-15", "2003-11-28"] and "two digits" in found.notices[0]


def test_dates_that_are_numbers():
    text = "name,due date,paid date\na,45031,20230415\nb,44893,20221128\n"
    both = "(AND (WITHIN db:t.due_date 2023-04-15) (WITHIN db:t.paid_date 2023-04-15))"
    assert asked(text, both) == ["urn:kbqa:id/t=a"]


def test_headers():
    assert "no header" in asked("1,Ann,2021-03-04\n2,Bo,2022-05-06\n", "db:t").notices[0]
    assert len(asked("1,Ann,2021-03-04\n2,Bo,2022-05-06\n", "db:t")) == 2
    years = '"Source","Bank",\n\n"Land","Code","Topic","2019","2020",\n"A","a","p","1","2",\n'
    assert asked(years, "(SUM db:t db:t.2020)") == ["2"]
    assert asked(
        "n,n,rowid,\n1,2,3,4\n", "(TABLE db:t db:t.n db:t.n_ db:t.rowid db:t.column_4)"
    ).rows == [list("1234")]
    assert asked("title\nRain\nStop; Look\nEmbers\n", "(COUNT db:t)") == ["3"]


def test_cells_that_are_lists():
    text = 'title,genres,city\na,Drama,"Salem, OR"\nb,"Comedy, Drama","Troy, NY"\nc,Comedy,Salem\n'
    genres = "(TABLE (JOIN (R db:t.genres) db:t) IT (COUNT (JOIN db:t.genres IT)))"
    assert asked(text, genres).rows == [["Comedy", "2"], ["Drama", "2"]]
    assert asked(text, '(COUNT (JOIN db:t.city "Salem"))') == ["1"]
    assert asked(text, '(COUNT (JOIN db:t.genres "Drama"))', lists={}) == ["1"]


def test_files_that_are_parts_of_one_table():
    write("shop/sales_2022.csv", "product,amount\nKettle,30\n")
    write("shop/sales_2023.csv", "product,amount\nKettle,35\nMixer,1.5\n")
    for name in ("stock", "stock (1)"):
        write(f"shop/{name}.csv", "product,count\nKettle,3\n")
    found = kbqa.query("shop", "(SUM db:sales db:sales.amount)")
    assert found == ["66.5"] and "sales_2022, sales_2023" in found.notices[0]
    others = "(ROW (COUNT (JOIN db:sales.year 2023)) (COUNT db:sales_2022) (COUNT db:stock))"
    assert kbqa.query("shop", others).rows == [["2", "1", "1"]]


def test_answers_follow_a_file_and_schema_yaml_keeps_a_column_as_text():
    write("shop/parts.csv", "name,size\nBolt,1.10\nNut,1.1\n")
    kbqa.init("shop", "data", questions=10)
    run = kbqa.load("data")
    assert run.ask("how many parts are there?").answer == ["2"]
    write("shop/parts.csv", "name,size\nBolt,1.10\nNut,1.1\nWasher,2.0\n")
    assert run.ask("what is the size of the Washer?").answer == ["2"]
    schema = Path("data/schema.yaml")
    write(schema, schema.read_text().replace("value: float", "value: text"))
    assert run.ask("what is the size of the Bolt?").answer == ["1.10"]


def test_a_code_page_is_named_and_can_be_set():
    Path("t.csv").write_bytes("name,n\nŁódź,1\n".encode("cp1250"))
    assert "kb.encoding" in kbqa.query("t.csv", "db:t").notices[0]
    names = kbqa.query("t.csv", "(JOIN (R rdfs:label) db:t)", overrides={"kb.encoding": "cp1250"})
    assert names == ["Łódź"] and not names.notices


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "x"}, "no CSV, TSV, Parquet or Excel file"),
        ({"a.csv": "x,y\n1,2\n1,2,3\n"}, "a.csv:3: more cells"),
        ({"a.csv": 'x,y\n1,2\n"3,4\n5,6\n'}, "a.csv:4: not valid CSV"),
        ({"a.csv": "x,y\n1,2\n", "b.csv": ""}, "b.csv: the file is empty"),
        ({"a.csv": "a;b|c\nx;y|z\n"}, "a.csv:1: it is unclear what separates"),
        ({"a.parquet": "x,y\n"}, r"a\.parquet"),
        ({"a.xlsx": "x,y\n"}, "a.xlsx: not a workbook"),
    ],
)
def test_bad_files_are_named(files, message):
    for name, text in files.items():
        write(f"shop/{name}", text)
    with pytest.raises(kbqa.InputError, match=message):
        kbqa.query("shop", "(COUNT db:a)")
