"""Runs in an engine's own environment: answers pickled calls on standard input with its Delta reader."""

import functools
import operator
import os
import pickle
import sys
import tempfile
import traceback
from datetime import datetime
from pathlib import Path

import pyarrow as pa

COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Deltalake:
    """delta-rs, through pyarrow."""

    def __init__(self, uri, env):
        from deltalake import DeltaTable

        options = {}
        if env:
            options = {name: value for name, value in env.items() if name.startswith("AWS_")}
            options |= {"AWS_ENDPOINT_URL": env["ACTIONLOG_S3_ENDPOINT"], "AWS_ALLOW_HTTP": "true"}
        self.delta = DeltaTable(uri, storage_options=options)

    def table(self):
        return self.delta.to_pyarrow_table()

    def ids_where(self, column, comparison, value):
        from pyarrow.dataset import field

        chosen = field(column).is_null() if value is None else COMPARISONS[comparison](field(column), value)
        return self.delta.to_pyarrow_dataset().to_table(["id"], filter=chosen)["id"].to_pylist()

    def files_where(self, column, comparison, value):
        from pyarrow.dataset import field

        chosen = COMPARISONS[comparison](field(column), value)
        return len(list(self.delta.to_pyarrow_dataset().get_fragments(chosen)))

    def comments(self):
        return {field.name: field.metadata.get("comment") for field in self.delta.schema().fields}

    def facts(self):
        protocol = self.delta.protocol()
        return {
            "id": self.delta.metadata().id,
            "protocol": (protocol.min_reader_version, protocol.min_writer_version),
            "operations": [commit["operation"] for commit in reversed(self.delta.history())],
            "sealed_until": self.delta.transaction_version("actionlog.sealed_until"),
        }

    def delete(self, condition):
        self.delta.delete(condition)

    def create_checkpoint(self):
        self.delta.create_checkpoint()

    def vacuum(self):
        self.delta.vacuum(retention_hours=0, dry_run=False, enforce_retention_duration=False, full=True)


def sql_condition(column, comparison, value, time="TIMESTAMP '{}'"):
    if value is None:
        return f"{column} IS NULL"
    if isinstance(value, datetime):
        return f"{column} {comparison} {time.format(value)}"
    if isinstance(value, int | float):
        return f"{column} {comparison} {value!r}"
    return f"{column} {comparison} '{str(value).replace("'", "''")}'"


class Datafusion(Deltalake):
    """delta-rs, through its own SQL engine, which skips files by other code."""

    def sql(self, query):
        from deltalake import QueryBuilder

        return pa.table(QueryBuilder().register("events", self.delta).execute(query).read_all())

    def table(self):
        return self.sql("SELECT * FROM events")

    def ids_where(self, column, comparison, value):
        # Its own literals are nanoseconds, which end in 2262.
        time = """arrow_cast('{}', 'Timestamp(Microsecond, Some("UTC"))')"""
        condition = sql_condition(f'"{column}"', comparison, value, time)
        return self.sql(f"SELECT id FROM events WHERE {condition}")["id"].to_pylist()


@functools.cache
def spark_session():
    from pyspark.sql import SparkSession

    os.environ["SPARK_CONF_DIR"] = str(Path(__file__).parents[1] / "python")  # For spark-defaults.conf.
    settings = {
        "spark.driver.extraClassPath": os.environ["SPARK_JARS"],
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.warehouse.dir": tempfile.gettempdir(),
        "spark.sql.session.timeZone": "UTC",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    return SparkSession.builder.config(map=settings).getOrCreate()


class Spark:
    def __init__(self, uri, env):
        self.session = spark_session()
        if env:
            hadoop = self.session.sparkContext._jsc.hadoopConfiguration()
            hadoop.set("fs.s3a.endpoint", env["ACTIONLOG_S3_ENDPOINT"])
            hadoop.set("fs.s3a.access.key", env["AWS_ACCESS_KEY_ID"])
            hadoop.set("fs.s3a.secret.key", env["AWS_SECRET_ACCESS_KEY"])
        self.events = self.session.read.format("delta").load(uri.replace("s3://", "s3a://"))
        self.name = f"delta.`{uri.replace('s3://', 's3a://')}`"

    def sql(self, query):
        return self.session.sql(query.replace("FROM events", f"FROM {self.name}")).toArrow()

    def table(self):
        return self.events.toArrow()

    def ids_where(self, column, comparison, value):
        chosen = self.events.where(sql_condition(f"`{column}`", comparison, value))
        return [row.id for row in chosen.select("id").collect()]

    def run(self, statement):
        self.session.sql(statement.format(self.name)).collect()


def main():
    # The engines print to standard output.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    engines = {"deltalake": Deltalake, "datafusion": Datafusion, "spark": Spark}
    while sys.stdin.buffer.peek(1):
        engine, uri, env, method, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = getattr(engines[engine](uri, env), method)(*arguments), None
        except BaseException:  # Panics of Rust too.
            answer = None, traceback.format_exc()
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    main()
