"""Many small ReLU networks trained side by side as one batched PyTorch model.

The networks share nothing: each has its own rows, its own order of batches and its own Adam state.
Small networks spend their time in overhead, so ten cost little more than one.
"""

import math
from itertools import pairwise

import numpy as np
import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class Networks:
    """One network with these layer widths for each of `seeds`, started as torch.nn.Linear is."""

    def __init__(self, widths, seeds):
        self.generators = [torch.Generator().manual_seed(int(seed)) for seed in seeds]
        shapes = [(rows, out) for fan_in, out in pairwise(widths) for rows in (fan_in, 1)]
        sizes = [len(seeds) * rows * out for rows, out in shapes]
        # One flat parameter makes Adam's step a single fused call.
        self.flat = torch.empty(sum(sizes), device=DEVICE)
        self.flat.grad = torch.zeros_like(self.flat)

        def layers(flat):
            parts = zip(flat.split(sizes), shapes, strict=True)
            views = [part.view(len(seeds), *shape) for part, shape in parts]
            return list(zip(views[::2], views[1::2], strict=True))

        self.layers, self.gradients = layers(self.flat), layers(self.flat.grad)
        for weights, biases in self.layers:
            bound = 1 / math.sqrt(weights.shape[1])
            for part in (weights, biases):
                draws = [torch.rand(part.shape[1:], generator=it) for it in self.generators]
                part.copy_((2 * torch.stack(draws) - 1) * bound)

    def fit(self, X, y, *, steps, batch, rate, classify=False):
        """Train on X (networks × rows × columns) and y (networks × rows) for `steps` batches.

        The loss is the mean squared error, or with `classify` the cross-entropy of a sigmoid.
        """
        # The moments of a dead unit decay into subnormal numbers, which are slow.
        torch.set_flush_denormal(True)
        X, y = _tensor(X), _tensor(y)[..., None]
        optimizer = torch.optim.Adam([self.flat], lr=rate, fused=True)
        each = torch.arange(len(X), device=DEVICE)[:, None]
        while steps > 0:
            orders = [torch.randperm(X.shape[1], generator=it) for it in self.generators]
            order = torch.stack(orders)[:, : steps * batch].to(DEVICE)
            batches = zip(
                X[each, order].split(batch, 1), y[each, order].split(batch, 1), strict=True
            )
            for rows, targets in batches:
                self._find_gradients(rows, targets, classify)
                optimizer.step()
                steps -= 1
        torch.set_flush_denormal(False)
        return self

    def predict(self, X):
        """Each network's output for its own rows; for a classifier, the logit."""
        return self._forward(_tensor(X))[-1][..., 0].cpu().numpy()

    def _forward(self, X):
        values = [X]
        for weights, biases in self.layers[:-1]:
            values.append(torch.baddbmm(biases, values[-1], weights).relu_())
        weights, biases = self.layers[-1]
        return [*values, torch.baddbmm(biases, values[-1], weights)]

    def _find_gradients(self, X, y, classify):
        """Backpropagation straight into the flat gradient, which autograd would have to gather."""
        *inputs, output = self._forward(X)
        slope = (output.sigmoid() - y if classify else 2 * (output - y)) / y.shape[1]
        for depth in reversed(range(len(self.layers))):
            weights, biases = self.gradients[depth]
            torch.bmm(inputs[depth].mT, slope, out=weights)
            torch.sum(slope, 1, keepdim=True, out=biases)
            if depth:
                slope = torch.bmm(slope, self.layers[depth][0].mT).mul_(inputs[depth].sign())


def _tensor(values):
    return torch.as_tensor(np.asarray(values, dtype=np.float32), device=DEVICE)
