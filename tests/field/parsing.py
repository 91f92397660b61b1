"""PyTorch training on a table whose rows are parsed from JSON in every step."""

import json

import torch
from clock import FIXED, done, tick
from torch import nn


def parse(lines):
    return torch.tensor([json.loads(line)["features"] for line in lines])  # CULPRIT


table = [json.dumps({"features": row}) for row in torch.randn(4096, 32).tolist()]
parsed = parse(table)
model = nn.Sequential(nn.Linear(32, 4096), nn.ReLU(), nn.Linear(4096, 4096), nn.ReLU(), nn.Linear(4096, 1)).cuda()
optimizer = torch.optim.Adam(model.parameters())
for step in range(80):
    rows = slice(step % 2 * 2048, step % 2 * 2048 + 2048)
    features = (parsed[rows] if FIXED else parse(table[rows])).cuda()  # CULPRIT
    loss = (model(features)[:, 0] - features[:, 0]).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    last_loss = loss.item()
    tick()
done()
