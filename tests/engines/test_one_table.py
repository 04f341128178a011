"""Every engine reads the same table, whatever happened to the lake."""

import contextlib
import random
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from engines import story
from engines.questions import TOTALS, by_sql
from engines.tools import HERE, WITH_PACKAGE, ClickHouse, Shell, programs

from harness.clock import Clock
from harness.lake import Lake
from harness.product import Actionlog
from harness.project import installed
from harness.stores import S3Lake

pytestmark = pytest.mark.slow

# The functions of ways.py, and the environment that each needs.
ENVIRONMENTS = {
    "duckdb_ddl": "catalog",
    "duckdb_package": "analyst",
    "polars_files": "analyst",
    "polars_package": "analyst",
    "pyarrow_package": "analyst",
    "spark_ddl": "spark",
    "spark_package": "spark",
    "spark_delta": "spark",
    "deltalake_arrow": "delta",
    "deltalake_sql": "delta",
}
WAYS = [*ENVIRONMENTS, "clickhouse_ddl"]
OWN_PARQUET_READERS = ["duckdb_ddl", "polars_files", "spark_ddl", "deltalake_sql", "clickhouse_ddl"]


class Engines:
    """Starts each on first use. They end when `stack` closes."""

    def __init__(self, stack):
        self._stack = stack
        self._running = {}

    def ask(self, actionlog, lake, way, questions):
        """An Arrow table for each question."""
        engine, _, kind = way.partition("_")
        ddl = actionlog.run("schema", lake=lake, ddl=engine).stdout if kind == "ddl" else None
        if engine == "clickhouse":
            return self._ask_clickhouse(actionlog.folder, lake, ddl, questions)
        files = [str(actionlog.folder / f"answer-{number}") for number in range(len(questions))]
        done = actionlog.folder / "done"
        asked = {"way": way, "uri": str(lake), "env": lake.env, "ddl": ddl, "done": str(done)}
        asked["questions"] = [[file, *question] for file, question in zip(files, questions, strict=True)]
        process = self._process(ENVIRONMENTS[way])
        process.tell(asked)
        process.wait_for(done.exists, f"{way} answered", 300)
        return [pa.ipc.open_stream(file).read_all() for file in files]

    def _process(self, name):
        if name not in self._running or self._running[name].code is not None:
            tools = programs("analyst", name) if name == "catalog" else installed("environment", name) / "bin"
            env = {"PYTHONPATH": f"{WITH_PACKAGE['PYTHONPATH']}:{HERE.parent}", "LC_ALL": "C.UTF-8"}
            if name == "spark":
                jars = [f"{installed('jars', each)}/*" for each in ("delta-spark", "analyst-s3a")]
                java = installed("environment", "java") / "lib/jvm"
                env |= {"JAVA_HOME": str(java), "SPARK_JARS": ":".join(jars), "SPARK_LOCAL_IP": "127.0.0.1"}
            process = Shell([tools / "python", HERE / "ways.py"], env)
            self._running[name] = self._stack.enter_context(process)
        return self._running[name]

    @staticmethod
    def _ask_clickhouse(folder, lake, ddl, questions):
        answer = folder / "answer"

        def run(query):
            clickhouse.run(f"INSERT INTO FUNCTION file('{answer}', ArrowStream) {query}")
            table = pa.ipc.open_stream(answer.read_bytes()).read_all()
            answer.unlink()
            return table

        with ClickHouse(folder / "clickhouse", lake.env) as clickhouse:
            clickhouse.run(ddl)
            return [by_sql(run)(*question) for question in questions]


@pytest.fixture(scope="module")
def engines():
    with contextlib.ExitStack() as stack:
        yield Engines(stack)


@pytest.fixture(scope="module", params=["local", "s3"])
def told(request, tmp_path_factory):
    """The story's lake, the rows that it must hold, and their seed."""
    given = request.config.getoption("--seed")
    seed = random.SystemRandom().randrange(2**31) if given is None else given
    folder = tmp_path_factory.mktemp("story")
    with contextlib.ExitStack() as stack:
        actionlog = Actionlog(folder, stack)
        if request.param == "s3":
            lake = S3Lake(actionlog, request.getfixturevalue("s3"))
        else:
            lake = Lake(actionlog, folder / "lake")
        print(f"Repeat with --seed {seed}")
        expected = story.tell(actionlog, lake, Clock(folder / "clock"), seed)
        if request.param == "s3":
            lake.wait_for_no_empty_partition()
        yield lake, expected, seed


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """A sealed lake with one large file."""
    folder = tmp_path_factory.mktemp("loaded")
    with contextlib.ExitStack() as stack:
        actionlog = Actionlog(folder, stack)
        lake, clock = Lake(actionlog, folder / "lake"), Clock(folder / "clock").set("2024-03-01 10:05")
        collector = actionlog.serve(folder / "log", clock=clock)
        actionlog.run("load", url=collector.url, events=150_000, actions=1, batch=100, connections=2, seed=1)
        collector.stop()
        actionlog.compact_once(folder / "log", lake, clock=clock.advance(3600))
    return lake


def totals_of(rows):
    """In plain Python, by partition."""
    partitions = defaultdict(list)
    for row in rows.to_pylist():
        partitions[row["day"], row["hour"], row["action"]].append(row)

    def total(rows, column, function):
        found = [row[column] for row in rows if row[column] is not None]
        return {"count": len, "sum": sum, "max": max}[function](found)

    return {key: [total(rows, *each) for each in TOTALS] for key, rows in partitions.items()}


def totals_in(answer):
    """Engines differ on whether a sum of nothing is null or 0."""
    rows = answer.to_pylist()
    totals = {
        (row["day"], row["hour"], row["action"]): [row["_".join(each)] or 0 for each in TOTALS]
        for row in rows
    }
    assert len(totals) == len(rows)
    return totals


def assert_same_rows(way, found, expected):
    assert len(found) == len(expected)
    found = found.select(expected.column_names).cast(expected.schema).sort_by("id")
    for field, column in zip(expected.schema, expected.sort_by("id").columns, strict=True):
        if way == "clickhouse_ddl" and pa.types.is_list(field.type):
            # Its arrays cannot be null.
            column = pc.fill_null(column, pa.scalar([], field.type))
        assert found[field.name].equals(column), field.name


@pytest.mark.parametrize("way", WAYS)
def test_counts_sums_and_values_are_those_of_the_events(engines, actionlog, told, way):
    lake, expected, seed = told
    print(f"Repeat with --seed {seed}")
    questions = [("rows", None), ("totals", None), *(("totals", action) for action in story.ACTIONS)]
    rows, totals, *by_action = engines.ask(actionlog, lake, way, questions)

    worked_out = totals_of(expected)
    assert totals_in(totals) == worked_out
    for action, answer in zip(story.ACTIONS, by_action, strict=True):
        assert totals_in(answer) == {key: each for key, each in worked_out.items() if key[2] == action}
    assert_same_rows(way, rows, expected)


@pytest.mark.parametrize("way", OWN_PARQUET_READERS)
def test_a_large_file_reads_as_in_pyarrow(engines, actionlog, loaded, way):
    (file,) = map(pq.ParquetFile, loaded.files())
    group = file.metadata.row_group(0)
    encodings = {name for number in range(group.num_columns) for name in group.column(number).encodings}
    assert {"DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "RLE_DICTIONARY"} <= encodings
    assert (file.metadata.num_rows, file.num_row_groups > 1) == (150_000, True)
    (rows,) = engines.ask(actionlog, loaded, way, [("rows", None)])
    assert_same_rows(way, rows, file.read())
