"""The first screen of docs/spark.md, run as a program of its own."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pyspark
import pytest
from conftest import BUILD

from scripts.spark.session import DELTA, JAVA_OPTIONS, jars

PAGE = Path(__file__).resolve().parents[3] / "docs/spark.md"


@pytest.mark.releases("4.1")
def test_the_quick_start_prints_the_plan_that_the_page_shows(tmp_path):
    program, plan = re.search(
        r"```python\n(.*?)```\n\n```\n(.*?)```", PAGE.read_text(), re.S
    ).groups()
    assert f"pyspark=={pyspark.__version__}" in program
    # Spark would download Delta, and then add its jars just so.
    package = f'"spark.jars.packages", "{":".join(DELTA[:3])}"'
    assert package in program
    program = re.sub(rf".*{re.escape(package)}.*\n", "", program)
    program = program.replace('.jar"', f'.jar,{",".join(map(str, jars(DELTA)))}"')

    (tmp_path / "build").symlink_to(BUILD)
    launch = ["--conf", "spark.ui.enabled=false", "--driver-java-options", JAVA_OPTIONS]
    environment = os.environ | {
        "SPARK_HOME": str(Path(pyspark.__file__).parent),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_SUBMIT_ARGS": shlex.join([*launch, "pyspark-shell"]),
    }
    done = subprocess.run(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr

    def without_ids(text):
        return re.sub(r"#\d+", "", text)

    assert without_ids(plan.removesuffix("...\n")) in without_ids(done.stdout)
