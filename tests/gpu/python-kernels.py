"""Runs one kernel written in Triton and one that torch.compile generates."""

import torch
import triton
import triton.language as tl


@triton.jit
def sum_of_squares(values, total, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(values + offsets, mask=offsets < n, other=0.0)
    tl.atomic_add(total, tl.sum(square(x)))


@triton.jit
def square(x):
    return x * x


@torch.compile
def activate(x):
    shifted = x + 1
    return torch.relu(shifted)


def main():
    values = torch.ones(1 << 20, device="cuda")
    total = torch.zeros(1, device="cuda")
    sum_of_squares[(1024,)](values, total, values.numel(), BLOCK=1024)
    print(int(total.item()), int(activate(values)[0].item()))


if __name__ == "__main__":
    main()
