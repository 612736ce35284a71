"""The deltalake package behind a pipe. Each request has Python, which may set `result` to rows of cells."""
import json
import sys

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import CommitProperties, DeltaTable, QueryBuilder, Transaction, write_deltalake  # noqa: F401


def query(path, sql, version=None):
    """Runs a query on the table at a path, which it knows as t."""
    return pa.table(QueryBuilder().register("t", DeltaTable(path, version=version)).execute(sql).read_all())


def export(rows, file):
    pq.write_table(rows, file)


for request in sys.stdin:
    names = dict(globals(), result=[])
    try:
        exec(json.loads(request)["python"], names)
        answer = {"result": [[str(cell) for cell in row] for row in names["result"]]}
    except Exception as error:
        answer = {"err": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer), flush=True)
