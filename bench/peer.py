"""Runs SQL on Polars or DataFusion for the benchmark. Requests and replies are lines of JSON.

The first request names the engine, the threads and the tables, and gets the engine's version. Each later
one has a query, and gets its time and rows, or an error. A cell is a kind, as in compare.go, and a text.
"""
import datetime
import decimal
import json
import os
import resource
import sys
import time

import pyarrow as pa

TYPES = {"STRING": pa.string(), "INT": pa.int32(), "BIGINT": pa.int64(), "DOUBLE": pa.float64(), "DATE": pa.date32()}
NULL, VERBATIM, INTEGER, DECIMAL, DOUBLE = range(5)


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
    return polars.__version__, lambda sql: context.execute(sql).collect(), lambda frame: frame.to_arrow()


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
    return datafusion.__version__, lambda sql: context.sql(sql).to_arrow_table(), lambda table: table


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


def answer(sql, run, to_arrow):
    start, cpu = time.perf_counter_ns(), time.process_time_ns()
    result = run(sql)
    reply = {"Wall": time.perf_counter_ns() - start, "CPU": time.process_time_ns() - cpu}
    table = to_arrow(result)
    rows = zip(*(column.to_pylist() for column in table.columns))
    cells = [[dict(zip(("Kind", "Text"), cell(value))) for value in row] for row in rows]
    return reply | {"Columns": table.column_names, "Rows": cells}


def main():
    # A peer that runs a join as a product fails alone, without taking the machine's memory.
    half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
    resource.setrlimit(resource.RLIMIT_DATA, (half, half))
    setup = json.loads(sys.stdin.readline())
    open_engine = {"Polars": open_polars, "DataFusion": open_datafusion}[setup["Engine"]]
    version, run, to_arrow = open_engine(setup["Tables"], setup["Threads"])
    print(json.dumps({"Version": version}), flush=True)
    for line in sys.stdin:
        try:
            reply = answer(json.loads(line)["SQL"], run, to_arrow)
        except BaseException as error:  # A panic in Rust is no Exception.
            reply = {"Error": repr(error)}
        print(json.dumps(reply), flush=True)


main()
