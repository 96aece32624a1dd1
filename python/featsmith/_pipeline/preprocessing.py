"""scikit-learn's imputer, scaler and encoder as formulas."""

from dataclasses import replace
from typing import Any

from .columns import Columns, ImputedLabel, condition, is_label, is_missing, number, total


def scaler(step: Any, columns: Columns) -> Columns:
    texts = [f"x{j}" for j in range(len(columns))]
    # A column that was all missing has no statistics, and stays as it is.
    if step.with_mean:
        means = zip(texts, step.mean_, strict=True)
        texts = [x if is_missing(mean) else f"({x} - {number(mean)})" for x, mean in means]
    if step.with_std:
        scales = zip(texts, step.scale_, strict=True)
        texts = [x if is_missing(scale) else f"{x} / {number(scale)}" for x, scale in scales]
    return columns.compute(texts, step)


def imputer(step: Any, columns: Columns) -> Columns:
    if columns.imputed:
        raise ValueError("a recipe cannot absorb two SimpleImputers of the same labels")
    marker = step.missing_values
    texts: list[str] = []
    tests, labels = [], {}
    for j, value in enumerate(step.statistics_):
        missing = condition(marker, among_labels=is_label(value) or is_missing(value))
        tests.append(f"is(x{j}; {missing})")
        if is_missing(value):
            continue  # scikit-learn drops a column that was all missing.
        if is_label(value):
            labels[len(texts)] = ImputedLabel(missing, value)
            texts.append(f"x{j}")
        elif is_missing(marker):
            texts.append(f"impute(x{j}; {number(value)})")
        else:
            texts.append(f"x{j} * (1 - {tests[j]}) + {number(value)} * {tests[j]}")
    if step.add_indicator:
        texts += [tests[j] for j in step.indicator_.features_]
    return replace(columns.compute(texts, step), imputed=labels)


def encoder(step: Any, columns: Columns) -> Columns:
    texts = [it for j in range(len(columns)) for it in _dummies(step, j, columns.imputed.get(j))]
    return columns.compute(texts, step)


def _dummies(step: Any, j: int, imputed: ImputedLabel | None) -> list[str]:
    """The formulas for column `j`: one for each frequent category, then one for the others."""
    categories = list(step.categories_[j])
    among_labels = any(map(is_label, categories)) or all(map(is_missing, categories))
    conditions = [condition(category, among_labels) for category in categories]
    if len(set(conditions)) < len(conditions):
        raise ValueError("a recipe cannot absorb a OneHotEncoder that tells None from NaN")
    tests = {it: f"is(x{j}; {it})" for it in conditions}
    # An imputer of NaN lets None through, which is then a category of its own.
    if (
        imputed
        and (label := condition(imputed.label, True)) in tests
        and imputed.missing not in tests
    ):
        tests[label] += f" + is(x{j}; {imputed.missing})"

    rare = getattr(step, "infrequent_categories_", [None] * (j + 1))[j]
    rare = [] if rare is None else [condition(category, among_labels) for category in rare]
    rare_tests = [tests.pop(it) for it in rare]
    dropped = None if step.drop_idx_ is None else step.drop_idx_[j]
    dropped = None if dropped is None else conditions[dropped]
    texts = [test for it, test in tests.items() if it != dropped]
    if rare and dropped not in rare:
        takes_unknown = step.handle_unknown in ("infrequent_if_exist", "warn")
        texts.append(f"1 - ({total(list(tests.values()))})" if takes_unknown else total(rare_tests))
    return texts
