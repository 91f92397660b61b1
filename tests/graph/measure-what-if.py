"""Compares what-if with the changed program, timed with no profiler. It prints the table in docs/what-if.md.

Usage: measure-what-if.py record WARPLINE FOLDER    on a machine with a GPU and nvcc
       measure-what-if.py score WARPLINE FOLDER     anywhere
"""

import json
import math
import subprocess
import sys
from pathlib import Path

# The quickest round counts, since a shared host slows the CPU now and then.
ROUNDS = 4
CHANGES = {
    "streams": ["beta=0.5", "alpha=0.25", "delta=4"],
    "events": ["beta=0.5", "kappa=0.25", "beta=2"],
    "graph": ["beta=0.5", "kappa=0.25", "beta=2"],
    "pipeline": ["beta=0.5", "alpha=0.1"],
    "launches": ["beta=0.25"],
    "threads": ["alpha=0.5", "beta=0.25", "alpha=2"],
}


def output_of(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout


def record(warpline, folder):
    folder.mkdir(parents=True, exist_ok=True)
    program = (folder / "spins").resolve()
    output_of("nvcc", "-O2", "-g", "-std=c++20", "-arch=native", "-o", program, Path(__file__).with_name("spins.cu"))
    times = {shape: {} for shape in CHANGES}
    latest = folder / "latest.warpline"
    recorder = [warpline, "record", "--force", "--graphs", "nodes", "-o", latest, "--"]
    for _ in range(ROUNDS):
        for shape, changes in CHANGES.items():
            least = times[shape]
            for change in ["", *changes]:
                least[change] = min(int(output_of(program, shape, *change.split())), least.get(change, math.inf))
            recorded = int(output_of(*recorder, program, shape))
            if recorded < least.get("recorded", math.inf):
                least["recorded"] = recorded
                latest.replace(folder / f"{shape}.warpline")
        (folder / "times.json").write_text(json.dumps(times))
    latest.unlink(missing_ok=True)
    program.unlink()


def score(warpline, folder):
    print("| Program | Change | Step | Predicted step | Saving | Predicted saving | Error |\n" + "|---" * 7 + "|")
    for shape, times in json.loads((folder / "times.json").read_text()).items():
        for change in CHANGES[shape]:
            session = folder / f"{shape}.warpline"
            answer = json.loads(output_of(warpline, "what-if", session, "--scale", change, "--format", "json"))
            measured, predicted = times[""] - times[change], answer["before_ns"] - answer["after_ns"]
            cells = [f"{ns / 1000:.0f} µs" for ns in (times[""], answer["before_ns"], measured, predicted)]
            print(f"| {shape} | `{change}` | {' | '.join(cells)} | {100 * abs(predicted - measured) / times['']:.1f} % |")


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("record", "score"):
        sys.exit(__doc__)
    {"record": record, "score": score}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
