"""Any table comes back whole, whether its cells go straight to columns or, under a plan, through JSON."""

import json
import random

import pytest

from harness.importing import EXPORTED_TIME, TIME, Importer, as_csv, as_parquet, json_lines, row

PIECES = ["a", "é", "تهران", "😀", '"', "\\", "\n", "\t", "\x00", "\x01", ",", "}", " ", "12", "w" * 9000]
NAMES = ["plain", "Two Words", 'quo"te', "back\\slash", "شهر", "source", "_own", "context", "k" * 1100]
# More than an action may have, so that some go to `extra`.
WIDE = 520


@pytest.fixture
def importer(actionlog, lake):
    return Importer(actionlog, lake)


def random_table(dice):
    makers = [
        lambda: "x" + "".join(dice.choices(PIECES, [30] * (len(PIECES) - 1) + [1], k=dice.randrange(6))),
        lambda: dice.randrange(-(2**62), 2**62) >> dice.randrange(63),
        lambda: dice.randrange(-(10**6), 10**6) / 64,
        lambda: dice.random() < 0.5,
    ]
    columns = {name: dice.choice(makers) for name in NAMES + [f"c{i}" for i in range(WIDE)]}
    rows = []
    for number in range(40):
        share = dice.choice([0.02, 0.5, 1])
        rows.append(row(n=number) | {name: make() for name, make in columns.items() if dice.random() < share})
    rows.append(row(n=40, long="l" * 20_000))
    return rows, ["action", "timestamp", "n", "long", *columns]


@pytest.mark.parametrize("write", [as_csv, as_parquet])
@pytest.mark.parametrize("has_plan", [False, True])
def test_any_table_comes_back_whole_and_is_known_again(importer, lake, seed, write, has_plan):
    rows, names = random_table(random.Random(seed))
    plan = {"plan": importer.write('[privacy]\ndrop = ["absent"]\n', "plan.toml")}
    first, second = (plan, {}) if has_plan else ({}, plan)
    assert importer.load(write(rows, names), **first) == (len(rows), 0, 0)
    assert lake.sql("SELECT count(extra) > 0 FROM events") == [(True,)]
    events = sorted(importer.events(), key=lambda event: event["n"])
    assert events == [each | {"timestamp": EXPORTED_TIME} for each in rows]
    assert importer.load(write(rows, names[::-1]), **second) == (0, len(rows), 0)


def test_cells_meet_columns_of_other_types(importer, lake):
    plan = importer.write('[fields]\nwhole = { type = "json" }\n', "plan.toml")
    assert importer.load(json_lines(row(price=1, code="a", whole={"a": 1})), plan=plan) == (1, 0, 0)
    cells = row(price="12", code=7, whole='say "hi"')
    assert importer.load(as_parquet([cells], list(cells))) == (1, 0, 0)
    query = "SELECT price, price__string, code, whole FROM events WHERE code = '7'"
    assert lake.sql(query) == [(12, "12", "7", json.dumps(cells["whole"]))]


def test_a_bad_cell_costs_only_its_row(importer):
    cells = [b"fine,", b"cut \xd8,\xaa", b"x" * 600_000 + b",", b"\x01" * 100_000 + b","]
    table = b"action,timestamp,a,b\n" + b"".join(b"view,%s,%s\n" % (TIME.encode(), two) for two in cells)
    assert importer.load(table) == (1, 0, 3)
    assert [reason for _, reason in importer.rejects()] == [
        "invalid_utf8",
        "event_too_large",
        "event_too_large",
    ]


def test_a_column_may_outgrow_its_few_values(importer):
    rows = [row(n=number, few=f"v{number % 3}", many=f"v{number % 400}") for number in range(900)]
    assert importer.load(as_parquet(rows, list(rows[0]))) == (len(rows), 0, 0)
    assert sorted(importer.events(), key=lambda event: event["n"]) == [
        each | {"timestamp": EXPORTED_TIME} for each in rows
    ]
