"""A table's fields are the same whether they come from their columns or, under a plan, through JSON."""

import json
import random

import pytest

from harness.importing import TIME, Importer, as_csv, as_parquet, row

PLAN = '[privacy]\ndrop = ["absent"]\n'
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
    if columns and dice.random() < 0.3:
        numeric = dice.choice(list(columns))
        rows = [each | {numeric: 1709288100 + dice.randrange(9)} for each in rows]
    return flags, folders, rows


def in_order(event):
    return json.dumps(event, sort_keys=True)


def test_fields_are_found_alike_with_and_without_json(actionlog, seed):
    dice = random.Random(seed)
    (actionlog.folder / "plan.toml").write_text(PLAN)
    stored = 0
    for turn in range(25):
        flags, folders, rows = random_layout(dice)
        content = dice.choice([as_csv, as_parquet])(rows, list(rows[0]))
        Importer(actionlog, None).write(content, "/".join([f"in{turn}", *folders, "table"]))
        results = []
        for lake, plan in ((f"plain{turn}", {}), (f"planned{turn}", {"plan": "plan.toml"})):
            report = actionlog.spawn("import", f"in{turn}", lake=lake, **flags, **plan)
            lines = [] if report.wait() else actionlog.run("export", lake=lake).stdout.splitlines()
            said = [line for line in report.stderr.splitlines() if not line.endswith("hours are done")]
            results.append((report.stdout, said, sorted(map(json.loads, lines), key=in_order)))
        assert results[0] == results[1], (turn, flags, folders)
        stored += len(lines)
    assert stored > 100


@pytest.mark.parametrize("has_plan", [False, True])
def test_a_deeper_key_is_not_the_column_that_a_flag_names(actionlog, lake, has_plan):
    importer = Importer(actionlog, lake)
    plan = {"plan": importer.write(PLAN, "plan.toml")} if has_plan else {}
    cells = row() | {"props.uid": "u"}
    assert "perhaps --user-field props.uid" in importer.refusal(
        as_csv([cells], list(cells)), user_field="uid", **plan
    )
