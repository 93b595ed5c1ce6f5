"""The optimiser SOAP (Vyas et al., 2024): Adam, in the axes along which a layer's gradients vary.

The judge's inputs are strongly correlated, so it needs a third of the steps that Adam alone does.
"""

from collections.abc import Iterable

import torch

_WATCHING = 10  # steps before the first move, to find the axes
_NEW_AXES = 20  # steps between their updates
_MOMENTUM, _MEMORY = 0.92, 0.99


class Soap:
    def __init__(self, parameters: Iterable[torch.Tensor], rate: float, decay: float) -> None:
        self._tables = [_Table(parameter) for parameter in parameters]
        self._rate, self._decay = rate, decay

    def step(self, share: float) -> None:
        """At that share of the full rate. Parameters without a gradient stay as they are."""
        with torch.no_grad():
            for table in self._tables:
                if table.parameter.grad is not None:
                    table.parameter -= share * self._rate * (table.move() + self._decay * table.parameter)


class _Table:
    def __init__(self, parameter: torch.Tensor) -> None:
        self.parameter, self._steps = parameter, -_WATCHING
        self._mean, self._squares = torch.zeros(2, len(parameter), parameter[0].numel())
        self._spreads = [torch.zeros(side, side) for side in self._mean.shape]
        self._axes: list[torch.Tensor] = []

    def move(self) -> torch.Tensor:
        gradient = self.parameter.grad.reshape(self._mean.shape)
        self._spreads[0].addmm_(gradient, gradient.T, beta=_MEMORY)
        self._spreads[1].addmm_(gradient.T, gradient, beta=_MEMORY)
        self._steps += 1
        if self._steps <= 0:
            return torch.zeros_like(self.parameter)
        if not self._axes:
            self._axes = [torch.linalg.eigh(each.double())[1].flip(1).float() for each in self._spreads]
        elif self._steps % _NEW_AXES == 0:
            self._follow_spreads()
        rows, columns = self._axes
        self._mean.lerp_(gradient, 1 - _MOMENTUM)
        self._squares.lerp_((rows.T @ gradient @ columns).square(), 1 - _MEMORY)
        size = (self._squares / (1 - _MEMORY**self._steps)).sqrt() + 1e-8
        move = rows @ (rows.T @ self._mean @ columns / size) @ columns.T
        return move.reshape(self.parameter.shape) / (1 - _MOMENTUM**self._steps)

    def _follow_spreads(self) -> None:
        """One round of the power method, with the strongest axes kept first."""
        for side, (spread, axes) in enumerate(zip(self._spreads, self._axes, strict=True)):
            pulled = spread @ axes + 1e-12 * axes
            order = (pulled * axes).sum(dim=0).argsort(descending=True)
            self._squares = self._squares.index_select(side, order)
            self._axes[side] = torch.linalg.qr(pulled[:, order])[0]
