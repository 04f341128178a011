"""Writes files and imports them."""

import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

TIME = "2024-03-01T10:15:00Z"
EXPORTED_TIME = "2024-03-01T10:15:00.000000Z"


def row(action="view", **members):
    return {"action": action, "timestamp": TIME} | members


def json_lines(*rows):
    return "".join(json.dumps(each) + "\n" for each in rows)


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


class Importer:
    """Keyword arguments are flags, as for `Actionlog.run`."""

    def __init__(self, actionlog, lake):
        self._actionlog = actionlog
        self._lake = lake
        self.said = ""

    def write(self, content, name="input"):
        path = self._actionlog.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run(self, *places, **flags):
        """The rows stored, already there and rejected."""
        process = self._actionlog.run("import", *places, **{"lake": self._lake, "json": True} | flags)
        self.said = process.stderr
        self.report = json.loads(process.stdout)
        return tuple(self.report[count] for count in ("stored", "already_there", "rejected"))

    def load(self, content, **flags):
        return self.run(self.write(content), **flags)

    def refusal(self, content, **flags):
        """The last line of an import that must fail and store nothing."""
        process = self._actionlog.run("import", self.write(content), lake=self._lake, code=1, **flags)
        assert (self._lake.files(), self._lake.rejects()) == ([], [])
        self.said = process.stderr
        return process.stderr.splitlines()[-1]

    def events(self):
        """The lake's, by time, without what an import adds."""
        lines = self._actionlog.run("export", lake=self._lake).stdout.split("\n")[:-1]
        events = sorted(map(json.loads, lines), key=lambda event: event["received_at"])
        return [{key: event[key] for key in event if key not in ("id", "received_at")} for event in events]

    def rejects(self):
        """Sorted pairs of place and reason."""
        files = self._lake.rejects()
        return sorted((reject["detail"].partition(":")[0], reject["reason"]) for reject in files)
