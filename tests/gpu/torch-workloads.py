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


class Block(torch.nn.Module):
    """One of GPT-2's layers, for a single token and a cache of 256."""

    def __init__(self):
        super().__init__()
        self.before, self.between = torch.nn.LayerNorm(768), torch.nn.LayerNorm(768)
        self.inputs, self.output = torch.nn.Linear(768, 2304), torch.nn.Linear(768, 768)
        self.up, self.down = torch.nn.Linear(768, 3072), torch.nn.Linear(3072, 768)
        self.keys, self.values = torch.zeros(2, 1, 12, 256, 64)

    def forward(self, x, position, mask):
        query, key, value = self.inputs(self.before(x)).view(1, 1, 3, 12, 64).permute(2, 0, 3, 1, 4)
        self.keys.index_copy_(2, position, key)
        self.values.index_copy_(2, position, value)
        weights = (query @ self.keys.transpose(2, 3) + mask).softmax(-1)
        x = x + self.output((weights @ self.values).view(1, 1, 768))
        return x + self.down(torch.nn.functional.gelu(self.up(self.between(x))))


def make_decoding_step():
    """A model of GPT-2's size with random weights, which decodes a token in a CUDA graph."""
    torch.set_default_device("cuda")
    torch.set_default_dtype(torch.float16)
    torch.set_grad_enabled(False)
    words, places = torch.nn.Embedding(50304, 768), torch.nn.Embedding(256, 768)
    blocks, norm = [Block() for _ in range(12)], torch.nn.LayerNorm(768)
    token, position = torch.zeros(1, 1, dtype=torch.long), torch.zeros(1, dtype=torch.long)
    positions = torch.arange(256)

    def decode():
        x, mask = words(token) + places(position), (positions > position).half() * -1e4
        for block in blocks:
            x = block(x, position, mask)
        token.copy_(torch.nn.functional.linear(norm(x), words.weight).argmax(-1))
        position.add_(1).remainder_(256)

    decode()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        decode()

    def step():
        graph.replay()
        return token.item()

    step.weights = decode  # the graph does not keep them alive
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


def serve(step, summarize, requests, replies):
    """For each line of the pipe `requests`, takes that many steps and replies with their time."""
    with open(requests) as lines, open(replies, "w", buffering=1) as reply:
        for line in lines:
            times = []
            for _ in range(int(line)):
                start = time.perf_counter_ns()
                step()
                times.append(time.perf_counter_ns() - start)
            print(summarize(times), file=reply)


def timed(*pipes):
    step = make_step()
    torch.cuda.profiler.start()
    serve(step, statistics.median, *pipes)


def timed_attached(library, session, *pipes):
    step = make_step()
    step()
    warpline = ctypes.CDLL(library)
    assert warpline.warpline_start(session.encode()) == 0
    serve(step, statistics.median, *pipes)
    assert warpline.warpline_stop() == 0


def timed_decoding(*pipes):
    """The mean counts the launches that are traced by node too."""
    serve(make_decoding_step(), statistics.mean, *pipes)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
