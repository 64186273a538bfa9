"""Time minidata beside tf.data, grain and tfrecord: `python benchmarks/speed.py --peers PYTHON`.

The peers' Python has `tensorflow`, `grain` and `tfrecord` installed. Each library runs in a
process of its own. A pipeline is built, traced and checked against minidata's output before it is
timed; then the libraries take turns, one pass each a round. A ratio is the median, over the rounds,
of minidata's CPU time (all threads) divided by the peer's. tf.data's is that of its cheaper
variant, sequential or AUTOTUNE. It runs on Linux and macOS. The targets are set for all of the
data: there, a miss makes it exit with 1.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Self

from speed_data import write_data, write_repeated
from speed_pipelines import SHUFFLE_BUFFERS

Runner = tuple[str, str]  # A library and a variant.
Rounds = list[dict[str, float]]

OURS, PLAIN = ("minidata", ""), ("minidata", "plain")
TF_DATA = [("tensorflow", "sequential"), ("tensorflow", "AUTOTUNE")]
GRAIN, TFRECORD = ("grain", ""), ("tfrecord", "")
OWN_LIBRARIES = ("minidata", "numpy")  # These run in this Python, and the others in the peers'.

WORKLOADS = {  # What it is, and the highest ratio to tf.data that meets the target.
    "memory": ("50,000 × 32 floats and labels: `shuffle(10000).batch(128)`", 0.15),
    "map": ("The same with a `map` on each element", 0.30),
    "records": ("200,000 records of 300 B: `batch(1024)`", 0.6),
    "varied records": ("100,000 records of lognormal sizes, median 150 B: `batch(512)`", 0.6),
    "clicks": ("50,000 clicks of 13 features: `batch(256)`, `parse_example`", 0.8),
    "listings": ("25,000 listings of 17 mixed features, in any order or absent: `batch(128)`", 0.8),
    "images": ("20,000 images of 3,072 B: `batch(256)`, parse, `decode_raw`", 0.7),
    "small images": ("40,000 images of 576 B, among 5 features: `batch(128)`", 0.7),
    "large images": ("2,000 images of 49,152 B, among 5 features: `batch(32)`", 0.7),
    "write": ("Write 50,000 click Examples from columns", 0.6),
    "csv": ("200,000 CSV rows of 8 columns: `batch(1024)`, `decode_csv`", 0.7),
    "single": ("10,000 clicks parsed one at a time, then batched", None),  # Ahead of tfrecord.
    "serialize floats": ("`train.Example` of 100,000 floats: build and serialize, ten times", 3),
    "serialize ids": ("The same, of integers below 50,000", 3),
    "serialize hashes": ("The same, of any 64-bit integers", 3),
    "read floats": ("`FromString` of 100,000 floats, and `list` of the values, ten times", 3),
    "read ids": ("`FromString`, of integers below 50,000", 3),
    "read hashes": ("`FromString`, of any 64-bit integers", 3),
}
LONG_ROUNDS = 3  # For ten times the data.
NAMES = [*WORKLOADS, "inspect", "start", "scaling", "buffer"]


class Worker:
    """A process that runs one library's pipelines on request."""

    def __init__(self, python: str, library: str, environment: dict[str, str]) -> None:
        self.library = library
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115 (closed by __exit__)
        command = [python, str(Path(__file__).with_name("speed_worker.py")), library]
        self.process: Any = subprocess.Popen(
            command,
            env=os.environ | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            text=True,
        )

    def ask(self, action: str, folder: Path | str = "", name: str = "", variant: str = "") -> Any:
        print(json.dumps([action, str(folder), name, variant]), file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            self.log.seek(0)
            sys.exit(f"{self.library} failed to {action} {name}:\n{self.log.read()[-2000:]}")
        return json.loads(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self.process, self.log:
            self.process.kill()


@dataclass
class Bench:
    """One run's settings and data. Each method yields the lines of a Markdown table."""

    peers: str
    data: Path
    rounds: int
    with_plain: bool

    def worker(self, library: str) -> Worker:
        if library not in OWN_LIBRARIES:
            return Worker(self.peers, library, {})
        # pip compiled the peers' bytecode. A checkout may have none, so let it keep some.
        cache = str(self.data.with_name("bytecode"))
        environment = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        return Worker(sys.executable, library, environment)

    def workloads(self, names: list[str]) -> Iterator[str]:
        others = [GRAIN, TFRECORD] + [PLAIN] * self.with_plain
        yield _heading(
            *("Workload", "CPU ÷ tf.data", "Target", "Result", "CPU, s", "Wall, s"),
            *("tf.data wall, s", "CPU ÷ grain", "CPU ÷ tfrecord"),
            *["Plain code's CPU ÷ tf.data"] * self.with_plain,
        )
        with ExitStack() as stack:
            libraries = ("minidata", "tensorflow", "grain", "tfrecord")
            workers = {name: stack.enter_context(self.worker(name)) for name in libraries}
            for name in names:
                runners = self._checked(workers, name, [OURS, *TF_DATA, *others])
                times: dict[Runner, Rounds] = {runner: [] for runner in runners}
                for turn in range(self.rounds):
                    for library, variant in runners[:: -1 if turn % 2 else 1]:
                        timing = workers[library].ask("time", self.data, name, variant)
                        times[library, variant].append(timing)
                yield self._workload_row(name, times)

    def _checked(self, workers: dict[str, Worker], name: str, runners: list[Runner]) -> list[Any]:
        """Return the runners that can do a workload, having seen that all give one output."""
        ours, able, outputs = workers["minidata"], [], []
        for library, variant in runners:
            (self.data / "written").unlink(missing_ok=True)
            if (output := workers[library].ask("check", self.data, name, variant)) is None:
                continue
            if name == "write":  # A map's order is free, so compare the parsed Examples.
                copy = self.data.with_name("copy")
                write_repeated(self.data, copy, "written", 1)
                (copy / "written").replace(copy / "clicks")
                output = ours.ask("check", copy, "clicks")
                outputs.append(ours.ask("check", self.data, "clicks"))
            outputs.append(output)
            order = "in any order" if library == "grain" and name != "records" else "in order"
            if output[order] != outputs[0][order]:
                sys.exit(f"{name}: the output of {library} {variant} is not the one expected.")
            able.append((library, variant))
        return able

    def _workload_row(self, name: str, times: dict[Runner, Rounds]) -> str:
        title, target = WORKLOADS[name]
        ours, variants = times[OURS], [times[runner] for runner in TF_DATA if runner in times]
        best = min(variants, key=lambda rounds: _median(rounds, "cpu"))
        ratio = _ratio(ours, best)
        return _row(
            title,
            f"{ratio:.2f}",
            f"{target:.2f}" if target else "ahead of tfrecord",
            _verdict(ratio <= target if target else _ratio(ours, times[TFRECORD]) < 1),
            f"{_median(ours, 'cpu'):.3f}",
            f"{_median(ours, 'wall'):.3f}",
            f"{min(_median(rounds, 'wall') for rounds in variants):.3f}",
            *(f"{_ratio(ours, times[p]):.2f}" if p in times else "" for p in (GRAIN, TFRECORD)),
            *([f"{_ratio(times[PLAIN], best):.2f}"] if self.with_plain else []),
        )

    def inspect(self) -> Iterator[str]:
        yield _heading("`inspect`", "CPU ÷ reading and parsing", "Target", "Result", "CPU, s")
        with self.worker("minidata") as worker:
            for name in ("clicks", "listings", "images"):
                times: dict[str, Rounds] = {f"inspect {name}": [], name: []}
                for _ in range(1 + self.rounds):
                    for workload, rounds in times.items():
                        rounds.append(worker.ask("time", self.data, workload))
                inspecting, parsing = (rounds[1:] for rounds in times.values())  # Once warm.
                ratio, cpu = _ratio(inspecting, parsing), _median(inspecting, "cpu")
                yield _row(
                    f"The {name}", f"{ratio:.2f}", "1.25", _verdict(ratio <= 1.25), f"{cpu:.3f}"
                )

    def _warm_up(self) -> None:
        for library in OWN_LIBRARIES:
            with self.worker(library) as worker:
                worker.ask("start")

    def start(self) -> Iterator[str]:
        yield _heading(
            *(
                "Fresh process to first batch",
                "÷ tf.data",
                "NumPy alone ÷ tf.data",
                "Target",
                "Result",
            ),
            *("minidata", "NumPy alone", "tf.data", "grain"),
        )
        times: dict[str, Rounds] = {"minidata": [], "numpy": [], "tensorflow": [], "grain": []}
        self._warm_up()
        for _ in range(self.rounds):
            for library, rounds in times.items():
                began = time.perf_counter()
                with self.worker(library) as worker:
                    rounds.append(worker.ask("start") | {"wall": time.perf_counter() - began})
        for title, key, target, unit in [
            ("CPU, s", "cpu", None, 1),  # NumPy's import is most of it, and is shown apart.
            ("Wall, s", "wall", None, 1),
            ("Peak memory, MB", "peak", 0.10, 1e6),
        ]:
            ratio, of_numpy = (_ratio(times[n], times["tensorflow"], key) for n in OWN_LIBRARIES)
            judged = (f"{target:.2f}", _verdict(ratio <= target)) if target else ("", "")
            figures = (f"{_median(rounds, key) / unit:.3g}" for rounds in times.values())
            yield _row(title, f"{ratio:.3f}", f"{of_numpy:.3f}", *judged, *figures)

    def scaling(self) -> Iterator[str]:
        yield _heading(
            *("Ten times the data", "CPU, times", "Peak memory, times", "Target", "Result"),
            "Peak memory, MB",
        )
        self._warm_up()
        for name in ("records", "clicks", "csv"):
            folders = {count: self.data.with_name(f"times {count}") for count in (1, 10)}
            times: dict[int, Rounds] = {count: [] for count in folders}
            with ExitStack() as stack:
                workers = {count: stack.enter_context(self.worker("minidata")) for count in folders}
                for count, folder in folders.items():
                    write_repeated(self.data, folder, name, count)
                    stack.callback((folder / name).unlink)
                for _ in range(min(self.rounds, LONG_ROUNDS)):
                    for count, folder in folders.items():
                        times[count].append(workers[count].ask("time", folder, name))
            cpu, peak = _ratio(times[10], times[1]), _ratio(times[10], times[1], "peak")
            yield _row(
                *(WORKLOADS[name][0], f"{cpu:.1f}", f"{peak:.2f}", "13; 1.10"),
                _verdict(cpu <= 13 and peak <= 1.1),
                " to ".join(f"{rounds[-1]['peak'] / 1e6:.0f}" for rounds in times.values()),
            )

    def buffer(self) -> Iterator[str]:
        count, times = 2 * max(SHUFFLE_BUFFERS), {size: [] for size in SHUFFLE_BUFFERS}
        sizes = (f"Buffer of {size:,}, µs" for size in SHUFFLE_BUFFERS)
        yield _heading("CPU for one element", *sizes, "Ratio", "Target", "Result")
        with self.worker("minidata") as worker:
            for _ in range(self.rounds):
                for size, rounds in times.items():
                    rounds.append(worker.ask("time", self.data, f"buffer {size}"))
        small, large = times.values()
        ratio = _ratio(large, small)
        costs = (f"{_median(rounds, 'cpu') / count * 1e6:.2f}" for rounds in (small, large))
        yield _row(
            f"`range({count}).shuffle(B)`", *costs, f"{ratio:.2f}", "2", _verdict(ratio <= 2)
        )


def _median(rounds: Rounds, key: str) -> float:
    return median(timing[key] for timing in rounds)


def _ratio(ours: Rounds, theirs: Rounds, key: str = "cpu") -> float:
    return median(a[key] / b[key] for a, b in zip(ours, theirs, strict=True))


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _heading(*cells: str) -> str:
    return f"\n{_row(*cells)}\n{'|---' * len(cells)}|"


def _versions(peers: str) -> str:
    """Name the peers' versions, or exit with what to install."""
    code = (
        "from importlib.metadata import packages_distributions as homes, version\n"
        "names = ('tensorflow', 'grain', 'tfrecord')\n"
        "print(*(f'{name} {version(homes()[name][0])}' for name in names), sep=', ')"
    )
    try:
        return subprocess.check_output([peers, "-c", code], text=True, stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(f"{peers} must be a Python with `pip install tensorflow grain tfrecord` done.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peers",
        metavar="PYTHON",
        default=os.environ.get("MINIDATA_TF2_PYTHON", sys.executable),
        help="a Python that has the peers (default: $MINIDATA_TF2_PYTHON, or this one)",
    )
    parser.add_argument("--only", action="append", choices=NAMES, help="may be given many times")
    parser.add_argument("--fraction", type=float, default=1, help="of the data (default: 1)")
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--plain", action="store_true", help="also time minidata without fast/")
    arguments = parser.parse_args()
    names, rounds = arguments.only or NAMES, arguments.rounds
    has_peers = not {"inspect", "scaling", "buffer"}.issuperset(names)
    print(_versions(arguments.peers).strip() + "; " if has_peers else "", end="")
    print(f"Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores.")
    print(f"Medians of {rounds} rounds, on {arguments.fraction:.0%} of the data.")
    is_missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.peers, Path(scratch, "data"), rounds, arguments.plain)
        write_data(bench.data, arguments.fraction)
        workloads = [name for name in WORKLOADS if name in names]
        tables = [bench.workloads(workloads)] if workloads else []
        tables += [getattr(bench, name)() for name in NAMES[len(WORKLOADS) :] if name in names]
        for table in tables:
            for line in table:
                print(line, flush=True)
                is_missed |= _verdict(False) in line
    return int(is_missed and arguments.fraction >= 1)


if __name__ == "__main__":
    sys.exit(main())
