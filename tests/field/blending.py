"""PyTorch training that blends the images of each batch with NumPy, after they have reached the GPU."""

import numpy as np
import torch
from clock import FIXED, done, tick
from torch import nn


def blend(images, weight):
    if FIXED:
        return weight * images + (1 - weight) * images.flip(0)
    array = images.cpu().numpy()  # CULPRIT
    array = weight * array + (1 - weight) * array[::-1]  # CULPRIT
    return torch.from_numpy(array).cuda()  # CULPRIT


layers = [nn.Conv2d(3, 96, 5, 2), nn.ReLU(), nn.Conv2d(96, 192, 3), nn.ReLU(), nn.Conv2d(192, 192, 3), nn.ReLU()]
model = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(192, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
pictures = torch.randn(128, 3, 96, 96, device="cuda")
labels = torch.randint(10, (128,), device="cuda")
random = np.random.default_rng(1)
for _ in range(80):
    loss = nn.functional.cross_entropy(model(blend(pictures, random.beta(2, 2))), labels)  # CULPRIT
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    last_loss = loss.item()
    tick()
done()
