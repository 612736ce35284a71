"""Spark with delta-spark, behind the pipe protocol of gosql-shell. The argument is the folder of Delta's jars."""
import json
import os
import sys
import tempfile

from pyspark.sql import SparkSession


def start(jars, warehouse):
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "3g",
        "spark.driver.extraClassPath": os.path.join(jars, "*"),
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=512m -XX:+UseSerialGC",
        "spark.log.level": "OFF",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.warehouse.dir": warehouse,
        "spark.sql.datetime.java8API.enabled": "true",
        # The tables are tiny, so tasks and generated code cost more than they save.
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


def rows_of(spark, sql):
    """Returns the cells as spark-sql prints them."""
    plan = spark.sql(sql)._jdf.queryExecution().executedPlan()
    lines = spark._jvm.org.apache.spark.sql.execution.HiveResult.hiveResultString(plan)
    return [lines.apply(i).split("\t") for i in range(lines.size())]


def stream_on(spark, checkpoint):
    """Runs a streaming query on a checkpoint."""
    writer = spark.readStream.format("rate").load().writeStream.format("noop").trigger(availableNow=True)
    writer.option("checkpointLocation", checkpoint).start().awaitTermination()
    return []


def main():
    answers = open(os.dup(1), "w")
    os.dup2(2, 1)  # The JVM prints to the standard output too.
    with tempfile.TemporaryDirectory() as warehouse:
        spark = start(sys.argv[1], warehouse)
        for request in sys.stdin:
            try:
                [(kind, text)] = json.loads(request).items()
                answer = {"result": {"sql": rows_of, "checkpoint": stream_on}[kind](spark, text)}
            except Exception as error:
                cause = getattr(error, "java_exception", None)
                answer = {"err": str(error) if cause is None else cause.getMessage() or cause.toString()}
            print(json.dumps(answer), file=answers, flush=True)


main()
