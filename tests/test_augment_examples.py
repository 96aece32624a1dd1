"""The networks behind the published experiments, which need PyTorch."""

import runpy
from pathlib import Path

import numpy as np
import pytest

torch = pytest.importorskip("torch")
Networks = runpy.run_path(Path(__file__).parents[1] / "examples" / "networks.py")["Networks"]


@pytest.mark.parametrize("classify", [False, True])
def test_batched_networks_train_as_separate_pytorch_models_do(classify):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2, 8, 5)), rng.integers(2, size=(2, 8))
    networks = Networks([5, 7, 1], seeds=[0, 1])
    model = torch.nn.Sequential(torch.nn.Linear(5, 7), torch.nn.ReLU(), torch.nn.Linear(7, 1))
    for layer, (weights, biases) in zip(model[::2], networks.layers, strict=True):
        layer.load_state_dict({"weight": weights[1].T, "bias": biases[1, 0]})
    loss = torch.nn.BCEWithLogitsLoss() if classify else torch.nn.MSELoss()
    rows, targets = (torch.tensor(it[1], dtype=torch.float32) for it in (X, y))
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(20):
        optimizer.zero_grad()
        loss(model(rows)[:, 0], targets).backward()
        optimizer.step()
    networks.fit(X, y, steps=20, batch=8, rate=0.01, classify=classify)
    np.testing.assert_allclose(networks.predict(X)[1], model(rows)[:, 0].detach(), atol=1e-4)
