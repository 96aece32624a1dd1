"""A fitted pipeline as one recipe, against the pipeline itself."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn import linear_model as lm
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor, make_column_selector
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from featsmith import ArithmeticFeatures, CorrelationFilter, QPSelector, Recipe

NUMBERS = ["a", "b", "c"]


def table(seed=0, rows=120):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(1, 5, (rows, 3)), columns=NUMBERS)
    y = X.a / X.b + rng.normal(0, 0.1, rows)
    X.loc[::9, "a"] = np.nan
    colours = ["red", "it's", "blue", "rare", None]
    X["colour"] = pd.Series(rng.choice(colours, rows, p=[0.4, 0.3, 0.15, 0.05, 0.1]), dtype="str")
    X["floor"] = rng.integers(0, 4, rows)
    X["member"] = rng.random(rows) < 0.5
    return X, y


def preparation():
    numbers = make_pipeline(
        ArithmeticFeatures(), SimpleImputer(add_indicator=True), StandardScaler()
    )
    encoder = OneHotEncoder(handle_unknown="ignore")
    labels = make_pipeline(SimpleImputer(strategy="most_frequent"), encoder)
    parts = [
        ("n", numbers, NUMBERS),
        ("t", labels, ["colour"]),
        ("e", encoder, ["floor", "member"]),
    ]
    return ColumnTransformer(parts, sparse_threshold=0)


def assert_same(pipeline, X, method="transform"):
    recipe = Recipe.from_json(Recipe.from_pipeline(pipeline).to_json())
    wanted = getattr(pipeline, method)(X)
    wanted = np.asarray(wanted.toarray() if hasattr(wanted, "toarray") else wanted, dtype=float)
    found = np.asarray(recipe.transform(X), dtype=float)
    np.testing.assert_allclose(found, wanted.reshape(len(X), -1), rtol=1e-10, atol=1e-11)
    return recipe


@pytest.mark.parametrize("as_array", [False, True])
def test_a_chain_computes_and_needs_only_what_survives(as_array):
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (200, 12))).add_prefix("c")
    y, X = X.c1 / X.c7, X.to_numpy() if as_array else X
    steps = ArithmeticFeatures(), CorrelationFilter(0.99), QPSelector(2), ArithmeticFeatures()
    pipeline = make_pipeline(*steps).fit(X, y)
    recipe = assert_same(pipeline, X)
    assert len(recipe) == 6
    assert len(recipe.inputs) <= 4
    assert [step["kind"] for step in recipe.steps] == ["pairs", "filter", "qp", "pairs"]
    assert not any("`" in name for name in recipe.names)
    few = X[:, [int(it[1:]) for it in recipe.inputs]] if as_array else X[recipe.inputs[::-1]]
    np.testing.assert_array_equal(recipe.transform(few), pipeline.transform(X))


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_a_whole_model_is_one_query(engine, classes):
    X, y = table()
    model = lm.LogisticRegression(max_iter=500) if classes else lm.Ridge()
    y = pd.qcut(y, classes, labels=list("wxyz")[:classes]) if classes else y
    pipeline = make_pipeline(preparation(), model).fit(X, y)
    new = table(1, 40)[0].assign(row=range(40))
    new.loc[0, "colour"], new.loc[1, "b"], new.loc[2, "c"] = "unseen", 0.0, 1e7
    rows = pa.table({name: pa.array(new[name].tolist(), from_pandas=True) for name in new})
    result = engine(Recipe.from_pipeline(pipeline).with_columns("row"), rows).sort_by("row")
    wanted = (pipeline.predict_proba if classes else pipeline.predict)(new[X.columns])
    found = np.array([column.to_pylist() for column in result.columns[1:]]).T
    np.testing.assert_allclose(found, wanted.reshape(40, -1), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("engine", ["sqlite", "duckdb_sql", "postgres"], indirect=True)
def test_a_model_with_more_products_than_an_engine_has_columns(engine):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(20, 210))).add_prefix("c")
    model = lm.Ridge().fit(X, rng.normal(size=(20, 10)))
    result = engine(Recipe.from_pipeline(model), pa.Table.from_pandas(X[:1]))
    np.testing.assert_allclose([it[0].as_py() for it in result.columns], model.predict(X)[0])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"drop": "first"},
        {"drop": "if_binary"},
        {"min_frequency": 15},
        {"min_frequency": 15, "drop": "first", "handle_unknown": "infrequent_if_exist"},
        {"max_categories": 3, "drop": "first"},
    ],
)
def test_encoders(options):
    X = table()[0][["colour", "floor", "member"]]
    encoder = OneHotEncoder(**options).fit(X)
    if "handle_unknown" in options:
        X.loc[0, "colour"] = "unseen"
    assert assert_same(encoder, X).names == list(encoder.get_feature_names_out())


@pytest.mark.filterwarnings("ignore:Skipping features")
@pytest.mark.parametrize(
    "step",
    [
        SimpleImputer(strategy="median", add_indicator=True),
        SimpleImputer(strategy="constant", fill_value=-1, keep_empty_features=True),
        make_pipeline(SimpleImputer(), SimpleImputer(missing_values=0, add_indicator=True)),
        make_pipeline(SimpleImputer(), "passthrough", StandardScaler(with_mean=False)),
        ColumnTransformer([("s", StandardScaler(), slice("a", "b"))], remainder="passthrough"),
        ColumnTransformer(
            [("p", "passthrough", [-2]), ("s", StandardScaler(), make_column_selector("^[bc]"))],
            transformer_weights={"s": 3},
        ),
        ColumnTransformer(
            [("m", StandardScaler(), [True, False] * 2 + [False]), ("d", "drop", [1])]
        ),
    ],
)
def test_preprocessing(step):
    X = table()[0][[*NUMBERS, "floor"]].assign(empty=np.nan)
    assert assert_same(step.fit(X), X).names == list(step.get_feature_names_out())


@pytest.mark.parametrize(
    ("model", "method"),
    [
        (lm.LinearRegression(fit_intercept=False), "predict"),
        (lm.Lasso(alpha=100), "predict"),
        (lm.PoissonRegressor(), "predict"),
        (lm.TweedieRegressor(power=1.5), "predict"),
        (lm.RidgeClassifier(), "decision_function"),
        (lm.SGDClassifier(loss="log_loss", random_state=0), "predict_proba"),
    ],
)
def test_models(model, method):
    X = table()[0]
    assert_same(model.fit(X[["b", "c"]], X.floor), X[["b", "c"]], method)


@pytest.mark.parametrize(
    "model",
    [
        PLSRegression(2),
        GridSearchCV(lm.Ridge(), {"alpha": [0.1, 10]}, cv=2),
        TransformedTargetRegressor(lm.Ridge(), func=np.log, inverse_func=np.exp),
        TransformedTargetRegressor(lm.Ridge(), func=np.log1p, inverse_func=np.expm1),
        TransformedTargetRegressor(
            make_pipeline(StandardScaler(), lm.Ridge()), transformer=StandardScaler()
        ),
    ],
)
def test_linear_models_in_their_usual_wrappers(model):
    X, y = table()
    assert_same(make_pipeline(preparation(), model).fit(X, y + 1), table(1)[0], "predict")


def test_an_unknown_transform_of_the_target_is_refused():
    X, y = table()
    model = TransformedTargetRegressor(lm.Ridge(), func=np.arcsinh, inverse_func=np.sinh)
    with pytest.raises(ValueError, match="as its inverse_func"):
        Recipe.from_pipeline(model.fit(X[["b"]], y))


def test_the_command_applies_a_recipe_that_reads_labels(command, tmp_path):
    X, y = table()
    pipeline = make_pipeline(preparation(), lm.Ridge()).fit(X, y)
    Recipe.from_pipeline(pipeline).save(tmp_path / "model.json")
    X.to_csv(tmp_path / "words.csv", index=False)
    X.astype({"member": int}).to_csv(tmp_path / "digits.csv", index=False)
    X.to_parquet(tmp_path / "typed.parquet")
    for name in ("words.csv", "digits.csv", "typed.parquet"):
        command("apply", "model.json", name, "-o", "out.csv")
        np.testing.assert_allclose(
            pd.read_csv(tmp_path / "out.csv").prediction, pipeline.predict(X)
        )


def test_other_steps_are_refused_by_name():
    X, y = table()
    with pytest.raises(ValueError, match="the step 'pca', a PCA"):
        Recipe.from_pipeline(make_pipeline(SimpleImputer(), PCA()).fit(X[NUMBERS], y))
    with pytest.raises(ValueError, match="the transformer 'squeeze', a PCA"):
        Recipe.from_pipeline(ColumnTransformer([("squeeze", PCA(), ["b", "c"])]).fit(X))
    with pytest.raises(ValueError, match="unless a OneHotEncoder follows"):
        Recipe.from_pipeline(SimpleImputer(strategy="most_frequent").fit(X[["colour"]]))
    with pytest.raises(NotFittedError):
        Recipe.from_pipeline(make_pipeline(ArithmeticFeatures()))
