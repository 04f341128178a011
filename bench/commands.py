"""The part `commands`: the compactor on every shape of traffic, and each command, at two sizes."""

import contextlib
import dataclasses
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb
import pyarrow
import pyarrow.fs

from bench import product
from bench.compactor import DUCKDB, CompactorRuns, clock_set_back, link_or_copy
from bench.contest import Contender, Figures, Results, at_a_tenth, compete, cost, peer_of
from bench.duckdb_peer import SETTINGS, literal
from bench.lake import check_count, check_rows
from bench.options import Options
from bench.plan import PRIVACY, plan_for
from bench.processes import Command, Process, free_port
from bench.project import ROOT, SAMPLES
from bench.shapes import MAKERS, REFERENCE, Shape, prepare_shape

COMPACT = "compact, "
ZOZO = SAMPLES / "zozo-impressions.csv"
TABLES = ("csv", "parquet")
ALL_TIME = ["--from", "2000-01-01", "--to", "2100-01-01"]
S3_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "actionlog",
    "AWS_SECRET_ACCESS_KEY": "actionlog-secret",
    "AWS_REGION": "us-east-1",
}
PEER_SCRIPT = f"import duckdb, sys; duckdb.connect(config={SETTINGS!r}).execute(sys.argv[1])"

Run = Callable[[Path], Figures]


class CommandRuns:
    """On one shape at one size. What the runs need is made on first use, in `scratch`."""

    def __init__(self, options: Options, shape: Shape, scratch: Path) -> None:
        self.options = dataclasses.replace(options, events=shape.events)
        self.options_of_workload = options
        self.shape, self.scratch = shape, scratch
        self.compactor = CompactorRuns(self.options, shape.inputs)

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (self.scratch / name).exists():
            make(self.scratch / name)
        return self.scratch / name

    def log(self) -> Path:
        return self._made("log", lambda path: self.compactor.fill(path, clock_set_back(self.scratch)))

    def plan(self) -> Path:
        sample = prepare_shape(self.options_of_workload, REFERENCE, self.options_of_workload.events // 10)
        return self._made("plan.toml", lambda path: path.write_text(plan_for(sample.inputs.requests)))

    def lake(self) -> Path:
        return self._made("lake", lambda path: self._compact(path, [], self.scratch))

    def _timed(self, command: Command, env: dict[str, str] | None = None) -> tuple[Figures, str]:
        with Process(command, env) as process:
            process.finish()
            figures = cost(self.shape.events, self.shape.bytes, process.cpu_seconds(), process.peak_mib())
            return figures, process.last_output()

    def _ours(self, *words: str | int | Path, env: dict[str, str] | None = None) -> tuple[Figures, str]:
        return self._timed(product.command(self.options, *words), env)

    def _compact(
        self, lake: str | Path, flags: Command, folder: Path, env: dict[str, str] | None = None
    ) -> Figures:
        log = shutil.copytree(self.log(), folder / "own-log", copy_function=link_or_copy)
        words: Command = ["compact", "--log", log, "--lake", lake, "--once", "--threads", 1, *flags]
        figures, _ = self._ours(*words, env=env)
        _, status = self._ours("status", "--lake", lake, "--json", env=env)
        check_count(sum(hour["rows"] for hour in json.loads(status)["hours"]), self.shape.events, "rows")
        return figures

    def compact(self, folder: Path) -> Figures:
        return self._compact(folder / "lake", [], folder)

    def compact_under_plan(self, folder: Path) -> Figures:
        return self._compact(folder / "lake", ["--plan", self.plan()], folder)

    def compact_to_s3(self, folder: Path) -> Figures:
        with running_s3(folder / "s3") as endpoint:
            return self._compact(
                "s3://lake/bench", [], folder, S3_ENVIRONMENT | {"ACTIONLOG_S3_ENDPOINT": endpoint}
            )

    def duckdb_compacts(self, folder: Path) -> Figures:
        with self.compactor.warm_engine(DUCKDB, folder) as engine:
            figures = engine.run(folder)
        cpu_seconds = figures["cpu_seconds_per_million"] * self.shape.events / 1e6
        return cost(self.shape.events, self.shape.bytes, cpu_seconds, figures["peak_mib"])

    def source_file(self, form: str) -> Path:
        """The events as another system would export them. Tables are flat."""
        events = self.shape.inputs.events
        if form == "jsonl":
            return events

        def make(path: Path) -> None:
            if form in ("jsonl.gz", "jsonl.zst", "json"):
                return write_packed(events, path)
            columns = "action, COLUMNS('^(id|.*_id|timestamp|context_.*)$')"
            with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
                database.execute(f"COPY (SELECT {columns} FROM {self._files()}) TO {literal(str(path))}")

        return self._made(f"events.{form}", make)

    def _files(self) -> str:
        files = literal(f"{self.lake()}/day=*/hour=*/action=*/*.parquet")
        return f"read_parquet({files}, union_by_name = true)"

    def import_file(self, form: str, folder: Path) -> Figures:
        figures, _ = self._ours("import", self.source_file(form), "--lake", folder / "lake", "--threads", 1)
        return self._imported(form, figures, folder)

    def duckdb_imports(self, form: str, folder: Path) -> Figures:
        """A table, whose columns it finds as we do. For JSON it is the compactor's peer."""
        hours = "timestamp::DATE AS day, hour(timestamp) AS hour"
        rows = f"SELECT *, {hours} FROM {literal(str(self.source_file(form)))}"
        how = "FORMAT parquet, COMPRESSION zstd, PARTITION_BY (day, hour, action)"
        copy = f"COPY ({rows}) TO {literal(str(folder / 'lake'))} ({how})"
        copy = f"SET partitioned_write_max_open_files = 10000; {copy}"
        return self._imported(form, self._timed([sys.executable, "-c", PEER_SCRIPT, copy])[0], folder)

    def _imported(self, form: str, figures: Figures, folder: Path) -> Figures:
        check_rows(folder / "lake", self.shape.events)
        size = bytes_as_json(self.source_file(form)) if form in TABLES else self.shape.bytes
        return cost(self.shape.events, size, figures["cpu_seconds"], figures["peak_mib"])

    def import_zozo(self, folder: Path) -> Figures:
        """The sample's rows, repeated to about the size of the workload."""
        heading, *rows = ZOZO.read_bytes().splitlines(keepends=True)
        copies = max(self.shape.events // len(rows), 1)
        (folder / "zozo.csv").write_bytes(heading + b"".join(rows) * copies)
        flags = ["--action", "impression", "--time-field", "timestamp", "--threads", "1"]
        figures, _ = self._ours("import", folder / "zozo.csv", "--lake", folder / "lake", *flags)
        check_rows(folder / "lake", copies * len(rows))
        return cost(
            copies * len(rows), copies * bytes_as_json(ZOZO), figures["cpu_seconds"], figures["peak_mib"]
        )

    def export(self, folder: Path) -> Figures:
        script = 'exec "$0" export --lake "$1" > "$2"'
        figures, _ = self._timed(["sh", "-c", script, self.options.actionlog, self.lake(), folder / "out"])
        return self._with_all_lines(figures, folder / "out")

    def duckdb_exports(self, folder: Path) -> Figures:
        copy = f"COPY (FROM {self._files()}) TO {literal(str(folder / 'out'))} (FORMAT json)"
        return self._with_all_lines(self._timed([sys.executable, "-c", PEER_SCRIPT, copy])[0], folder / "out")

    def _with_all_lines(self, figures: Figures, path: Path) -> Figures:
        with path.open("rb") as file:
            check_count(sum(1 for _ in file), self.shape.events, "lines")
        return figures

    def on_lake(self, words: Command, folder: Path) -> Figures:
        lake = shutil.copytree(self.lake(), folder / "lake", copy_function=link_or_copy)
        return self._ours(*words, "--lake", lake)[0]

    def rebuild(self, folder: Path) -> Figures:
        (folder / "privacy.toml").write_text(PRIVACY)
        figures = self.on_lake(
            ["rebuild", *ALL_TIME, "--plan", folder / "privacy.toml", "--threads", 1], folder
        )
        check_rows(folder / "lake", self.shape.events)
        return figures

    def erase(self, folder: Path) -> Figures:
        device = json.loads(next(self.shape.lines()))["device_id"]
        figures = self.on_lake(["erase", "--device-id", device, "--threads", 1], folder)
        mark = f'"device_id":"{device}"'.encode()
        check_rows(folder / "lake", sum(mark not in line for line in self.shape.lines()))
        return figures

    def start(self, folder: Path) -> Figures:
        shutil.copytree(self.lake(), folder / "lake", copy_function=link_or_copy)
        shutil.copytree(self.scratch / "own-log", folder / "log", copy_function=link_or_copy)
        words: Command = ["standalone", "--data", folder, "--listen", f"127.0.0.1:{free_port()}"]
        with product.running_stage(self.options, words) as stage:
            return cost(
                self.shape.events, self.shape.bytes, stage.process.cpu_seconds(), stage.process.peak_mib()
            )

    def cases(self, shape: str) -> dict[str, tuple[Run, Run | None]]:
        """Ours, and DuckDB's if it has one."""
        cases: dict[str, tuple[Run, Run | None]] = {COMPACT + shape: (self.compact, self.duckdb_compacts)}
        if shape != REFERENCE:
            return cases
        cases[COMPACT + "under a plan"] = self.compact_under_plan, None
        cases[COMPACT + "to S3"] = self.compact_to_s3, None
        for form in ("jsonl", "jsonl.gz", "jsonl.zst", "json", *TABLES):
            peer = partial(self.duckdb_imports, form) if form in TABLES else None
            cases[f"import, {form}"] = partial(self.import_file, form), peer
        cases["import, jsonl"] = cases["import, jsonl"][0], self.duckdb_compacts
        if ZOZO.exists():
            cases["import, ZOZO"] = self.import_zozo, None
        cases["export"] = self.export, self.duckdb_exports
        cases["rebuild"] = self.rebuild, None
        cases["erase"] = self.erase, None
        for command in ("audit", "schema", "status"):
            cases[command] = partial(self.on_lake, [command]), None
        cases["start of standalone"] = self.start, None
        return cases


def bytes_as_json(table: Path) -> int:
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        query = f"SELECT sum(strlen(to_json(each))) FROM {literal(str(table))} AS each"
        return int(database.execute(query).fetchall()[0][0])


def write_packed(events: Path, path: Path) -> None:
    with events.open("rb") as source, contextlib.ExitStack() as stack:
        if path.suffix == ".json":
            out = stack.enter_context(path.open("wb"))
            out.writelines((b",", b"[")[number == 0] + line for number, line in enumerate(source))
            out.write(b"]")
        else:
            shutil.copyfileobj(source, stack.enter_context(pyarrow.output_stream(str(path))))


@contextlib.contextmanager
def running_s3(folder: Path) -> Iterator[str]:
    port = free_port(8)
    with Process([ROOT / "scripts/s3", port, folder]) as server:
        server.wait_until((folder / "ready").exists, "being ready")
        client = pyarrow.fs.S3FileSystem(
            access_key=S3_ENVIRONMENT["AWS_ACCESS_KEY_ID"],
            secret_key=S3_ENVIRONMENT["AWS_SECRET_ACCESS_KEY"],
            region="us-east-1",
            endpoint_override=f"http://127.0.0.1:{port}",
        )

        # Its first write can fail or take long, while it makes volumes.
        def takes_a_write() -> bool:
            with contextlib.suppress(OSError):
                with client.open_output_stream("lake/ready") as stream:
                    stream.write(b".")
                return True
            return False

        server.wait_until(takes_a_write, "taking a write")
        yield f"http://127.0.0.1:{port}"


def measure_commands(options: Options, scratch: Path) -> Results:
    results = Results()
    for shape in MAKERS:
        for events, label in ((options.events // 10, at_a_tenth), (options.events, str)):
            if shape != REFERENCE and not options.has_case(COMPACT + shape):
                continue
            (scratch / "made").mkdir()
            runs = CommandRuns(options, prepare_shape(options, shape, events), scratch / "made")
            contenders = []
            for name, (ours, peer) in runs.cases(shape).items():
                if options.has_case(name):
                    contenders.append(Contender(label(name), ours))
                    if peer and label is str and "duckdb" in options.only:
                        contenders.append(Contender(peer_of(name), peer))
            compete(contenders, options.runs, scratch, results)
            shutil.rmtree(scratch / "made")
    return results
