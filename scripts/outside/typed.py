"""A user's program for mypy, which under --strict fails if an ignored error is not found."""

import numpy as np

from featsmith import FeatureSearch, Recipe, read_table

X = np.ones((9, 2))
recipe: Recipe = FeatureSearch(max_features=3).fit(X, X[:, 0]).recipe_
names: list[str] = recipe.names

FeatureSearch(max_features="three")  # type: ignore[arg-type]
read_table("mixes.csv", backend="excel")  # type: ignore[arg-type]
count: int = recipe.to_json()  # type: ignore[assignment]
