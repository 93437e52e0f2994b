#!/usr/bin/env python3
"""Runs the cases of tests/check/data under compute-sanitizer's four tools, on a real GPU, and under --check.

Prints traces/hardware/h100-compute-sanitizer.txt: for each case and its mended twin, who reports anything. Both get
the same executable, from nvcc, optimised. The tools have their default options, so leaks are left out for all.
"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ["memcheck", "racecheck", "initcheck", "synccheck"]
NVCC = ["nvcc", "-w", "-O2", "-arch=sm_90", "-lineinfo", "--extended-lambda", "-cudart", "shared"]


def output_of(*command: str) -> str:
    done = subprocess.run(["timeout", "30", *command], capture_output=True, errors="replace", check=False)
    return done.stdout + done.stderr


def reporters(program: str, case: str) -> str:
    """A tool that gives no summary, having hung or crashed, is marked with a question mark."""
    names = []
    report = output_of("warpsim", "run", program, "--check", "--suppress", "leak", "--", case)
    if re.search(r"\b(error|warning): ", report):
        names.append("warpsim")
    for tool in TOOLS:
        summary = re.search(r"SUMMARY: (\d+)", output_of("compute-sanitizer", "--tool", tool, program, case))
        if not summary:
            names.append(f"{tool}?")
        elif int(summary[1]):
            names.append(tool)
    return ",".join(names) or "-"


def main() -> None:
    os.environ["PATH"] += f":{ROOT}/build/bin"
    sources = [Path(name) for name in sys.argv[1:]] or sorted(ROOT.glob("tests/check/data/*.cu"))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:

        def build(source: Path, flag: str) -> None:
            subprocess.run([*NVCC, f"{flag}MENDED", source, "-o", f"{scratch}/{source.stem}{flag}"], check=True)

        def row(name: str, case: str, verdict: str) -> str:
            written, mended = (reporters(f"{scratch}/{name}{flag}", case) for flag in ("-U", "-D"))
            truth = "wrong" if re.search("(error|warning);", verdict) else "correct"
            return f"{name + ':' + case:42} {truth:8} {written:28} {mended}"

        list(pool.map(lambda each: build(*each), product(sources, ("-U", "-D"))))
        cases = [
            (source.stem, case, verdict)
            for source in sources
            for case, verdict in re.findall(r"^// case ([^:]*): ([^|\n]*)", source.read_text(), re.MULTILINE)
            if not verdict.startswith("leak")
        ]
        print(f"{'FILE:CASE':42} {'IS':8} {'REPORTED-BY':28} TWIN-REPORTED-BY")
        for line in pool.map(lambda each: row(*each), cases):
            print(line, flush=True)


if __name__ == "__main__":
    main()
