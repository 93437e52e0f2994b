#!/usr/bin/env python3
"""Mutation testing of --check: removes one barrier, fence, wait or synchronisation at a time from correct programs.

A mutant is found under a seed if one of its runs gives a kind of error or warning that the original did not. The
program's own answer is not consulted. A survivor is either a miss or a call that was redundant: read it to tell.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEEDS = range(1, 6)
ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
# Each kind of call, and what stands in for it.
REMOVALS = {
    rf"\bcuda(?:(?:Device|Stream|Event)Synchronize|StreamWaitEvent){ARGUMENTS}": "[] { return cudaSuccess; }()",
    rf"\b__(?:syncthreads|syncwarp|threadfence\w*|pipeline_wait_prior){ARGUMENTS}": "(void)0",
    rf"\b[\w:]+(?:\(\))?(?:\.|::)sync{ARGUMENTS}": "(void)0",
    r'\basm volatile\("(?:bar|barrier|membar|fence)\.(?!red)[^"]*"(?:[^()]|\([^()]*\))*\)': "(void)0",
    r"\bsync_some<[^<>]*>\(\)": "(void)0",  # the named barriers of examples/block_sum
}
# Whole programs, with arguments that keep them short.
PROGRAMS = {
    "examples/dispatch/dispatch.cu": "8192",
    "tests/frontends/data/features.cu": "",
    "tests/tools/data/dispatch.cu": "8192",
    "tests/tools/data/progress/patient_lock.cu": "",
    "tools/dev/bench/programs/atomics.cu": "8192",
    "tools/dev/bench/programs/matmul.cu": "64",
    "tools/dev/bench/programs/reduce.cu": "1024",
}


@dataclass
class Subject:
    source: Path
    output: str  # what it is built into
    runs: list[str]  # arguments of `warpsim run`
    macro: str = "MENDED"


@dataclass
class Mutant:
    subject: Subject
    name: str
    text: str
    known: set[str]  # the original's warnings


def subjects() -> Iterator[Subject]:
    for name, arguments in PROGRAMS.items():
        yield Subject(ROOT / name, "program", [f"./program -- {arguments}"])
    for source in sorted(ROOT.glob("tests/check/data/*.cu")):
        cases = re.findall(r"^// case ([^:]*):", source.read_text(), re.MULTILINE)
        yield Subject(source, "program", [f"./program -- {case}" for case in cases])
    for name in "block_sum", "ladder", "matmul", "transpose":
        folder = ROOT / "examples" / name
        launches = [path.name for path in sorted(folder.glob("*.json")) if f'"{name}.ptx"' in path.read_text()]
        grid = 1 if name == "block_sum" else 2
        runs = [f"{launch} --grid {grid} --expect none" for launch in launches]
        yield Subject(folder / f"{name}.cu", f"{name}.ptx", runs)
    twins = re.findall(r'\{"(\w+)", (\d+), "', (ROOT / "tests/tools/test_check.c").read_text())
    runs = [f"twins.ptx --kernel {name} --grid {grid} --block 64 --arg i32[1024] --gpu h100" for name, grid in twins]
    yield Subject(ROOT / "tests/tools/data/twins.cu", "twins.ptx", runs, "FIXED")


def preprocessed(text: str, macro: str) -> str:
    own_lines = re.sub(r"(?m)^#include.*", "", text)
    return subprocess.check_output(["cpp", "-P", "-w", f"-D{macro}"], input=own_lines, text=True)


def mutants(subject: Subject, known: set[str]) -> Iterator[Mutant]:
    """Leaves out calls in comments, and in code that the mended build does not compile."""
    text = subject.source.read_text()
    original = preprocessed(text, subject.macro)
    for pattern, replacement in REMOVALS.items():
        for call in re.finditer(pattern, text):
            changed = text[: call.start()] + replacement + "\n" * call[0].count("\n") + text[call.end() :]
            if preprocessed(changed, subject.macro) != original:
                line = text.count("\n", 0, call.start()) + 1
                yield Mutant(subject, f"{subject.source.relative_to(ROOT)}:{line}: {call[0]}", changed, known)


def findings(run: str, seed: int, folder: Path) -> set[str]:
    target, *rest = shlex.split(run)
    report = folder / "report"
    report.unlink(missing_ok=True)
    options = ["--check", "--seed", str(seed), "--jobs", "1", "--timeout", "20", "--json", str(report)]
    subprocess.run(["warpsim", "run", target, *options, *rest], cwd=folder, capture_output=True, check=False)
    found = json.loads(report.read_text())["findings"]
    return {f"{each['kind']} {each['severity']}" for each in found if each["severity"] in ("error", "warning")}


def findings_by_seed(subject: Subject, text: str, options: list[str]) -> list[set[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for launch in subject.source.parent.glob("*.json"):
            (folder / launch.name).write_text(launch.read_text())
        (folder / subject.source.name).write_text(text)
        build = [subject.source.name, f"-D{subject.macro}", f"-I{subject.source.parent}", "-o", subject.output]
        subprocess.run(["warpsim", "build", *build, *options], cwd=folder, check=True)
        return [{each for run in subject.runs for each in findings(run, seed, folder)} for seed in SEEDS]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to `warpsim build`.")
    parser.add_argument("--only", default="", metavar="TEXT", help="only sources whose path contains this")
    arguments, options = parser.parse_known_args()
    os.environ["PATH"] += f":{ROOT}/build/bin"
    chosen = [subject for subject in subjects() if arguments.only in str(subject.source)]
    counts: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        originals = pool.map(lambda each: findings_by_seed(each, each.source.read_text(), options), chosen)
        trials: list[Mutant] = []
        for subject, found in zip(chosen, originals, strict=True):
            known = set().union(*found)
            if any(kind.endswith("error") for kind in known):
                print(f"fails unchanged: {subject.source.relative_to(ROOT)}  {', '.join(sorted(known))}")
                counts["failed"] += 1
            else:
                trials += mutants(subject, known)
        results = pool.map(lambda each: findings_by_seed(each.subject, each.text, options), trials)
        for mutant, found in zip(trials, results, strict=True):
            seeds = sum(bool(kinds - mutant.known - {"timeout error"}) for kinds in found)
            verdict = "all" if seeds == len(SEEDS) else "some" if seeds else "none"
            counts[verdict] += 1
            new = set().union(*found) - mutant.known
            print(f"{verdict:4}  {mutant.name}  {', '.join(sorted(new))}", flush=True)
    print(
        f"{len(trials)} mutants: {counts['all']} found under all {len(SEEDS)} seeds, "
        f"{counts['some']} under some, {counts['none']} under none"
    )
    return counts["failed"] + counts["some"] > 0


if __name__ == "__main__":
    sys.exit(main())
