"""PyTorch programs for the tests and benchmarks: torch-workloads.py NAME [ARGUMENT...]."""

import ctypes
import json
import multiprocessing
import statistics
import sys
import tempfile
import time

import torch


def make_step():
    """A transformer so small that its training step is bound by launches."""
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(128, 4, 256, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(8, 32, 128)

    def step():
        loss = model(batch.cuda()).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


def train():
    step = make_step()
    for number in range(5):
        with torch.cuda.nvtx.range(f"ProfilerStep#{number}"):
            step()


def count():
    """Prints what torch.profiler finds in the whole of `train`."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        train()
        torch.cuda.synchronize()
    with tempfile.NamedTemporaryFile("r", suffix=".json") as trace:
        profile.export_chrome_trace(trace.name)
        with open(trace.name) as written:
            kinds = [event.get("cat") for event in json.load(written)["traceEvents"]]
    print(kinds.count("kernel"), kinds.count("gpu_memcpy"), kinds.count("gpu_memset"))


def add(times):
    values = torch.empty(1024, device="cuda")
    for _ in range(times):
        values.add_(1)
    torch.cuda.synchronize()


def other_profiler():
    add(10)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        add(7)
    print(sum("elementwise" in event.name for event in profile.events()))


def workers():
    """Forked workers leave through _exit."""
    processes = [multiprocessing.get_context("fork").Process(target=add, args=(25,)) for _ in range(2)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    print([process.exitcode for process in processes])


def attach(library, *sessions):
    """Records in a process that has used CUDA before it has heard of Warpline."""
    add(3)
    warpline = ctypes.CDLL(library)
    error = warpline.warpline_error
    error.restype = ctypes.c_char_p
    for number, session in enumerate(sessions):
        assert warpline.warpline_start(session.encode()) == 0, error()
        add(10 + number)
        assert warpline.warpline_stop() == 0, error()
        add(4)


def timed(requests, replies):
    """For each line of the pipe `requests`, takes that many steps and replies with their median time."""
    step = make_step()
    torch.cuda.profiler.start()
    with open(requests) as lines, open(replies, "w", buffering=1) as reply:
        for line in lines:
            times = []
            for _ in range(int(line)):
                start = time.perf_counter_ns()
                step()
                times.append(time.perf_counter_ns() - start)
            print(statistics.median(times), file=reply)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
