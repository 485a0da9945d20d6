"""Small pieces of torch networks."""

from collections.abc import Sequence

import torch


def length_mask(lengths: Sequence[int], device: torch.device) -> torch.Tensor:
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)
