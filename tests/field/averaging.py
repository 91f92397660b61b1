"""PyTorch training that keeps a moving average of its weights, one tensor at a time."""

import torch
from clock import FIXED, done, tick
from torch import nn


def update_average(averages, weights):
    if FIXED:
        torch._foreach_lerp_(averages, weights, 0.01)
        return
    for average, weight in zip(averages, weights):  # CULPRIT
        average.copy_(0.99 * average + 0.01 * weight)  # CULPRIT


trunk = nn.Sequential(nn.Linear(2048, 2048), nn.ReLU(), nn.Linear(2048, 2048)).cuda()
experts = nn.ModuleList(nn.Linear(64, 64) for _ in range(150)).cuda()
tracked = [weight.detach() for weight in (*trunk.parameters(), *experts.parameters())]
shadow = [weight.clone() for weight in tracked]
optimizer = torch.optim.SGD(trunk.parameters(), 0.01)
batch = torch.randn(2048, 2048, device="cuda")
for _ in range(100):
    loss = trunk(batch).square().mean()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    update_average(shadow, tracked)
    last_loss = loss.item()
    tick()
done()
