#!/usr/bin/env python3
"""What recording costs, beside Nsight Systems: variants take turns, and medians are compared.

Rows that need a GPU, PyTorch or nsys are left out where those are missing.
"""

import argparse
import contextlib
import functools
import os
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIND_TORCH = "import importlib.util as u; exit(not u.find_spec('torch'))"
ROWS = ["step", "graph", "launch", "deep", "nvtx", "session", "memory"]
# It keeps one core busy for some seconds in what it calls workloads.cu, and then prints the time.
STAND_IN = """#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#line 1 "{source}"
double now(void) {{ struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }}
int main(int argc, char **argv) {{ for (double end = now() + atof(argv[1]); now() < end;); printf("ns=%f", now() * 1e9); }}
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
parser.add_argument("--warpline", default=HERE.parent / "warpline")
parser.add_argument("--programs", default=HERE, type=Path, help="the folder of the GPU tests")
parser.add_argument("--nsys", default=os.environ.get("NSYS", shutil.which("nsys")))
parser.add_argument("--rounds", default=5, type=int)
parser.add_argument("--steps", default=8, type=int, help="in one turn")
parser.add_argument("--events", default=20_000_000, type=int, help="for the row `memory`")
parser.add_argument("--keep", type=Path, help="copy the spool and the .qdstrm of the row `session` here")
parser.add_argument("--kept", type=Path, help="take the row `session` from such a folder, with no GPU")
options = parser.parse_args()
scratch = Path(tempfile.mkdtemp(prefix="warpline-cost-"))
workloads = options.programs / "workloads"


def run(*command, env=None):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, env=env, check=False)
    return {key: float(value) for key, value in re.findall(r"\b(ns|peak_kb)=([0-9.]+)", done.stdout)}


def seconds(*command, env=None):
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], capture_output=True, check=True, env=env)
    return time.perf_counter() - start


def warpline(*words):
    return [options.warpline, "record", "--force", "-o", scratch / "out.warpline", *words, "--"]


def nsys(traced="cuda,nvtx"):
    return [options.nsys, "profile", "-t", traced, "-s", "none", "--cpuctxsw=none", "-f", "true", "-o", scratch / "out"]


def medians(variants, rounds=options.rounds):
    """`variants` maps a name to a function that measures once."""
    values = {name: [] for name in variants}
    for _ in range(rounds):
        for name, measure in variants.items():
            values[name].append(measure())
    for name, list_ in values.items():
        low, median, high = statistics.quantiles(list_ * 2, method="inclusive")
        print(f"  {name:9} {median:12.6g}   quartiles {low:.6g} to {high:.6g} of {rounds}", flush=True)
    return [statistics.median(list_) for list_ in values.values()]


def beside_nsys(title, program, *words, traced="cuda,nvtx"):
    print(title)
    launchers = {"plain": [], "warpline": warpline(*words), "nsys": nsys(traced)}
    return medians({name: lambda words=words: run(*words, *program)["ns"] for name, words in launchers.items()})


def verdict(ratio, target):
    print(f"  ratio {ratio:.3f}, target at most {target}: {'met' if ratio <= target else 'MISSED'}", flush=True)


def take_turn(steps, requests, replies):
    print(steps, file=requests)
    return float(replies.readline())


def torch_workload(*words):
    return ["python3", options.programs / "torch-workloads.py", *words]


def side_by_side(commands, steps, rounds):
    """The programs stay and take turns, since starting PyTorch takes far longer than a turn."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with contextlib.ExitStack() as stack:
        for name, words in commands.items():
            pipes = [folder / f"{name}.requests", folder / f"{name}.replies"]
            for pipe in pipes:
                os.mkfifo(pipe)
            stack.enter_context(subprocess.Popen([*words, *pipes], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        turns = {}
        for name in commands:
            requests = stack.enter_context(open(folder / f"{name}.requests", "w", buffering=1))
            replies = stack.enter_context(open(folder / f"{name}.replies"))
            turns[name] = functools.partial(take_turn, steps, requests, replies)
            turns[name]()
        return medians(turns, rounds)


def step():
    print("Training step, ns; the ratios are of the time added, by `warpline record` and by warpline_start")
    program = torch_workload("timed")
    library = Path(options.warpline).resolve().parent / "libwarpline-collector.so.0"
    commands = {
        "plain": program,
        "warpline": warpline() + program,
        "nsys": nsys() + program,
        "attached": torch_workload("timed_attached", library, scratch / "attached.warpline"),
        "no stacks": warpline("--no-stacks", "-o", scratch / "bare.warpline") + program,
        "resumed": warpline("--start-paused", "-o", scratch / "resumed.warpline") + program,
    }
    plain, ours, theirs, attached, *_ = side_by_side(commands, options.steps, 12 * options.rounds)
    verdict((ours - plain) / (theirs - plain), 0.5)
    verdict((attached - plain) / (theirs - plain), 0.5)


def graph():
    """A turn is long enough to hold a pair of launches that are traced by node."""
    print("Decoding a token in a CUDA graph, ns")
    launchers = {"plain": [], "warpline": warpline(), "nsys": nsys()}
    for mode in ["nodes", "whole"]:
        launchers[mode] = warpline("--graphs", mode, "-o", scratch / f"{mode}.warpline")
    commands = {name: words + torch_workload("timed_decoding") for name, words in launchers.items()}
    _, ours, theirs, *_ = side_by_side(commands, 503, options.rounds)
    verdict(ours / theirs, 1.05)


def launch():
    _, ours, theirs = beside_nsys("Empty launch, with --no-stacks, ns", [workloads, "timed-launches", 100_000], "--no-stacks")
    verdict(ours / theirs, 1.05)


def deep():
    print("Launch from 20 frames deep, ns; the ratios are with stacks and without")
    program = [options.programs / "deep-launches", 100_000]
    launchers = {"plain": [], "warpline": warpline(), "no stacks": warpline("--no-stacks"), "nsys": nsys()}
    _, ours, bare, theirs = medians({name: lambda words=words: run(*words, *program)["ns"] for name, words in launchers.items()})
    verdict(ours / theirs, 1.15)
    verdict(bare / theirs, 1.02)


def nvtx():
    _, ours, theirs = beside_nsys("NVTX push and pop, ns", [workloads, "timed-ranges", 300_000], traced="nvtx")
    verdict(ours / theirs, 0.1)


def waits_for_loops(duration):
    """A source is parsed while its program runs, so a spool cannot show what is left of that. A stand-in does."""
    source = HERE.parents[1] / "gpu/workloads.cu"
    if not (Path(options.warpline).resolve().parent / "warpline-cc").exists() or not source.exists():
        print("  This Warpline has no libclang, so it parses no source for its loops.")
        return {}
    print(f"  With -g, add the wait for the loops after {duration:.1f} s or 5 s: at first, and again with cached headers.")
    program = scratch / "stand-in"
    subprocess.run(["cc", "-g", "-xc", "-", "-o", program], input=STAND_IN.format(source=source), text=True, check=True)
    cache = dict(os.environ, XDG_CACHE_HOME=str(scratch / "cache"))

    def wait(length, is_first):
        if is_first:
            shutil.rmtree(scratch / "cache", ignore_errors=True)
        exited_at = run(*warpline("-o", scratch / "stand-in.warpline"), program, length, env=cache)["ns"]
        return (time.monotonic_ns() - exited_at) / 1e9

    return {
        "first": functools.partial(wait, duration, True),
        "again": functools.partial(wait, duration, False),
        "first 5 s": functools.partial(wait, 5, True),
    }


def session():
    """Both convert what they recorded of 200,000 launches and ranges."""
    kept = options.kept or scratch
    if not options.kept:
        program = [workloads, "timed-both", 200_000]
        # With its recorder killed, the spool stays as it is when the program exits.
        run(*warpline(), "sh", "-c", '"$@"; kill -KILL $PPID', "sh", *program)
        run(*nsys(), *program)
    if options.keep:
        shutil.copytree(scratch, options.keep, dirs_exist_ok=True)

    def convert():
        shutil.copytree(kept / "out.warpline.spool", scratch / "copy.spool")
        return seconds(options.warpline, "recover", "--force", scratch / "copy.spool", "-o", scratch / "copy.warpline")

    def theirs():
        report = scratch / "copy.nsys-rep"
        importing = seconds(importer, "-f", "-i", kept / "out.qdstrm", "-o", report)
        return importing + seconds(options.nsys, "export", "-t", "sqlite", "-f", "true", "-o", scratch / "copy.db", report)

    print("From the program's exit to a session, s")
    variants = {"convert": convert}
    convert()
    with contextlib.closing(sqlite3.connect(scratch / "copy.warpline")) as database:
        variants |= waits_for_loops(database.execute("SELECT duration FROM info").fetchone()[0] / 1e9)
    importer = next(Path(options.nsys).resolve().parents[1].glob("*/QdstrmImporter"), None)
    can_import = importer and subprocess.run([importer, "--version"], capture_output=True, check=False).returncode == 0
    if not can_import or not (kept / "out.qdstrm").exists():
        medians(variants)
        print("  nsys has no working importer or left no .qdstrm here: see --keep and --kept")
        return
    conversion, *waits, their_time = medians(variants | {"nsys": theirs})
    for name, wait in zip(variants, [0, *waits]):
        print(f"  {name:9}", end="")
        verdict((conversion + wait) / their_time, 0.15)


def memory():
    """Each iteration makes a range, a call and a kernel."""
    print("Peak resident memory of the program, MB")
    discarding = dict(os.environ, WARPLINE_CUPTI=str(options.programs / "libcupti-capture.so"))
    for name, words, env in [
        ("CUPTI alone", ["timed-launches", options.events // 30], discarding),
        ("a tenth of the events", ["timed-both", options.events // 30], None),
        (f"{options.events} events", ["timed-both", options.events // 3], None),
    ]:
        print(f"  {name:22} {run(*warpline(), workloads, *words, env=env)['peak_kb'] / 1024:8.1f}", flush=True)


def reason_to_skip(row):
    if not workloads.exists():
        return "the CUDA programs were not built"
    if row != "memory" and not options.nsys:
        return "there is no nsys; give its path in NSYS"
    if row != "nvtx" and not (row == "session" and options.kept) and not run(workloads, "timed-launches", 1):
        return "there is no GPU"
    if row in ("step", "graph") and subprocess.run(["python3", "-c", FIND_TORCH], check=False).returncode != 0:
        return "there is no PyTorch"
    return None


try:
    for row in options.rows or ROWS:
        if reason := reason_to_skip(row):
            print(f"Skipped {row}: {reason}.")
        else:
            globals()[row]()
finally:
    shutil.rmtree(scratch)
