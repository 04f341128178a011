"""Any table comes back whole, whether its cells go straight to columns or, under a plan, through JSON."""

import csv
import io
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.importing import EXPORTED_TIME, TIME, Importer, json_lines, row

PIECES = ["a", "é", "تهران", "😀", '"', "\\", "\n", "\t", "\x00", "\x01", ",", "}", " ", "12", "w" * 9000]
NAMES = ["plain", "Two Words", 'quo"te', "back\\slash", "شهر", "source", "_own", "context", "k" * 1100]
# More than an action may have, so that some go to `extra`.
WIDE = 520


@pytest.fixture
def importer(actionlog, lake):
    return Importer(actionlog, lake)


def as_csv(rows, names):
    file = io.StringIO()
    writer = csv.DictWriter(file, names, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def as_parquet(rows, names):
    file = io.BytesIO()
    pq.write_table(pa.table({name: [each.get(name) for each in rows] for name in names}), file)
    return file.getvalue()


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


FLAGS = {
    "action_field": "action",
    "id_field": "id",
    "time_field": "timestamp",
    "device_field": "device_id",
    "user_field": "user_id",
    "session_field": "session_id",
}
# What the mapping or an export gives a meaning to, and some that only look so.
NEIGHBOURS = [
    *FLAGS.values(),
    "received_at",
    "writeKey",
    "source",
    "sent_at",
    "_id",
    "id.x",
    "context.os",
    "n",
]
ODD_CELLS = [
    "",
    "7",
    'quo"te',
    "é",
    "x" * 1100,
    "y" * 17_000,
    "true",
    '{"a":1}',
    "__HIVE_DEFAULT_PARTITION__",
    None,
]
TIMES = [
    TIME,
    "2024-03-01 11:15",
    "1709288100",
    "1 Mar 2024 10:15",
    "2024-03-01T13:45:00+03:30",
    "9999-01-01",
]


def random_layout(dice):
    """Flags, the folders above the file, and its rows."""
    flags, columns, folders = {}, {}, []
    for flag, own in FLAGS.items():
        name = own
        if dice.random() < 0.3:
            flags[flag] = name = f"their_{own}" if dice.random() < 0.9 else dice.choice(NEIGHBOURS)
        elif own not in ("action", "timestamp") and dice.random() < 0.3:
            continue
        columns[name] = TIMES if own == "timestamp" else [f"{own}{number}" for number in range(9)]
    if dice.random() < 0.3:
        columns[dice.choice(NEIGHBOURS)] = TIMES
    if dice.random() < 0.3:
        folders.append(f"{dice.choice([*columns, 'shop'])}=north")
        if dice.random() < 0.7:
            columns.pop(folders[0].partition("=")[0], None)
    if dice.random() < 0.2:
        flags["action"] = "given"
        if dice.random() < 0.7:
            columns.pop("action", None)
    rows = [
        {name: dice.choice(ODD_CELLS if dice.random() < 0.05 else usual) for name, usual in columns.items()}
        for _ in range(30)
    ]
    return flags, folders, rows


def in_order(event):
    return json.dumps(event, sort_keys=True)


def test_fields_are_found_alike_with_and_without_json(actionlog, seed):
    dice = random.Random(seed)
    (actionlog.folder / "plan.toml").write_text('[privacy]\ndrop = ["absent"]\n')
    stored = 0
    for turn in range(25):
        flags, folders, rows = random_layout(dice)
        content = dice.choice([as_csv, as_parquet])(rows, list(rows[0]))
        Importer(actionlog, None).write(content, "/".join([f"in{turn}", *folders, "table"]))
        results = []
        for lake, plan in ((f"plain{turn}", {}), (f"planned{turn}", {"plan": "plan.toml"})):
            report = actionlog.spawn("import", f"in{turn}", lake=lake, **flags, **plan)
            lines = [] if report.wait() else actionlog.run("export", lake=lake).stdout.splitlines()
            results.append((report.stdout, sorted(map(json.loads, lines), key=in_order)))
        assert results[0] == results[1], (turn, flags, folders)
        stored += len(lines)
    assert stored > 100


def test_a_column_may_outgrow_its_few_values(importer):
    rows = [row(n=number, few=f"v{number % 3}", many=f"v{number % 400}") for number in range(900)]
    assert importer.load(as_parquet(rows, list(rows[0]))) == (len(rows), 0, 0)
    assert sorted(importer.events(), key=lambda event: event["n"]) == [
        each | {"timestamp": EXPORTED_TIME} for each in rows
    ]
