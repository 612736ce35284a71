"""Runs Polars, DataFusion, deltalake or Spark for the benchmark. Requests and replies are lines of JSON.

The first request names the engine, the threads and the tables, and gets the engine's version. Each later
one has a query or a task, and gets its time and rows, or an error. A cell is a kind, as in compare.go, and a text.
"""
import datetime
import decimal
import json
import os
import resource
import shutil
import sys
import time

import pyarrow as pa

TYPES = {"STRING": pa.string(), "INT": pa.int32(), "BIGINT": pa.int64(), "DOUBLE": pa.float64(), "DATE": pa.date32()}
NULL, VERBATIM, INTEGER, DECIMAL, DOUBLE = range(5)
# The processes, besides this one, whose CPU time counts.
children = []


def schema_of(table):
    columns = (column.split() for column in table["Columns"].split(", "))
    return pa.schema((name, TYPES[kind]) for name, kind in columns)


def open_polars(tables, threads):
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars

    context = polars.SQLContext()
    for table in tables:
        if table["Ending"] == ".parquet":
            context.register(table["Name"], polars.scan_parquet(table["Path"]))
        elif table["Columns"]:
            scan = polars.scan_csv if table["Ending"] == ".csv" else polars.scan_ndjson
            schema = polars.from_arrow(schema_of(table).empty_table()).schema
            context.register(table["Name"], scan(table["Path"], schema=schema))
    return polars.__version__, lambda asked: context.execute(asked["SQL"]).collect(), lambda frame: frame.to_arrow()


def open_datafusion(tables, threads):
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    import datafusion

    config = datafusion.SessionConfig().with_target_partitions(threads)
    config = config.set("datafusion.sql_parser.default_null_ordering", "nulls_min")
    context = datafusion.SessionContext(config).enable_url_table()
    for table in tables:
        if table["Ending"] == ".parquet":
            context.register_parquet(table["Name"], table["Path"])
        elif table["Columns"]:
            register = context.register_csv if table["Ending"] == ".csv" else context.register_json
            register(table["Name"], table["Path"], schema=schema_of(table), file_extension=table["Ending"])
    return datafusion.__version__, lambda asked: context.sql(asked["SQL"]).to_arrow_table(), lambda table: table


def open_deltalake(_, threads):
    os.environ["TOKIO_WORKER_THREADS"] = str(threads)
    if hasattr(os, "sched_setaffinity"):  # Its merge has no setting, and takes the processors that it finds.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    import deltalake
    import pyarrow.compute
    import pyarrow.parquet

    def prepare(asked):
        """Makes the checkpoints, and the large table in ten appends. That comes last, and says that all is there."""
        folder = asked["Table"]
        table, draft = os.path.join(folder, "orders"), os.path.join(folder, "orders.partial")
        if os.path.exists(table):
            return
        for name in ("commits-checkpoint", "files-checkpoint"):
            path = os.path.join(folder, name)
            behind = 5 if name.startswith("commits") else 0
            deltalake.DeltaTable(path, version=deltalake.DeltaTable(path).version() - behind).create_checkpoint()
        shutil.rmtree(draft, ignore_errors=True)
        rows = pyarrow.parquet.ParquetFile(table + ".parquet")
        for batch in rows.iter_batches(max(rows.metadata.num_rows // 10, 1)):
            deltalake.write_deltalake(draft, pa.table(batch), mode="append")
        os.rename(draft, table)

    def query(asked):
        engine = deltalake.QueryBuilder({"datafusion.execution.target_partitions": str(threads)})
        engine.register("t", deltalake.DeltaTable(asked["Table"]))
        return pa.table(engine.execute(asked["SQL"].replace("{table}", "t")).read_all())

    def merge(asked, streamed=False):
        changes = pyarrow.parquet.read_table(asked["Changes"])
        merger = deltalake.DeltaTable(asked["Table"]).merge(changes, "t.id = s.id", "s", "t", streamed_exec=streamed)
        merger.when_matched_update_all().when_not_matched_insert_all().execute()

    def to_arrow(result):
        if isinstance(result, deltalake.DeltaTable):
            sizes = pa.table(result.get_add_actions())["size_bytes"]
            return pa.table({"files": [len(sizes)], "size": [pyarrow.compute.sum(sizes).as_py()]})
        return pa.table({}) if result is None else result

    tasks = {
        "prepare": prepare,
        "open": lambda asked: deltalake.DeltaTable(asked["Table"]),
        "query": query,
        "merge": merge,
        "merge a stream": lambda asked: merge(asked, streamed=True),
    }
    return deltalake.__version__, lambda asked: tasks[asked["Task"]](asked), to_arrow


def open_spark(tables, threads):
    from pyspark.sql import SparkSession

    builder = SparkSession.builder.master(f"local[{threads}]").config("spark.driver.memory", "2g")
    builder = builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    spark = builder.config("spark.ui.enabled", "false").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    children.append(spark.sparkContext._gateway.proc.pid)
    for table in tables:
        spark.read.parquet(table["Path"]).createTempView(table["Name"])

    def to_arrow(rows):
        return pa.Table.from_pylist([row.asDict() for row in rows])

    return spark.version, lambda asked: spark.sql(asked["SQL"]).collect(), to_arrow


def answer_stream(job):
    """Runs a streamRequest on Spark, and gives a streamRun; streamjob.go has both."""
    from pyspark.sql import SparkSession

    spark = SparkSession.active()
    spark.conf.set("spark.sql.shuffle.partitions", spark.sparkContext.defaultParallelism)
    start, cpu = time.perf_counter_ns(), cpu_time()
    events = spark.readStream.load(format=job["Format"], schema=job["Schema"] or None, **job["Options"])
    for selected in job["Select"] or []:
        events = events.selectExpr(selected)
    events.withWatermark("ts", "10 minutes").createOrReplaceTempView("events")
    writer = spark.sql(job["Query"]).writeStream.trigger(availableNow=True)
    query = writer.start(format="memory", outputMode="update", queryName="counts", checkpointLocation=job["Checkpoint"])
    query.awaitTermination()
    reply = {"Wall": time.perf_counter_ns() - start, "CPU": cpu_time() - cpu}
    batches = [progress for progress in query.recentProgress if progress["numInputRows"] > 0]
    counted = {"Rows": sum(batch["numInputRows"] for batch in batches), "Batches": len(batches)}
    times = [batch["durationMs"]["triggerExecution"] * 10**6 for batch in batches]
    return reply | {"Stream": {"Answer": counted | spark.sql(job["Digest"]).first().asDict(), "BatchTimes": times}}


def cpu_time():
    """Returns nanoseconds. Those of children are known only on Linux."""
    total = time.process_time_ns()
    for pid in children if sys.platform == "linux" else []:
        with open(f"/proc/{pid}/stat") as file:
            user, system = file.read().rpartition(")")[2].split()[11:13]
        total += (int(user) + int(system)) * 10**9 // os.sysconf("SC_CLK_TCK")
    return total


def cell(value):
    if value is None:
        return NULL, ""
    if isinstance(value, bool):
        return VERBATIM, str(value).lower()
    if isinstance(value, int):
        return INTEGER, str(value)
    if isinstance(value, decimal.Decimal):
        return DECIMAL, format(value, "f")
    if isinstance(value, float):
        return DOUBLE, repr(value)
    if isinstance(value, datetime.datetime):
        text = value.strftime("%Y-%m-%d %H:%M:%S.%f").rstrip("0").rstrip(".")
        return VERBATIM, text.removesuffix(" 00:00:00")
    return VERBATIM, str(value)


def answer(asked, run, to_arrow):
    start, cpu = time.perf_counter_ns(), cpu_time()
    result = run(asked)
    reply = {"Wall": time.perf_counter_ns() - start, "CPU": cpu_time() - cpu}
    table = to_arrow(result)
    rows = zip(*(column.to_pylist() for column in table.columns))
    cells = [[dict(zip(("Kind", "Text"), cell(value))) for value in row] for row in rows]
    return reply | {"Columns": table.column_names, "Rows": cells}


def main():
    # A peer that runs a join as a product fails alone, without taking the machine's memory.
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    resource.setrlimit(resource.RLIMIT_DATA, (half, half))
    setup = json.loads(sys.stdin.readline())
    engines = {"Polars": open_polars, "DataFusion": open_datafusion, "deltalake": open_deltalake, "PySpark": open_spark}
    version, run, to_arrow = engines[setup["Engine"]](setup["Tables"] or [], setup["Threads"])
    print(json.dumps({"Version": version}), flush=True)
    for line in sys.stdin:
        try:
            asked = json.loads(line)
            reply = answer_stream(asked["Stream"]) if asked["Stream"] else answer(asked, run, to_arrow)
        except BaseException as error:  # A panic in Rust is no Exception.
            reply = {"Error": repr(error)}
        print(json.dumps(reply), flush=True)


main()
