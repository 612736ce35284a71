"""Writes the files here and in ../../arrow/testdata. Needs pandas, pyarrow, fastparquet, polars and duckdb."""
import datetime as dt
import decimal
import uuid

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

ID = uuid.UUID("0a1b2c3d-0000-4000-8000-00000000002a")
ARROW = "../../arrow/testdata/"

seen = pd.to_datetime(["2024-03-01 08:15:00.123456", None]).as_unit("ns")
frame = pd.DataFrame({
    "id": [1, 2],
    "seen": seen,
    "berlin": seen.tz_localize("Europe/Berlin"),
    "fine": pd.to_datetime(["1969-12-31 23:59:59.999999999", None]),
    "took": pd.to_timedelta(["1 day 00:00:01.5", None]).as_unit("ns"),
})
frame.to_parquet("fastparquet.parquet", engine="fastparquet")
frame[["id", "seen", "fine"]].to_parquet("int96.parquet", use_deprecated_int96_timestamps=True)

table = pa.Table.from_pandas(frame.assign(kind=pd.Categorical(["a", None]), nothing=None))
for name, values in {
    "half": pa.array(np.array([1.5, -2], dtype="float16")),
    "uuid": pa.array([ID.bytes, None], pa.uuid()),
    "clock": pa.array([86399999, None], pa.time32("ms")),
    "wide": pa.array([decimal.Decimal("-1.5"), None], pa.decimal256(50, 2)),
    "huge": pa.array([decimal.Decimal(10**45), None], pa.decimal256(50, 0)),
    "tiny": pa.array([None, None], pa.decimal256(50, 45)),
    "small": pa.array([decimal.Decimal("-1.5"), None], pa.decimal32(5, 2)),
    "laps": pa.array([[("a", [90])], None], pa.map_(pa.string(), pa.list_(pa.duration("s")))),
}.items():
    table = table.append_column(name, values)
pq.write_table(table, "pyarrow.parquet")

either = pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])])
table = table.add_column(0, "either", either).append_column("runs", pa.RunEndEncodedArray.from_arrays([2], ["r"]))
feather.write_feather(table, ARROW + "pyarrow.feather")

frame = pl.DataFrame({
    "text": ["longer than a view holds", None],
    "clock": [dt.time(1, 2, 3, 4), None],
    "took": [dt.timedelta(1, 2, 3), None],
    "kinds": pl.Series([["b", "a"], None], dtype=pl.List(pl.Enum(["a", "b"]))),
    "pair": pl.Series([[1, 2], None], dtype=pl.Array(pl.Int64, 2)),
    "big": pl.Series([2**100, -1], dtype=pl.Int128),
})
frame.write_parquet("polars.parquet")
frame.write_ipc(ARROW + "polars.arrow", compression="zstd")

duckdb.sql(f"""COPY (SELECT * FROM (VALUES
    (1, UUID '{ID}', INTERVAL '14 months 3 days 4.005 seconds', TIMETZ '01:02:03+02', TIME '24:00:00',
     {{ids: [UUID '{ID}'], seen: TIMESTAMP_NS '2024-01-01 01:02:03.000004'}},
     {{n: 1, tags: ['x', NULL], day: DATE '2024-01-01', price: 1.25}}::VARIANT),
    (2, NULL, NULL, NULL, NULL, NULL, {{n: 'one', extra: true}}::VARIANT),
    (3, NULL, NULL, NULL, NULL, NULL, 2.5::DOUBLE::VARIANT)
) t(id, uuid, span, zoned, midnight, nested, shredded)) TO 'duckdb.parquet'""")
