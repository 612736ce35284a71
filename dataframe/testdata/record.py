"""Prints what PySpark prints for the programs in ../spark_test.go:

    python record.py > spark.txt
"""
import math

from pyspark.sql import SparkSession, Window, functions as f

spark = (SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
         .config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
         .config("spark.sql.shuffle.partitions", "1").config("spark.sql.session.timeZone", "UTC").getOrCreate())
staff = spark.createDataFrame([
    (1, "Ada", "dev", 120.5, 36), (2, "Bo", "dev", math.nan, None), (3, "Cy", "ops", 80.0, 41),
    (4, None, "ops", None, 29), (5, "Ed", None, 95.25, 41),
], "id INT, name STRING, team STRING, pay DOUBLE, age INT")
teams = spark.createDataFrame([("dev", 3), ("ops", 1), ("law", 7)], "team STRING, floor INT")
nested = spark.sql("""SELECT * FROM VALUES (array(3, 1, 2), map('k', 1), named_struct('a', 1, 'in', named_struct('b', 'x', 'c', 2))),
    (array(), map(), NULL) AS t(xs, m, s)""")
c = f.col
by_id = Window.orderBy("id")
boss = staff.alias("boss")
older = staff.filter("age > 35")

frames = {
    "operators": staff.select(c("id") + 1, c("id") / 2, -c("id"), c("id") % 2 != 0, c("age").eqNullSafe(None), c("id").between(2, 3),
                              c("id").isin(1, 5), c("id").bitwiseAND(6), c("pay").isNaN(), ~c("name").isNull()),
    "text": staff.select(c("name").like("A%"), c("name").ilike("a%"), c("name").rlike("^.o"), c("name").contains("d"),
                         c("name").startswith("C"), c("name").substr(2, 1), c("id").cast("string"), c("name").try_cast("int")),
    "when": staff.select(f.when(c("age") > 40, "old").when(c("age") > 30, c("name")).otherwise("young"), f.when(c("id") == 1, 1)),
    "literal strings": staff.select(f.concat_ws("-", "name", "team"), f.lpad("name", 4, "*"), f.regexp_replace("team", "e", "name"),
                                    f.split("team", "e"), f.instr("team", "p"), f.array_contains(f.array("name", "team"), "dev"),
                                    f.ltrim("team", f.lit("d")), f.lag("name", 1, "none").over(by_id).alias("lag")),
    "lambdas": nested.select(f.transform("xs", lambda x, i: x * 10 + i).alias("t"), f.filter("xs", lambda x: x > 1).alias("f"),
                             f.aggregate("xs", f.lit(0), lambda sum, x: sum + x).alias("a"),
                             f.transform("xs", lambda x: f.exists("xs", lambda y: y > x)).alias("e"), c("m")["k"]),
    "fields": nested.select(c("s").withField("z", f.lit(9)).alias("w"), c("s").withField("in.b", f.lit(0)).alias("n"),
                            c("s").dropFields("a", "in.c").alias("d"), c("s").getField("a")),
    "json": staff.limit(1).select(f.from_json(f.to_json(f.struct("id", "name")), "name STRING", {"mode": "FAILFAST"}).alias("j"),
                                  f.get_json_object(f.lit('{"id":7}'), "$.id").alias("g")),
    "explode": nested.select("m", f.posexplode_outer("xs").alias("at", "x")),
    "columns": staff.withColumns({"id": c("id") * 2, "one": f.lit(1)}).withColumnsRenamed({"name": "who"}).drop("pay", "nothing"),
    "toDF": teams.toDF("a", "b").selectExpr("b + 1 AS c", "upper(a)"),
    "to": teams.to(spark.createDataFrame([], "floor BIGINT, extra STRING, team STRING").schema),
    "colRegex": staff.select(staff.colRegex("`.*a.e`")),
    "sort": staff.orderBy(c("age").desc_nulls_first(), f.desc("id")).offset(1).limit(3).select("id"),
    "sort by dropped": staff.select("name").orderBy(c("pay").asc_nulls_last()),
    "dropDuplicates": staff.dropDuplicates(["age"]).select("age").orderBy("age"),
    "join using": staff.join(teams, "team", "full").orderBy("team", "id"),
    "join on": staff.join(teams, staff["team"] == teams["team"], "left_outer").drop(teams["team"]).orderBy("id"),
    "join anti": teams.join(f.broadcast(staff), ["team"], "anti"),
    "self join": staff.alias("w").join(boss, c("w.id") == c("boss.id") + 1).select("w.name", "boss.name").orderBy("w.id"),
    "self join same key": staff.join(staff, staff["id"] == staff["id"]).groupBy().count(),
    "lateral": teams.lateralJoin(spark.range(3).filter(c("id") >= c("floor").outer() - 1), None, "left").orderBy("team", "id"),
    "subqueries": teams.alias("t").filter(staff.filter(c("team") == c("t.team").outer()).exists())
                       .select("team", staff.agg(f.max("age")).scalar().alias("m"), c("floor").isin(older.select("id")).alias("i")).orderBy("team"),
    "unionByName": teams.unionByName(staff.select("id", "team").limit(1), True),
    "intersectAll": staff.select("team").intersectAll(older.select("team")).orderBy("team"),
    "exceptAll": staff.select("team").exceptAll(teams.select("team")).orderBy("team"),
    "subtract": staff.select("team").subtract(teams.select("team")),
    "agg": staff.groupBy((c("id") % 2).alias("odd")).agg(f.count("*"), f.countDistinct("age"), f.sum_distinct("age"), f.max("name")).orderBy("odd"),
    "sum": staff.drop("pay").groupBy("team").sum().orderBy("team"),
    "mean": staff.groupBy("team").mean("age").orderBy("team"),
    "rollup": staff.rollup("team", "age").agg(f.count("id"), f.grouping_id().alias("g")).orderBy("g", "team", "age"),
    "cube": teams.cube("team", "floor").agg(f.grouping("team")).orderBy("team", "floor"),
    "groupingSets": teams.groupingSets([["team"], []], "team").sum("floor").orderBy("team"),
    "pivot": staff.groupBy("age").pivot("team").count().orderBy("age"),
    "pivot values": staff.groupBy("age").pivot("team", ["ops", "law"]).agg(f.max("id"), f.min("name").alias("n")).orderBy("age"),
    "unpivot": staff.limit(2).unpivot("name", ["id", "age"], "what", "n"),
    "transpose": staff.select("name", "id", "age").transpose("name"),
    "windows": staff.select("id", f.rank().over(Window.partitionBy("team").orderBy(c("age").desc())),
                            f.sum("age").over(by_id.rowsBetween(-1, Window.unboundedFollowing)).alias("rows"),
                            f.count("id").over(Window.orderBy("age").rangeBetween(-5, 0)).alias("range"),
                            f.last("age", True).over(by_id).alias("last")).orderBy("id"),
    "na drop": staff.na.drop(),
    "na drop all": staff.na.drop("all", subset=["name", "pay"]),
    "na drop below": staff.na.drop(thresh=4),
    "na fill number": staff.na.fill(1.5),
    "na fill map": staff.na.fill({"name": "?", "age": 0}),
    "na replace": staff.na.replace(["dev", "Ada"], ["R&D", None]).na.replace(41, 14, "age"),
    "describe": staff.describe("name", "age"),
    "summary": staff.select("id", "team", f.lit(True)).summary(),
    "summary chosen": staff.select("age").summary("count_distinct", "10%"),
    "crosstab": staff.stat.crosstab("team", "age").orderBy("team_age"),
}
for name, df in frames.items():
    print("==", name)
    df.printSchema()
    df.show(truncate=False)

wide = spark.sql("SELECT id, repeat('数据 x', id * 3) AS text, 'a\\tb' AS tab, array(id, NULL) AS xs FROM range(3)")
shows = {
    "default": lambda: wide.show(), "one row": lambda: wide.show(1), "two rows": lambda: wide.show(2, 3), "no rows": lambda: wide.show(0),
    "whole": lambda: wide.show(truncate=False), "empty": lambda: wide.limit(0).show(), "twenty": lambda: spark.range(21).show(),
    "vertical": lambda: wide.show(vertical=True), "vertical top": lambda: wide.show(2, vertical=True),
    "vertical empty": lambda: wide.limit(0).show(vertical=True), "no columns": lambda: wide.select().show(),
}
for name, show in shows.items():
    print("== show", name)
    show()

print("== stat")
print("%.9f %.9f" % (staff.stat.corr("id", "age"), staff.stat.cov("id", "age")), staff.approxQuantile("pay", [0.0, 0.5, 1.0], 0.0))
