"""Counts the public batch methods of PySpark's classes that have a counterpart. Run it in the module's root.

A method has one if the Go type has its name, letter case and underscores aside, or if docs/go-api.md
lists it under "Other names". Any other must be under "Left out", or the script fails.
"""
import re
import subprocess

import pyspark.sql as spark

GO_TYPES = {"DataFrame": "DataFrame", "Column": "Column", "GroupedData": "GroupedData", "DataFrameReader": "Reader",
            "DataFrameWriter": "Writer", "Window": "window", "WindowSpec": "Spec"}
NOT_BATCH = re.compile("pandas|plot|stream|watermark|withstate|^apply$", re.IGNORECASE)


def doc(package):
    return subprocess.check_output(["go", "doc", "-all", package], text=True)


def listed(heading):
    table = open("docs/go-api.md").read().split("### " + heading)[1].split("\n#")[0]
    return {name for cell in re.findall(r"^\|([^|]*)\|", table, re.MULTILINE) for name in re.findall(r"`(\w+)`", cell)}


window = doc("./dataframe/window")
have = {(t, name.lower()) for t, name in re.findall(r"^func \(\w+ (\w+)\) (\w+)", doc("./dataframe") + window, re.MULTILINE)}
have |= {("window", name.lower()) for name in re.findall(r"^(?:func |\t)(\w+)(?:\(| +int64)", window, re.MULTILINE)}
renamed, left_out = listed("Other names"), listed("Left out")
covered = total = 0
for python, go in GO_TYPES.items():
    names = [n for n in dir(getattr(spark, python)) if n[0] != "_" and not NOT_BATCH.search(n)]
    missing = [n for n in names if (go, n.replace("_", "").lower()) not in have and n not in renamed]
    assert set(missing) <= left_out, f"{python}: the page does not mention {set(missing) - left_out}"
    print(python, len(names) - len(missing), "of", len(names))
    covered, total = covered + len(names) - len(missing), total + len(names)
print(f"{covered} of {total}: {covered / total:.1%}")
