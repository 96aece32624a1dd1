//! Properties of formulas, and the random formulas and plain evaluation that other tests use too.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Context, Error};

pub(crate) const WIDTH: usize = 8;
const ORDINARY: [f64; 9] = [0.0, 1.0, -1.0, 2.0, 0.5, -3.0, 0.1, 7.25, 12.0];
const EXTREME: [f64; 8] = [-0.0, 1e20, 1e-14, -1e300, 1e-300, 5e-324, f64::MAX, 1e9 + 0.25];

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

pub(crate) fn odd_names() -> Vec<String> {
    let names: [&str; WIDTH] =
        ["a", "net-pay", "Hb (g/L)", "850", "größe", "a / b", "min", "`'\"\n"];
    names.map(String::from).to_vec()
}

pub(crate) fn any_number() -> impl Strategy<Value = f64> + Clone {
    prop_oneof![3 => select(&ORDINARY[..]), 1 => select(&EXTREME[..]), 2 => -10.0..10.0]
}

fn formulas(
    number: impl Strategy<Value = f64> + Clone + 'static,
    adjusted: u32,
) -> BoxedStrategy<Formula> {
    use {Binary::*, Unary::*};
    let leaf = prop_oneof![
        4 => (0..WIDTH).prop_map(Formula::Column),
        1 => number.clone().prop_map(Formula::Constant),
    ];
    let grow = move |inner: BoxedStrategy<Formula>| {
        let adjust = |(a, kind, x, y): (Formula, u8, f64, f64)| match (kind, x.min(y), x.max(y)) {
            (0, low, high) => a.adjusted(Adjustment::Scale { low, high }),
            (1, low, high) => a.adjusted(Adjustment::Bound { low, high }),
            (2, ..) => a.adjusted(Adjustment::Impute(x)),
            (3, ..) => a.is(if x < y { Condition::Nan } else { Condition::Number(x) }),
            _ => a.adjusted(Adjustment::Fill(x)),
        };
        let unary = select(&[Negate, Square, Cube, Sqrt, Log, Exp, Abs][..]);
        let binary = select(&[Plus, Minus, Times, Div, Min, Max][..]);
        prop_oneof![
            2 => (inner.clone(), unary).prop_map(|(a, operator)| a.unary(operator)),
            4 => (inner.clone(), binary, inner.clone()).prop_map(|(a, op, b)| a.binary(op, b)),
            adjusted => (inner, 0..6_u8, number.clone(), number.clone()).prop_map(adjust),
        ]
    };
    leaf.prop_recursive(5, 20, 2, grow).boxed()
}

pub(crate) fn any_formula() -> BoxedStrategy<Formula> {
    formulas(any_number(), 2)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Value {
    Number(f64),
    Undefined,
    Missing,
}

/// The definition of a formula's value for one row, in which NaN is missing.
pub(crate) fn evaluate(formula: &Formula, row: &[f64]) -> Value {
    use Value::{Missing, Number, Undefined};
    let checked = |value: f64| if value.is_finite() { Number(value) } else { Undefined };
    let operands: Vec<Value> = formula.operands().map(|it| evaluate(it, row)).collect();
    match (formula, &operands[..]) {
        (Formula::Column(j), _) if row[*j].is_nan() => Missing,
        (Formula::Column(j), _) => Number(row[*j]),
        (Formula::Constant(value), _) => Number(*value),
        (Formula::Is(Condition::Number(x), _), [a]) => Number(u8::from(*a == Number(*x)).into()),
        (Formula::Is(..), [a]) => Number(u8::from(!matches!(a, Number(_))).into()),
        (Formula::Adjusted(Adjustment::Impute(value), _), [Missing | Undefined])
        | (Formula::Adjusted(Adjustment::Fill(value), _), [Undefined]) => Number(*value),
        (Formula::Unary(operator, _), [Number(a)]) => checked(operator.of(*a)),
        (Formula::Binary(operator, ..), [Number(a), Number(b)]) => checked(operator.of(*a, *b)),
        (Formula::Adjusted(adjustment, _), [Number(a)]) => checked(match *adjustment {
            Adjustment::Scale { low, high } if low == high => a - low,
            Adjustment::Scale { low, high } if (high - low).is_finite() => (a - low) / (high - low),
            Adjustment::Scale { low, high } => (a / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0),
            Adjustment::Bound { low, high } => a.clamp(low, high),
            _ => *a,
        }),
        _ if operands.contains(&Missing) => Missing,
        _ => Undefined,
    }
}

fn parse(text: &str) -> crate::Result<Formula> {
    Formula::parse(text, &["a", "b", "c"].map(String::from))
}

fn name(formula: &Formula) -> String {
    formula.name(&["a", "b", "c"].map(String::from))
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_full_form_parses_back_exactly(formula in any_formula()) {
        let text = formula.full_form(&odd_names());
        prop_assert!(text.len() <= formula.text_bytes(&odd_names(), true) + 4 * formula.nodes());
        prop_assert_eq!(Formula::parse(&text, &odd_names()), Ok(formula), "{}", text);
    }

    #[test]
    fn names_add_nothing_that_boosting_libraries_refuse(formula in any_formula()) {
        let names: Vec<String> = (0..WIDTH).map(|j| format!("x {j}")).collect();
        let refused = [',', ':', '"', '[', ']', '{', '}', '<'];
        prop_assert!(!formula.name(&names).contains(refused));
    }

    #[test]
    fn simplifying_keeps_values_and_never_lengthens(
        formula in formulas(select(&ORDINARY[..]), 1),
        row in prop::collection::vec(prop_oneof![-3.0..-0.5, 0.5..3.0], WIDTH),
    ) {
        let simple = formula.simplify();
        prop_assert!(simple.nodes() <= formula.nodes());
        if let Value::Number(before) = evaluate(&formula, &row) {
            let after = evaluate(&simple, &row);
            let close = |after: f64| (after - before).abs() <= 1e-7 * before.abs().max(1.0);
            prop_assert!(matches!(after, Value::Number(it) if close(it)), "{before} {after:?} {simple:?}");
        }
    }

    #[test]
    fn any_text_is_read_or_refused(tokens in prop::collection::vec(select(&TOKENS[..]), 0..14)) {
        if let Ok(formula) = parse(&tokens.concat()) {
            let names = ["a", "b", "c"].map(String::from);
            prop_assert_eq!(parse(&formula.full_form(&names)), Ok(formula));
        }
    }
}

pub(crate) const TOKENS: [&str; 36] = [
    "a", "b", "c", "`a`", "`", "'", "'é'", "(", ")", ")", ";", ",", "+", "-", "-", "*", "/", "^2",
    "**3", "^", "1", "0.5", ".", "e", "1e308", "9e999", " ", "\u{a0}", "log(", "min(", "fill(",
    "bound(", "is(", "nan", "true", "\0",
];

#[test]
fn brackets_tell_groupings_apart() {
    for text in ["a / b / c", "a / (b / c)", "a - (b - c)", "(-a)^2", "-a^2", "(a + b) * c", "-(2)"]
    {
        assert_eq!(name(&parse(text).unwrap()), text);
    }
    assert_eq!(name(&parse("fill(a + b; 0) * bound(c; 0; 1)").unwrap()), "(a + b) * c");
    assert_eq!(
        name(&parse("is(a, 'it''s') + is(b; false)").unwrap()),
        "is(a; 'it''s') + is(b; false)"
    );
}

#[test]
fn what_cancels_is_simplified_away() {
    for (text, simple) in [
        ("a * (1 / a)", "1"),
        ("(a + b) - b", "a"),
        ("b * a / b", "a"),
        ("b + a", "a + b"),
        ("a * a", "a^2"),
        ("fill(a / a; 0)", "a / a"),
    ] {
        assert_eq!(name(&parse(text).unwrap().simplify()), simple);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, message) in [
        ("a +", "expected a column, a number or '(' at character 4"),
        ("a b", "expected an operator"),
        ("sin(a)", "expected one of sqrt"),
        ("a^4", "the power 2, 3 or 0.5 at character 3"),
        ("`a", "expected a closing `"),
        ("1e999", "a finite number"),
        ("bound(a; 2; 1)", "limits in order"),
        ("is(a + b; 'x')", "needs an input column"),
        ("d", "there is no column 'd'"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn the_deepest_formula_works_and_deeper_ones_are_refused() {
    let nested =
        |opening: &str, closing: &str, n: usize| opening.repeat(n) + "a" + &closing.repeat(n);
    let job = || {
        for (opening, closing) in [("abs(", ")"), ("-(", ")"), ("", " + b"), ("b / (", ")")] {
            let deepest = parse(&nested(opening, closing, MAX_DEPTH - 1))?;
            assert_eq!(parse(&name(&deepest))?, deepest);
            assert!(deepest.simplify().nodes() <= deepest.nodes());
            for depth in [MAX_DEPTH, 1_000_000] {
                assert!(matches!(parse(&nested(opening, closing, depth)), Err(Error::TooLarge(_))));
            }
        }
        assert!(matches!(parse(&"(".repeat(1_000_000)), Err(Error::TooLarge(_))));
        Ok(())
    };
    Context::default().run(job).unwrap();
}

#[test]
fn latex_has_the_brackets_it_needs_and_escapes_names() {
    let names = ["a_1", "50% {b}", r"\c"].map(String::from);
    let latex = |text, full| parse(text).unwrap().latex(&names, full);
    assert_eq!(latex("fill(a / (b + 1); 0)", false), r"\frac{\text{a\_1}}{\text{50\% \{b\}} + 1}");
    assert_eq!(
        latex("(1 / 2)^2 - -3e20", true),
        r"\left(\frac{1}{2}\right)^{2} - \left(-3 \times 10^{20}\right)"
    );
    assert_eq!(
        latex("fill(c; 0)", true),
        r"\operatorname{fill}\left(\text{\textbackslash{}c}, 0\right)"
    );
    assert_eq!(latex("2 * (1 - 3)", true), r"2 \cdot \left(1 - 3\right)");
}
