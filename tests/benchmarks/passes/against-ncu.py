"""Compares --kernel-profile with Nsight Compute: the same metrics of the same launches, and the time taken.

Usage: against-ncu.py WARPLINE COUNTERS_PROGRAM [ROUNDS [MODE]]
"""

import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
ACTIVE = ".avg.pct_of_peak_sustained_active"
COMPARED = {
    "compute_pct": "sm__throughput" + ELAPSED,
    "memory_pct": "gpu__compute_memory_throughput" + ELAPSED,
    "dram_pct": "gpu__dram_throughput" + ELAPSED,
    "fp64_pct": "sm__pipe_fp64_cycles_active" + ACTIVE,
    "fp32_pct": "sm__pipe_fma_cycles_active" + ACTIVE,
    "tensor_pct": "sm__pipe_tensor_cycles_active" + ACTIVE,
    "occupancy_pct": "sm__warps_active" + ACTIVE,
    "l1_hit_pct": "l1tex__t_sector_hit_rate.pct",
    "l2_hit_pct": "lts__t_sector_hit_rate.pct",
}
ALSO_COLLECTED = [
    "gpu__time_duration.sum",
    *(f"smsp__inst_executed{part}.sum" for part in ("", "_op_local_ld", "_op_local_st")),
    *(f"dram__bytes_{way}.sum" for way in ("read", "write")),
    *(f"smsp__sass_thread_inst_executed_op_{size}{op}_pred_on.sum" for size in "fd" for op in ("add", "mul", "fma")),
]
# The second launch of each kernel, in the program's order.
KERNELS = ["polynomial<double>", "polynomial<float>", "increment", "spill", "count_up"]


def timed(*command):
    start = time.monotonic()
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return time.monotonic() - start, output


def by_kernel(output, name_column):
    lines = output.splitlines()
    header = next(index for index, line in enumerate(lines) if name_column in line)
    return {name: row for row in csv.DictReader(lines[header:]) for name in KERNELS if name in row[name_column]}


def difference(ours, theirs):
    return f"{statistics.median(ours) - statistics.median(theirs):+7.2f} ({max(theirs) - min(theirs):5.2f})"


def main():
    warpline, program = sys.argv[1:3]
    if not shutil.which("ncu") or subprocess.run([program], capture_output=True).returncode != 0:
        print("Skipped: this needs a GPU and ncu.")
        return 77
    program = [program, *sys.argv[4:]]
    ncu = ["ncu", "--clock-control", "none", "--cache-control", "none", "--launch-skip", str(len(KERNELS))]
    ncu += ["--metrics", ",".join([*COMPARED.values(), *ALSO_COLLECTED]), "--csv", "--page", "raw", *program]
    times = {"trace": [], "both": [], "ncu": []}
    values = {(tool, key, name): [] for tool in ("ours", "ncu") for key in COMPARED for name in KERNELS}
    with tempfile.TemporaryDirectory() as folder:
        session = folder + "/counters.warpline"
        record = [warpline, "record", "--force", "-o", session]
        for _ in range(int(sys.argv[3]) if len(sys.argv) > 3 else 3):
            times["trace"].append(timed(*record, "--", *program)[0])
            times["both"].append(timed(*record, "--kernel-profile", "--", *program)[0])
            seconds, output = timed(*ncu)
            times["ncu"].append(seconds)
            theirs = by_kernel(output, "Kernel Name")
            ours = by_kernel(timed(warpline, "sql", "--format", "csv", session, "SELECT * FROM metrics")[1], "kernel")
            for key, metric in COMPARED.items():
                for name in KERNELS:
                    values["ours", key, name].append(float(ours[name][key]))
                    values["ncu", key, name].append(min(100, float(theirs[name][metric])))

    print("Points above ncu, between medians (and ncu's own spread):", *KERNELS)
    for key in COMPARED:
        print(f"  {key:14}", *(difference(values["ours", key, name], values["ncu", key, name]) for name in KERNELS))
    trace, both, ncu_time = (statistics.median(seconds) for seconds in times.values())
    print(f"Trace {trace:.2f} s, metrics pass {both - trace:.2f} s, ncu {ncu_time:.2f} s")
    print(f"Metrics pass over ncu: {(both - trace) / ncu_time:.2f} (target 0.75)")
    return 0


if __name__ == "__main__":
    sys.exit(main())
