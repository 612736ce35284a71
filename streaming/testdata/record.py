"""Records what Apache Spark makes of the scenarios, in a .out file beside each .txt. See scenarios/README.md."""

import hashlib
import json
import pathlib
import re
import sys
import tempfile

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def parse(text):
    """Returns the lines of each scenario by its name, without comments and with continued lines joined."""
    text = re.sub(r"(?m)^[ \t]*#.*\n", "", text)
    scenarios = {}
    for line in filter(None, re.sub(r"\n[ \t]+", " ", text).split("\n")):
        if line.startswith("scenario "):
            assert line not in scenarios, f"there is more than one {line}"
            lines = scenarios[line] = []
        else:
            lines.append(line)
    return scenarios


def cut(text, separator=" "):
    before, _, after = text.partition(separator)
    return before.strip(), after.strip()


def arguments(lines, keyword):
    return [rest for word, rest in map(cut, lines) if word == keyword]


class Run:
    """One scenario in one output mode."""

    def __init__(self, spark):
        self.spark = spark.newSession()
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        self.spark.conf.set("spark.sql.shuffle.partitions", "1")
        self.spark.conf.set("spark.sql.streaming.numRecentProgressUpdates", "10000")
        self.streams = {}  # a MemoryStream and its columns, by name
        self.rows = {}  # by batch ID
        self.failure = None

    def values(self, columns, rows):
        fields = self.spark._parse_ddl(columns).fields
        df = self.spark.sql(f"VALUES {rows}").toDF(*(f.name for f in fields))
        return df.select(*(F.col(f.name).cast(f.dataType) for f in fields))

    def stream(self, name, columns):
        jvm, session = self.spark._jvm, self.spark._jsparkSession
        sql = jvm.org.apache.spark.sql
        encoder = sql.Encoders.row(sql.types.StructType.fromDDL(columns))
        one_partition = jvm.scala.Option.apply(1)
        stream = sql.execution.streaming.runtime.MemoryStream(len(self.streams), session, one_partition, encoder)
        self.streams[name] = stream, columns
        return DataFrame(stream.toDF(), self.spark)

    def build(self, lines):
        """Returns the last view."""
        for word, rest in map(cut, lines):
            names = rest.replace(",", " ").split()
            match word:
                case "set":
                    self.spark.conf.set(*cut(rest, "="))
                    continue
                case "mode" | "feed" | "ignore":
                    continue
                case "stream":
                    name, columns = cut(rest, ":")
                    df = self.stream(name, columns)
                case "table":
                    name, body = cut(rest, ":")
                    df = self.values(*cut(body, "="))
                case "view":
                    name, query = cut(rest, ":")
                    df = self.spark.sql(query)
                case "query":
                    name, df = "query", self.spark.sql(rest)
                case "watermark":
                    df = df.withWatermark(names[0], f"{names[1]} seconds")
                case "dropDuplicates" | "dropDuplicatesWithinWatermark":
                    df = getattr(df, word)(names or None)
                case _:
                    raise ValueError(f"no line starts with {word}")
            df.createOrReplaceTempView(name)
        return df

    def take(self, batch, batch_id):
        names = [f"c{i}" for i in range(len(batch.columns))]
        cells = ", ".join(f"coalesce(CAST({name} AS STRING), 'NULL')" for name in names)
        try:
            rows = batch.toDF(*names).selectExpr(f"concat_ws(' | ', {cells})").collect()
        except PySparkException as e:
            self.failure = e.getCondition()
            raise
        self.rows[batch_id] = sorted(row[0] for row in rows)

    def feed(self, query, step):
        blocks = []
        for name, rows in (cut(part.strip()) for part in step.split(";")):
            stream, columns = self.streams[name]
            block = self.values(columns, rows)._jdf.collectAsList() if rows else []
            blocks.append((stream, self.spark._jvm.PythonUtils.toSeq(block)))
        # The query looks for rows under this lock, so it finds those of all streams at once.
        lock = query._jsq.streamingQuery().awaitProgressLock()
        lock.lock()
        for stream, block in blocks:
            stream.addData(block)
        lock.unlock()

    def batches(self, query):
        """Describes the batches that have been committed since the last call."""
        for progress in (json.loads(p.json()) for p in query._jsq.recentProgress()):
            if progress["batchId"] not in self.rows or "addBatch" not in progress["durationMs"]:
                continue
            line = f"batch {progress['batchId']}"
            if watermark := progress.get("eventTime", {}).get("watermark"):
                line += f", watermark {watermark}"
            if state := sorted(f"{o['operatorName']}={o['numRowsTotal']}" for o in progress["stateOperators"]):
                line += f", state {' '.join(state)}"
            yield line
            yield from (f"  {row}" for row in self.rows.pop(progress["batchId"]))

    def transcript(self, lines, mode, checkpoint):
        try:
            df = self.build(lines)
            writer = df.writeStream.outputMode(mode).option("checkpointLocation", checkpoint)
            query = writer.foreachBatch(self.take).start()
        except PySparkException as e:
            print(f"  {mode} is refused: {str(e).splitlines()[0][:300]}")
            yield f"refused {e.getCondition()}"
            return
        yield "columns " + ", ".join(f"{f.name} {f.dataType.simpleString()}" for f in df.schema)
        try:
            for number, step in enumerate(arguments(lines, "feed"), 1):
                yield f"step {number}"
                self.feed(query, step)
                try:
                    query.processAllAvailable()
                except PySparkException as e:
                    print(f"  {mode} fails: {str(e).splitlines()[0][:400]}")
                    yield from self.batches(query)
                    yield f"failed {self.failure or innermost_class(str(e))}"
                    return
                yield from self.batches(query)
        finally:
            query.stop()


def innermost_class(message):
    return re.findall(r"\[([A-Z][A-Z_.]+)\]", message.splitlines()[0])[-1]


def record_file(spark, path):
    out = path.with_suffix(".out")
    old = re.split(r"(?m)^(?=scenario )", out.read_text()) if out.exists() else []
    records = []
    for title, lines in parse(path.read_text()).items():
        matter = "\n".join(line for line in lines if not line.startswith("ignore "))
        head = f"{title}\ndigest {hashlib.sha256(matter.encode()).hexdigest()[:12]}\n"
        record = next((r.rstrip("\n") for r in old if r.startswith(head)), None)
        if record is None:
            print(title)
            transcript = []
            for mode in " ".join(arguments(lines, "mode")).split() or ["append"]:
                with tempfile.TemporaryDirectory() as checkpoint:
                    transcript += [f"mode {mode}", *Run(spark).transcript(lines, mode, checkpoint)]
            record = head + "\n".join(transcript)
        records.append(record + "\n")
    out.write_text("\n".join(records))


if __name__ == "__main__":
    session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    for file in sys.argv[1:] or sorted(pathlib.Path(__file__).parent.glob("scenarios/*.txt")):
        record_file(session, pathlib.Path(file))
