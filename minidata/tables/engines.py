"""Where the two passes run: in this process, or on Spark's executors."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from minidata.errors import OpError, UsageError
from minidata.tables.survey import Tick

Job = Callable[[Any, Tick], Any]


@dataclass(frozen=True)
class Engine:
    """`run(job, tasks, tick)` returns `job(task, tick)` for each task, in order."""

    run: Callable[[Job, Sequence[Any], Tick], list[Any]]
    workers: int


@contextmanager
def local_engine() -> Iterator[Engine]:
    """Run every task here, one after another."""
    yield Engine(lambda job, tasks, tick: [job(task, tick) for task in tasks], workers=1)


@contextmanager
def spark_engine(master: str | None, show_progress: bool) -> Iterator[Engine]:
    """Run every task on an executor. A running Spark is used as it is, and left running."""
    try:
        import pyspark
    except ImportError:
        raise UsageError("--engine spark needs PySpark. Run: pip install pyspark") from None
    with ExitStack() as stack:
        context = pyspark.SparkContext._active_spark_context
        if context is None:
            context = _start(pyspark, master, show_progress)
            stack.callback(context.stop)
        elif master not in (None, context.master):
            raise UsageError(f"Spark is running on {context.master} already, not on {master}.")
        yield Engine(lambda job, tasks, _: _run(context, job, tasks), context.defaultParallelism)


def spark_settings(master: str, show_progress: bool) -> dict[str, str]:
    """Return Spark's settings: no web page, and only loopback unless a cluster must call back.

    >>> spark_settings("local[2]", False)["spark.driver.bindAddress"]
    '127.0.0.1'
    """
    settings = {
        "spark.master": master,
        "spark.app.name": "minidata convert",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": str(show_progress).lower(),
        "spark.log.level": "ERROR",
    }
    if re.match(r"local($|\[|-cluster)|spark://(localhost|127\.0\.0\.1):", master):
        settings |= {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}
    return settings


def _start(pyspark: Any, master: str | None, show_progress: bool) -> Any:
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise UsageError("--engine spark needs Java 17 or later, on PATH or at JAVA_HOME.")
    settings = spark_settings(master or "local[*]", show_progress)
    defaults = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    is_here = "spark.driver.host" in settings
    added = {name: value for name, value in defaults.items() if is_here and name not in os.environ}
    os.environ.update(added)
    try:
        return pyspark.SparkContext(conf=pyspark.SparkConf().setAll(settings.items()))
    except Exception as error:  # Py4J and PySpark have error classes of their own.
        raise UsageError(
            f"Spark did not start on {settings['spark.master']!r}: {_reason(error)} "
            "Check --master, and that Java is version 17 or later."
        ) from error
    finally:
        for name in added:
            del os.environ[name]


def _run(context: Any, job: Job, tasks: Sequence[Any]) -> list[Any]:
    def attempt(task: Any) -> Any:
        try:
            return job(task, lambda: None)
        except (UsageError, OpError) as error:  # Raised, it would be retried and buried in Java's.
            return error

    try:
        # One small summary a task comes back. No row or record does.
        results: list[Any] = context.parallelize(tasks, len(tasks)).map(attempt).collect()
    except Exception as error:
        raise UsageError(
            f"The Spark job failed: {_reason(error)} Every executor needs minidata installed, "
            "and must reach the tables and the output folder by the same names."
        ) from error
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def _reason(error: Exception) -> str:
    """Pick the line that names the cause out of a Java or Python traceback."""
    causes = re.findall(r"^\W*[\w.]*(?:Error|Exception): (.+)", str(error), re.MULTILINE)
    return (causes[-1] if causes else str(error).partition("\n")[0]).rstrip(". ") + "."
