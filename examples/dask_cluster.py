"""Filter, select and transform 2.6 GB on two Dask workers that have 1.2 GB between them.

python examples/dask_cluster.py [PARTITIONS]
"""

import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.distributed import Client, LocalCluster

from featsmith import ArithmeticFeatures, CorrelationFilter, QPSelector, sample

ROWS = 200_000


def readings(number):
    """One partition, made when a worker needs it, as `dd.read_parquet` would read it."""
    rng = np.random.default_rng(number)
    frame = pd.DataFrame(rng.uniform(1, 5, (ROWS, 8))).add_prefix("sensor_")
    frame["spare"] = frame.sensor_0 + rng.normal(0, 0.01, ROWS)
    frame["output"] = frame.sensor_1 / frame.sensor_2 + rng.normal(0, 0.05, ROWS)
    return frame


def main(partitions=160):
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "600MB"}
    with (
        LocalCluster(host="127.0.0.1", dashboard_address=None, **workers) as cluster,
        Client(cluster),
    ):
        data = dd.from_map(readings, range(partitions))
        print(f"{partitions * ROWS:,} rows, {partitions * ROWS * 80 / 1e9:.1f} GB")

        # Exact: each partition's moments are merged.
        thinned = CorrelationFilter().fit(data, "output")
        print("Dropped:", thinned.dropped_)

        pairs = ArithmeticFeatures().fit(
            thinned.recipe_.transform(sample(data.partitions[0], 1000))
        )
        candidates = thinned.recipe_.then(pairs.recipe_)

        # The sample is drawn before the pairs are made, so the workers never hold all of those.
        rows = sample(data, 20_000, random_state=0)
        selector = QPSelector(n_features=2).fit(candidates.transform(rows), rows.output)
        recipe = candidates.then(selector.recipe_)
        print(f"Selected on {len(rows):,} rows:", recipe.names)

        # Still lazy; this could as well end in `to_parquet`.
        print("Means over all rows:", recipe.transform(data).mean().compute().to_dict())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
