"""Adds up the test cases in the latest `meson test` of each given build folder."""

import json
import sys
from collections import Counter
from pathlib import Path


def count_program(result: str, output: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in output.splitlines():
        if line.startswith("ok "):
            counts["skipped" if "# SKIP" in line else "passed"] += 1
        elif line.startswith("not ok "):
            counts["failed"] += 1
    # A program that crashes prints no "not ok", and one that is not TAP prints neither.
    outcome = {"OK": "passed", "SKIP": "skipped"}.get(result, "failed")
    if not counts or (outcome == "failed" and not counts["failed"]):
        counts[outcome] += 1
    return counts


def main() -> None:
    total: Counter[str] = Counter()
    for folder in sys.argv[1:]:
        with Path(folder, "meson-logs", "testlog.json").open() as log:
            for line in log:
                program = json.loads(line)
                total += count_program(program["result"], program["stdout"] or "")
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")


if __name__ == "__main__":
    main()
