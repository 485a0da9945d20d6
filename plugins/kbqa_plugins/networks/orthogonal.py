"""Adam, but with orthogonalised momentum for matrices, as in Muon (Jordan et al. 2024).

torch's own Muon works in bfloat16, which most laptops only emulate, and takes no other weights.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM = 0.93
# Of an odd polynomial that pushes every singular value towards 1.
_COEFFICIENTS = (3.4445, -4.7750, 2.0315)
_ROUNDS = 4
_ADAMS_SIZE = 0.3  # The root mean square of a step, for a learning rate of 1.


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide, (a, b, c) = matrix.T if is_tall else matrix, _COEFFICIENTS
    wide = wide / (wide.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.T if is_tall else wide


class OrthogonalAdam(torch.optim.AdamW):
    def __init__(
        self, groups: list[dict[str, Any]], matrices: Iterable[torch.Tensor], weight_decay: float
    ) -> None:
        super().__init__(groups, weight_decay=weight_decay, fused=True)
        self._matrices = list(matrices)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        rate, decay = (self.param_groups[0][key] for key in ("lr", "weight_decay"))
        for matrix in self._matrices:
            if matrix.grad is None:
                continue
            state = self.state[matrix]
            state.setdefault("step", torch.zeros(()))  # Adam looks for it when it resumes.
            momentum = state.setdefault("momentum", torch.zeros_like(matrix))
            momentum.mul_(_MOMENTUM).add_(matrix.grad)
            direction = _orthogonalised(matrix.grad.add_(momentum, alpha=_MOMENTUM))
            size = _ADAMS_SIZE * max(matrix.shape) ** 0.5
            matrix.mul_(1 - rate * decay).add_(direction, alpha=-rate * size)
            matrix.grad = None  # so that Adam passes it over
        return super().step(closure)
