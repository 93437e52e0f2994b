#!/usr/bin/env python3
"""Times warpsim beside PoCL and Oclgrind on one core, and prints each as a multiple of PoCL's kernel time.

It needs g++, ocl-icd-opencl-dev and pocl-opencl-icd; and oclgrind for that column.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from twin import build_twin

HERE = Path(__file__).resolve().parent
# Oclgrind would take hours at the default sizes, so it and its PoCL baseline run these.
SMALL_SIZES = {"collatz": 16384, "matmul": 128, "nbody": 1024, "reduce": 262144, "spmv": 16384, "stencil": 192}
ADDED = ["calls", "atomics", "halves", "launches"]


@dataclass
class Mode:
    options: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)


MODES = {
    "plain": Mode(),
    "avx2": Mode(environment={"WARPSIM_SIMD": "avx2"}),
    "timing-h100": Mode(["--timing", "--gpu", "h100"]),
    "timing-g80": Mode(["--timing", "--gpu", "g80"]),
    "check": Mode(["--check"]),
}


def run_checked(command: list[str], environment: dict[str, str], cores: set[int]) -> str:
    """Returns standard error. Every program checks its own result."""
    done = subprocess.run(
        command,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
        check=False,
    )
    if done.returncode or not done.stdout.rstrip().endswith(" ok"):
        raise SystemExit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stderr


class Bench:
    def __init__(self, warpsim: str, folder: Path, runs: int) -> None:
        self.warpsim, self.folder, self.runs = warpsim, folder, runs
        self.one_core = {max(os.sched_getaffinity(0))}

    def peer(self, command: list[str], runs: int) -> float:
        limits = {"POCL_MAX_PTHREAD_COUNT": "1", "OCLGRIND_NUM_THREADS": "1"}
        errors = [run_checked(command, limits, self.one_core) for _ in range(runs)]
        return min(float(re.findall(r"kernel_seconds (\S+)", text)[0]) for text in errors)

    def simulate(self, name: str, mode: Mode, cores: set[int]) -> float:
        return min(self.simulate_once(self.warpsim, name, mode, cores) for _ in range(self.runs))

    def simulate_once(self, warpsim: str, name: str, mode: Mode, cores: set[int]) -> float:
        report = self.folder / "report.json"
        command = [warpsim, "run", str(HERE / "programs" / f"{name}.cu"), "--json", str(report), *mode.options]
        run_checked(command, mode.environment, cores)
        return float(sum(launch["host_seconds"] for launch in json.loads(report.read_text())["launches"]))

    def row_against(self, other: str, name: str, columns: list[str]) -> dict[str, float]:
        """Our time over another build's. The two take turns, so that both meet the same noise."""
        ratios = {}
        for key in filter(MODES.__contains__, columns):
            pairs = [
                [self.simulate_once(build, name, MODES[key], self.one_core) for build in (self.warpsim, other)]
                for _ in range(self.runs)
            ]
            ratios[key] = min(ours for ours, _ in pairs) / min(theirs for _, theirs in pairs)
        return ratios

    def row(self, name: str, columns: list[str]) -> tuple[float, dict[str, float]]:
        twin = self.folder / name
        build_twin(HERE / "programs" / f"{name}.cu", twin)
        pocl = self.peer([str(twin)], self.runs + 1)  # the first run compiles the kernel
        seconds = {key: self.simulate(name, MODES[key], self.one_core) for key in columns if key in MODES}
        ratios = {key: value / pocl for key, value in seconds.items()}
        if "oclgrind" in columns and name in SMALL_SIZES:
            small = [str(twin), str(SMALL_SIZES[name])]
            ratios["oclgrind"] = self.peer(["oclgrind", *small], 1) / self.peer(small, self.runs + 1)
        if "all-cores" in columns and "plain" in seconds:
            ratios["all-cores"] = seconds["plain"] / self.simulate(name, MODES["plain"], os.sched_getaffinity(0))
        return pocl, ratios

    def start_to_exit(self) -> float:
        command = [self.warpsim, "run", str(HERE / "../../../examples/flat.json")]
        times = []
        for _ in range(20):
            start = time.perf_counter()
            subprocess.run(command, capture_output=True, check=True)
            times.append(time.perf_counter() - start)
        return statistics.median(times)


def show(label: str, first: str, ratios: dict[str, float], columns: list[str]) -> None:
    cells = [f"{ratios[key]:12.2f}" if key in ratios else " " * 12 for key in columns]
    print(f"{label:16}{first:>10}{''.join(cells)}", flush=True)


def geometric_means(rows: list[dict[str, float]]) -> dict[str, float]:
    shared = [key for key in rows[0] if all(key in row for row in rows)]
    return {key: statistics.geometric_mean(row[key] for row in rows) for key in shared}


def main() -> None:
    columns = [*MODES, "oclgrind", "all-cores"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=[*SMALL_SIZES, *ADDED])
    parser.add_argument("--columns", nargs="+", choices=columns, default=columns)
    parser.add_argument("--runs", type=int, default=3, help="the best of these counts")
    parser.add_argument("--warpsim", default=str(HERE / "../../../build/bin/warpsim"))
    parser.add_argument("--against", metavar="WARPSIM", help="print multiples of this build's time, not of PoCL's")
    arguments = parser.parse_args()
    columns = [key for key in arguments.columns if key != "oclgrind" or shutil.which(key)]
    print(f"{'':16}{'' if arguments.against else 'PoCL, ms':>10}{''.join(f'{key:>12}' for key in columns)}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.warpsim, Path(folder), arguments.runs)
        rows = {}
        for name in arguments.programs:
            if arguments.against:
                rows[name] = bench.row_against(arguments.against, name, columns)
                show(name, "", rows[name], columns)
            else:
                pocl, rows[name] = bench.row(name, columns)
                show(name, f"{pocl * 1000:.1f}", rows[name], columns)
        if set(SMALL_SIZES) < set(rows):
            show("mean of first 6", "", geometric_means([rows[name] for name in SMALL_SIZES]), columns)
        show("mean of all", "", geometric_means(list(rows.values())), columns)
        print(f"\nMeans are geometric. all-cores is the speed-up on {len(os.sched_getaffinity(0))} cores.")
        print(f"A one-block run takes {bench.start_to_exit() * 1000:.1f} ms from start to exit.")


if __name__ == "__main__":
    main()
