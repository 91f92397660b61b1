"""Batched generation in PyTorch that looks at each row's token in Python to see whether it has ended."""

import torch
from clock import FIXED, done, tick
from torch import nn

ROWS, WORDS, END = 192, 32000, 0

blocks = [module for _ in range(6) for module in (nn.Linear(8192, 8192), nn.GELU())]
model = nn.Sequential(nn.Embedding(WORDS, 8192), *blocks, nn.Linear(8192, WORDS)).to("cuda", torch.bfloat16)
tokens = torch.randint(WORDS, (ROWS,), device="cuda")
answers = [[] for _ in range(ROWS)]
with torch.no_grad():
    for _ in range(150):
        tokens = model(tokens).argmax(-1)
        chosen = tokens.tolist() if FIXED else tokens
        for row, answer in enumerate(answers):  # CULPRIT
            token = int(chosen[row])  # CULPRIT
            if token != END:
                answer.append(token)
        tick()
done()
