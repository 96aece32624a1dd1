"""`Augmented`."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
    StackingRegressor,
)
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LassoCV, LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from featsmith import Augmented, ProcrustesAugmenter
from pcv_oracle import spectra


@pytest.mark.parametrize("estimator", [Ridge(), LogisticRegression()])
def test_sklearn_checks(sklearn_checks, estimator):
    reason = "repeated rows change the segments"
    sklearn_checks(Augmented(estimator), {"check_sample_weight_equivalence_on_dense_data": reason})


def test_cross_validation_cannot_leak_as_augmenting_first_does():
    X, _ = spectra(80, 30)
    noise = np.random.default_rng(1).normal(size=80)
    augmenter, model = ProcrustesAugmenter(random_state=0), KNeighborsRegressor(1)
    assert cross_val_score(model, *augmenter.fit_resample(X, noise)).mean() > 0.5
    assert cross_val_score(Augmented(model, augmenter), X, noise).mean() < 0


def test_grid_search_reaches_the_default_augmenter_and_the_estimator():
    grid = {"augmenter__n_sets": [0, 3], "estimator__n_neighbors": [1, 4]}
    search = GridSearchCV(Augmented(KNeighborsRegressor()), grid, cv=2).fit(*spectra())
    assert len(set(search.cv_results_["mean_test_score"])) == 4
    best = search.best_estimator_
    assert best.estimator_.n_samples_fit_ == 40 * (1 + best.augmenter.n_sets)


def test_weights_follow_their_rows():
    X, y = spectra()
    weights = np.arange(40.0)
    expected = Ridge().fit(
        *ProcrustesAugmenter(random_state=0).fit_resample(X, y), np.tile(weights, 11)
    )
    assert_allclose(Augmented(Ridge()).fit(X, y, weights).predict(X), expected.predict(X))
    nested = Augmented(make_pipeline(Ridge())).fit(X, y, ridge__sample_weight=weights)
    assert_allclose(nested.predict(X), expected.predict(X))


def test_groups_are_routed_to_the_augmenter():
    X, y = spectra(60)
    groups = np.arange(60) // 2
    with config_context(enable_metadata_routing=True):
        options = {"cv": GroupKFold(2), "params": {"groups": groups}, "return_estimator": True}
        fitted = cross_validate(Augmented(Ridge()), X, y, **options)["estimator"]
    segments = fitted[0].augmenter_.segments_
    assert (segments[::2] == segments[1::2]).all()


def test_the_estimator_decides_the_task():
    X, y = spectra()
    frame, grades = pd.DataFrame(X).add_prefix("x"), y.argsort().argsort() // 10
    assert Augmented(Ridge()).fit(X, grades).augmenter_.task_ == "regression"
    classifier = Augmented(LogisticRegression(max_iter=2000)).fit(frame, grades)
    assert is_classifier(classifier)
    assert classifier.augmenter_.task_ == "classification"
    assert classifier.predict_proba(frame).shape == (40, len(classifier.classes_))
    assert not hasattr(Augmented(Ridge()), "predict_proba")


@pytest.mark.parametrize(
    ("estimator", "advice"),
    [
        (MLPRegressor(early_stopping=True), "Augmented(MLPRegressor(early_stopping=False))"),
        (GradientBoostingRegressor(n_iter_no_change=3), "n_iter_no_change=None"),
        (RidgeCV(), "GridSearchCV(Augmented(Ridge())"),
        (make_pipeline(StandardScaler(), LassoCV()), "GridSearchCV(Augmented(Lasso())"),
        (GridSearchCV(Ridge(), {}), "GridSearchCV(Augmented(model)"),
        (StackingRegressor([("a", Ridge())]), "StackingRegressor(Augmented(model)"),
        (make_pipeline(RFECV(Ridge()), Ridge()), "RFECV"),
        (RandomForestRegressor(oob_score=True), "cross_val_score(Augmented("),
    ],
)
def test_estimators_that_validate_themselves_are_refused(estimator, advice):
    with pytest.raises(ValueError, match="copies of its own training rows.*" + re.escape(advice)):
        Augmented(estimator).fit(*spectra())


def test_automatic_early_stopping_is_refused_only_where_it_would_start():
    model = Augmented(HistGradientBoostingRegressor(max_iter=2))
    assert not model.fit(*spectra(900, 3)).estimator_.do_early_stopping_
    with pytest.raises(ValueError, match="early_stopping='auto'"):
        model.fit(*spectra(1000, 3))


def test_validation_outside_is_allowed():
    X, y = spectra()
    calibrated = CalibratedClassifierCV(Augmented(LogisticRegression(max_iter=2000)), cv=2)
    assert calibrated.fit(X, y > y.mean()).score(X, y > y.mean()) > 0.8
