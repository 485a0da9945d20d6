"""`kbqa init` merges an Ossie file into schema.yaml, and proposes what it sees. Model-written."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import kbqa
from helpers import PREFIXES, write
from kbqa.config.document import dump_yaml, parse_yaml
from kbqa.data.schema_file import read_schema_file
from kbqa.onboarding.editing import with_values

SHOP = """
CREATE TABLE client (c_key INTEGER PRIMARY KEY, name TEXT, state TEXT, staff INTEGER);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, cost REAL, weight_kg REAL,
    "Price ($)" REAL, min_stock INTEGER);
CREATE TABLE sale (id INTEGER PRIMARY KEY, who INTEGER, product_id REFERENCES product,
    qty INTEGER, cents INTEGER, due DATE, sent DATE, state TEXT, priority INTEGER, paid TEXT);
INSERT INTO client VALUES (51, 'Ida Moss', 'CA', 2), (52, 'Joe Kemp', 'OR', 8),
    (53, 'Kit Lowe', 'OR', 30);
INSERT INTO product VALUES (1, 'Kettle', 10, 1.5, 40, 1), (2, 'Teapot', 4, 0.7, 18, 1);
INSERT INTO sale VALUES (1, 51, 1, 2, 4000, '2024-01-05', '2024-01-04', 'S', 1, 'Y'),
    (2, 52, 2, 1, 1850, '2024-02-01', '2024-02-09', 'R', 2, 'N'),
    (3, 52, 1, 3, 3900, '2024-03-01', '2024-03-01', 'S', 1, 'Y');
"""
MODEL = """\
version: 0.2.0.dev0
semantic_model:
- name: shop
  ai_context: {instructions: Be brief.}
  datasets:
  - name: sales
    source: warehouse.public.SALE
    primary_key: [id]
    description: One row for each product sold.
    ai_context: {synonyms: [purchase]}
    fields:
    - {name: buyer, expression: {dialects: [{dialect: ANSI_SQL, expression: who}]}}
    - name: quantity
      expression: {dialects: [{dialect: ANSI_SQL, expression: qty}]}
      ai_context: {synonyms: [pieces]}
    - name: amount
      expression:
        dialects:
        - {dialect: MDX, expression: '[Measures].[Amount]'}
        - {dialect: SNOWFLAKE, expression: qty * cents / 100.0}
    - {name: is_late, expression: {dialects: [{dialect: ANSI_SQL, expression: sent > due}]}}
  - name: client
    source: client
    fields:
    - {name: number, expression: {dialects: [{dialect: ANSI_SQL, expression: c_key}]}}
  - {name: product, source: SELECT * FROM product}
  relationships:
  - {name: bought_by, from: sales, to: client, from_columns: [buyer], to_columns: [number]}
  metrics:
  - name: revenue
    description: What the sales brought in.
    ai_context: {synonyms: [takings]}
    expression: {dialects: [{dialect: ANSI_SQL, expression: SUM(sales.amount)}]}
  - name: profit
    expression:
      dialects: [{dialect: ANSI_SQL, expression: SUM(sales.amount - sales.quantity * product.cost)}]
  - name: revenue_per_client
    expression:
      dialects:
      - {dialect: ANSI_SQL, expression: SUM(sales.amount) / COUNT(DISTINCT sales.buyer)}
"""
SCHEMA = Path("shop/schema.yaml")


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    path = tmp_path_factory.mktemp("definitions") / "shop.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(SHOP)
    return path


@pytest.fixture
def init(database):
    def run(model=None):
        file = model and write("model.yaml", model if isinstance(model, str) else json.dumps(model))
        return kbqa.init(database, "shop", questions=10, definitions=file)

    return run


def edit(old, new):
    text = SCHEMA.read_text()
    assert text.count(old) == 1
    SCHEMA.write_text(text.replace(old, new))


def value(form):
    (found,) = kbqa.query("shop", form)
    return found


def left_out(notes):
    return {key.split()[3]: text for key, text in notes.items() if "(line" in key}


def test_words_links_and_terms_are_merged_and_give_the_figures_of_their_sql(init):
    notes = init(MODEL)
    stored = read_schema_file(SCHEMA)
    sale, quantity = stored.classes["db:sale"], stored.relations["db:sale.qty"]
    assert (sale.label, sale.also) == ("sales", ("purchase", "sale"))
    assert sale.description == "One row for each product sold."
    assert (quantity.label, quantity.also) == ("quantity", ("pieces", "qty"))
    assert stored.kb["links"]["sale.who"] == "client.c_key"
    assert stored.relations["db:sale.who"].range == "db:client"
    assert stored.terms["revenue"].also == ("takings",)
    assert value("(SUM db:sale term:revenue)") == "215.5"
    assert value("(SUM db:sale term:profit)") == "161.5"
    assert value("(SUM db:sale term:revenue_per_client)") == "107.75"
    assert value("(COUNT term:late)") == "1"
    assert not left_out(notes)
    unused = notes["left out, as kbqa has no use for them"]
    assert unused == "ai_context.instructions (1), primary_key (1)"
    assert kbqa.ask("shop", "How many purchases does Joe Kemp have?").answer == ["2"]


def test_a_later_version_of_the_format_is_read_from_json(init):
    fields = [{"name": "cents", "expression": {"sql": "cents * qty"}}]
    metrics = [
        {"name": "gross", "description": "💶", "expression": {"sql": "SUM(cents)"}},
        {"name": "list_total", "expression": {"sql": "SUM(source.cents)"}},
        {"name": "sale_count", "expression": {"sql": "COUNT(*)"}},
    ]
    mean = {"name": "basket", "expression": {"sql": "AGG(s.gross) / AGG(s.sale_count) + 1"}}
    datasets = [{"name": "s", "source": "sale", "fields": fields, "metrics": metrics}]
    init({"version": "0.3.0.dev0", "name": "shop", "datasets": datasets, "metrics": [mean]})
    totals = [value(f"(SUM db:sale term:{name})") for name in ("gross", "list_total", "basket")]
    assert read_schema_file(SCHEMA).terms["gross"].description == "💶"
    assert totals[:2] == ["21550", "9750"] and totals[2].startswith("7184.33")


def test_what_cannot_be_used_is_named_with_its_line_and_the_rest_is_taken(init):
    model = yaml.safe_load(MODEL)
    shop = model["semantic_model"][0]
    faulty = {
        "running": ("SUM(SUM(sales.qty)) OVER (ORDER BY sales.due)", "window function"),
        "typo": ("SUM(sales.quantty)", "has no column quantty"),
        "circle": ("circle_2 + 1", "defined by itself"),
        "circle_2": ("circle * 2", "defined by itself"),
        "broken": ("SUM(sales.qty", "not a SQL expression"),
        "two": ("SUM(sales.qty); DROP TABLE sale", "not a SQL expression"),
        "deep": ("(" * 2000 + "1" + ")" * 2000, "not a SQL expression"),
        "apart": ("SUM(client.staff) / SUM(product.cost)", "no links lead"),
        "per_head": ("SUM(sales.qty) / SUM(client.staff)", "every row of client"),
        "of_recent": ("SUM(recent.qty)", "recent, which is left out"),
        "plain": ("sales.qty", "must have an aggregate"),
        "rows": ("COUNT(*)", "which dataset"),
        "last_sent": ("MAX(sales.sent)", "must give numbers"),
    }
    shop["metrics"] += [{"name": n, "expression": {"sql": sql}} for n, (sql, _) in faulty.items()]
    shop["metrics"] += [
        {"name": "cube", "expression": {"dialects": [{"dialect": "MDX", "expression": "[x]"}]}},
        {"name": "some", "expression": {"sql": "SUM(sales.qty)"}, "filter": "qty > 1"},
    ]
    shop["datasets"] += [
        {"name": "recent", "source": "SELECT * FROM sale WHERE due > '2024-02-01'"},
        {"name": "depot", "source": "warehouse.depot"},
        {"name": "payer", "source": "client", "ai_context": {"synonyms": ["debtor"]}},
    ]
    link = {"from": "sales", "to": "client", "to_columns": ["c_key"]}
    shop["relationships"] += [
        {"name": "wrong", "from_columns": ["product_id"], **link},
        {"name": "computed", "from_columns": ["amount"], **link},
    ]
    expected = {name: reason for name, (_, reason) in faulty.items()} | {
        "cube": "only in MDX",
        "some": "the key `filter`",
        "recent": "is a query",
        "depot": "no table warehouse.depot",
        "payer": "several datasets",
        "wrong": "the database declares",
        "computed": "a link needs a column",
    }
    text = yaml.safe_dump(model, sort_keys=False)
    notes = init(text)
    reasons = left_out(notes)
    assert reasons.keys() == expected.keys()
    assert {name: text for name, text in reasons.items() if expected[name] not in text} == {}
    line = text.splitlines().index("  - name: typo") + 1
    assert f"left out, metric typo (line {line})" in notes
    terms = read_schema_file(SCHEMA).terms
    assert terms.keys() == {"revenue", "profit", "revenue per client", "amount", "late"}
    assert "debtor" not in SCHEMA.read_text()


def test_a_repeat_takes_what_the_file_changed_and_keeps_what_the_owner_did(init):
    init(MODEL)
    first = SCHEMA.read_text()
    assert "kept, though the graph suggests otherwise" not in init(MODEL)
    init()
    assert SCHEMA.read_text() == first

    edit("also: [pieces, qty]", "also: [qty, mine]")
    edit("One row for each product sold.", "My own words")
    edit("SUM((qty * cents / 100.0) - qty * product.cost)", "SUM(qty)")
    edit(
        "terms:\n",
        "terms:\n  # ours\n  big:   # agreed in May\n    of: db:sale\n    where: qty > 2\n",
    )
    edit(next(line for line in first.splitlines(True) if line.startswith("  late:")), "")
    newer = MODEL.replace("100.0", "200.0").replace("[takings]", "[turnover]")
    notes = init(newer.replace("product sold", "sale").replace("revenue_per_client", "spend"))
    stored = read_schema_file(SCHEMA)
    assert value("(SUM db:sale term:revenue)") == "107.75"
    assert stored.terms["revenue"].also == ("turnover",)
    assert stored.terms["profit"].expression == "SUM(qty)" and "late" not in stored.terms
    assert stored.relations["db:sale.qty"].also == ("qty", "mine")
    assert stored.classes["db:sale"].description == "My own words"
    assert "  # ours\n  big:   # agreed in May\n    of: db:sale\n" in SCHEMA.read_text()
    assert left_out(notes).keys() == {"profit", "is_late"}
    assert notes["kept as you edited them, though the file differs"] == "`description` of db:sale"
    assert notes["kept, though the file no longer gives them"] == "revenue per client"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    source: client\n", "", r"model.yaml:22: .*datasets.1.source: this key is needed"),
        ("[buyer]", "[buyer, qty]", r"model.yaml:28: .*as many columns each"),
        ("name: profit", "name: Revenue", r"given twice, at .*model.yaml:30 and .*model.yaml:34"),
        ("[takings]", "takings", r"model.yaml:32: .*synonyms"),
        ("semantic_model:", "ontology:", r"model.yaml: not an Ossie semantic model"),
        ("  metrics:", "\tmetrics:", r"model.yaml:29: not valid YAML"),
    ],
)
def test_a_file_that_breaks_the_specification_is_refused_before_anything_is_written(
    init, old, new, message
):
    with pytest.raises(kbqa.InputError, match=message):
        init(MODEL.replace(old, new))
    assert not Path("shop").exists()


def test_a_relationship_replaces_a_guessed_link_of_files_but_not_the_owners():
    write("data/client.csv", "id,name\n51,Ida Moss\n52,Joe Kemp\n")
    write("data/firm.csv", "id,name\n51,Acme\n52,Zed\n")
    write("data/Our Sales.csv", "id,Client ID,qty\n1,51,2\n2,52,1\n3,52,7\n")
    link = {"from": "s", "to": "f", "from_columns": ["Client ID"], "to_columns": ["id"]}
    datasets = [{"name": "s", "source": 'dw."Our Sales"'}, {"name": "f", "source": "firm"}]
    model = {"name": "m", "datasets": datasets, "relationships": [{"name": "r", **link}]}
    file = write("model.json", json.dumps(model))
    assert "client.id (guessed)" in kbqa.init("data", "shop", questions=10)["links"]
    notes = kbqa.init("data", "shop", questions=10, definitions=file)
    assert notes["links"] == "our_sales.client_id -> firm.id"
    assert notes["version of the file"].startswith("none")
    assert read_schema_file(SCHEMA).relations["db:our_sales.client_id"].range == "db:firm"
    edit("client_id: firm.id", "client_id: client.id")
    notes = kbqa.init("data", "shop", questions=10, definitions=file)
    assert notes["links"].startswith("our_sales.client_id -> client.id")
    assert "`link` of our_sales.client_id" in notes.values()


def test_init_proposes_units_and_codes_and_keeps_the_names_that_the_owner_gives(init):
    notes = init()
    relations = read_schema_file(SCHEMA).relations
    proposed = {n: e.units or e.values for n, e in relations.items() if e.units or e.values}
    assert proposed == {
        "db:product.weight_kg": ("kg",),
        "db:product.price": ("$",),
        "db:sale.cents": ("cents",),
        "db:sale.state": {"R": (), "S": ()},
        "db:sale.priority": {"1": (), "2": ()},
    }
    assert all({"units", "values"} & {*relations[name].guessed} for name in proposed)
    assert notes["codes to name under `values`"] == "sale.state, sale.priority"
    edit("{R: [], S: []}", "{R: returned, S: [shipped, sent]}")
    own = "terms:\n  big: {of: 'db:sale', where: qty > 2}  # agreed in May\n"
    SCHEMA.write_text(SCHEMA.read_text() + own)
    edited = SCHEMA.read_text()
    assert init()["codes to name under `values`"] == "sale.priority"
    assert SCHEMA.read_text() == edited


def test_a_graph_gets_proposals_and_has_no_tables_for_an_ossie_file():
    facts = (
        f':r{n} a :Run; rdfs:label "Run {n}"; :durationSeconds {60 * n}; :status "{"AB"[n % 2]}" .'
        for n in range(1, 9)
    )
    graph = write("runs.ttl", PREFIXES + "\n".join(facts))
    notes = kbqa.init(graph, "runs", questions=10)
    assert notes["units in names"] == "durationSeconds (seconds)"
    assert notes["codes to name under `values`"] == "status"
    with pytest.raises(kbqa.InputError, match="this graph has none"):
        kbqa.init(graph, "runs", definitions=write("model.yaml", MODEL))


TEXTS = st.sampled_from(["a", "é😀 #1", "x: y", "two\nlines", "1", "", "'", "[b], c"])
KEYS = st.sampled_from(["a", "db:b", "é😀", "0", "late order"])
VALUES = st.recursive(
    TEXTS | st.lists(TEXTS, max_size=2), lambda inner: st.dictionaries(KEYS, inner), max_leaves=6
)
DOCUMENTS = st.dictionaries(KEYS, VALUES, min_size=1)


@settings(max_examples=150)
@given(DOCUMENTS, DOCUMENTS, st.booleans())
def test_an_edit_gives_the_new_values_and_keeps_every_comment(old, new, is_flow):
    old = json.loads(json.dumps(old).replace("two\\nlines", "two"))
    blocks = [dump_yaml({key: value}) for key, value in old.items()]
    if is_flow:
        blocks = [dump_yaml({k: v}, flow=True).strip()[1:-1] for k, v in old.items()]
    lines = "\n".join(block.strip() for block in blocks).split("\n")
    edited = with_values("".join(f"{text}  # note {n}.\n" for n, text in enumerate(lines)), new)
    assert parse_yaml(edited, "").plain() == new
    assert all(f"# note {n}." in edited for n in range(len(lines)))
