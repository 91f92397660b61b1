"""PyTorch inference that uploads each batch of features from pageable memory."""

import torch
from clock import FIXED, done, tick
from torch import nn

model = nn.Sequential(nn.Linear(2048, 4096), nn.GELU(), nn.Linear(4096, 4096), nn.GELU(), nn.Linear(4096, 64))
model = model.cuda().half().eval()
shards = [torch.randn(16384, 2048).half() for _ in range(3)]
if FIXED:
    shards = [shard.pin_memory() for shard in shards]

best = []
with torch.inference_mode():
    for step in range(120):
        features = shards[step % 3].to("cuda")  # CULPRIT
        best.append(model(features).max().item())
        tick()
done()
