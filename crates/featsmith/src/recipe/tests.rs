use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::formula::tests::{
    TOKENS, Value, WIDTH, any_formula, any_number, evaluate, odd_names, seeded,
};
use crate::formula::{Binary, Unary};
use crate::generate::PairsSettings;
use crate::table::Categories;
use crate::{Column, Context};

type Rows = Vec<Vec<f64>>;

fn any_rows() -> impl Strategy<Value = Rows> {
    vec(vec(prop_oneof![9 => any_number(), 1 => Just(f64::NAN)], WIDTH), 1..20)
}

/// A recipe of at least `WIDTH` formulas, and then a block of pairs.
fn any_recipe() -> impl Strategy<Value = Recipe> {
    use PairOperation::*;
    let operations = vec(select(&[Plus, Times, Minus, Div, ReverseDiv, Min, Max][..]), 0..3);
    (vec(any_formula(), WIDTH..12), vec(any_formula(), 0..4), operations, any_number()).prop_map(
        |(singles, operands, operations, fill)| {
            let pairs = Entry::Pairs(Pairs { operands, operations, fill });
            let entries = singles.into_iter().map(Entry::from).chain([pairs]).collect();
            Recipe::new(Inputs { names: odd_names().into(), named: true }, entries, vec![]).unwrap()
        },
    )
}

/// `count` rows that repeat those given.
fn table_of(rows: &Rows, count: usize) -> Table<'static> {
    let column = |j: usize| (0..count).map(|i| rows[i % rows.len()][j]).collect();
    Table::from_numbers(odd_names().into_iter().zip((0..WIDTH).map(column))).unwrap()
}

fn cells(table: &Table) -> Vec<Vec<Option<f64>>> {
    let cell = |value: f64| (!value.is_nan()).then_some(value);
    table.numeric().map(|(_, numbers)| numbers.iter().map(cell).collect()).collect()
}

fn apply<'a>(recipe: &Recipe, table: &Table<'a>) -> Table<'a> {
    recipe.transform(table, &Context::default()).unwrap()
}

fn written(formulas: &[&str]) -> Recipe {
    Recipe::from_formulas(formulas.iter().map(|text| (None, *text)), None).unwrap()
}

fn assert_matches_definition(recipe: &Recipe, rows: &Rows, count: usize) {
    let result = cells(&apply(recipe, &table_of(rows, count)));
    assert_eq!(result.len(), recipe.width());
    for (formula, column) in recipe.formulas().zip(result) {
        let expected: Vec<Value> = rows.iter().map(|row| evaluate(&formula, row)).collect();
        let found = column.into_iter().map(|cell| cell.map_or(Value::Missing, Value::Number));
        assert!(found.eq(expected.into_iter().cycle().take(count)), "{formula:?}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn the_program_equals_the_definition_at_any_size(
        recipe in any_recipe(),
        rows in any_rows(),
        count in prop_oneof![20 => 0..70_usize, 4 => 510..515_usize, 2 => Just(9001)],
    ) {
        assert_matches_definition(&recipe, &rows, count);
    }

    #[test]
    fn a_composed_recipe_equals_its_parts_in_turn(
        first in any_recipe(), second in any_recipe(), rows in any_rows(),
    ) {
        let names = first.names().unwrap().split_off(first.width() - WIDTH).into();
        let second = Recipe::new(Inputs { names, named: true }, second.entries, vec![]).unwrap();
        let table = table_of(&rows, rows.len());
        let fused = apply(&first.then(&second).unwrap(), &table);
        prop_assert_eq!(cells(&fused), cells(&apply(&second, &apply(&first, &table))));
    }

    #[test]
    fn json_keeps_everything(recipe in any_recipe()) {
        prop_assert_eq!(Recipe::from_json(&recipe.to_json()), Ok(recipe));
    }

    #[test]
    fn a_damaged_document_is_refused_or_usable(
        recipe in any_recipe(), rows in any_rows(),
        damage in vec((any::<Index>(), 0..4_usize, select(&TOKENS[..])), 1..3),
    ) {
        let mut letters: Vec<char> = recipe.to_json().chars().collect();
        for (place, lost, token) in damage {
            let start = place.index(letters.len() - lost);
            letters.splice(start..start + lost, token.chars());
        }
        if let Ok(loaded) = Recipe::from_json(&String::from_iter(letters)) {
            prop_assert_eq!(loaded.names().unwrap().len(), loaded.width());
            drop(loaded.transform(&table_of(&rows, 3), &Context::default()));
            prop_assert_eq!(Recipe::from_json(&loaded.to_json()), Ok(loaded));
        }
    }

    #[test]
    fn dropping_an_output_leaves_the_others_as_they_were(
        recipe in any_recipe(), rows in any_rows(), which in any::<Index>(),
    ) {
        let table = table_of(&rows, rows.len());
        let (mut names, mut values) = (recipe.names().unwrap(), cells(&apply(&recipe, &table)));
        values.remove(which.index(recipe.width()));
        let smaller = recipe.without(&[names.remove(which.index(recipe.width()))]).unwrap();
        prop_assert_eq!((smaller.names().unwrap(), cells(&apply(&smaller, &table))), (names, values));
    }
}

#[test]
fn damaged_and_newer_documents_get_clear_errors() {
    let json = written(&["a / b"]).to_json();
    for (text, message) in [
        (json.replace("\"version\": 1", "\"version\": 2"), "upgrade featsmith"),
        (json[..json.len() / 2].into(), "damaged"),
        (json.replace("a / b", "a / c"), "output 1: there is no column 'c'"),
        (json.replace("\"steps\"", "\"stages\""), "unknown field `stages`"),
        ("{}".into(), "not a featsmith recipe"),
        ("[".repeat(100_000), "not a featsmith recipe"),
        (json.replace("{}", &("[".repeat(100_000) + &"]".repeat(100_000))), "recursion limit"),
    ] {
        let error = Recipe::from_json(&text).unwrap_err().to_string();
        assert!(error.contains(message), "{message}: {error}");
    }
}

#[test]
fn filled_bounded_and_missing_cells_are_counted() {
    let (a, b) = (vec![1.0, 2.0, f64::NAN, 9.0], vec![0.0, 1.0, 0.0, 1.0]);
    let table = Table::from_numbers([("a", a), ("b", b)]).unwrap();
    let mut out = [0.0_f32; 8];
    let recipe = written(&["bound(fill(a / b; -1); -5; 5)", "bound(a; 0; 100)"]);
    let counts = recipe.compute_into(&table, Outputs::All, &mut out, &Context::default());
    assert_eq!(counts, Ok(Counts { filled: 1, bounded: 1, missing: 2 }));
    assert_eq!([out[0], out[1], out[3]], [-1.0, 2.0, 5.0]);
}

#[test]
fn labels_are_tested_as_text_and_as_the_numbers_they_spell() {
    let labels = Categories::from_labels([Some("01"), None, Some("TRUE")]);
    let columns = vec![Column::Categorical(labels), vec![1.0, f64::NAN, 2.0].into()];
    let table = Table::new(3, columns).unwrap().with_names(["t", "n"].map(String::from)).unwrap();
    let recipe =
        written(&["is(t; '01')", "is(t; null)", "is(t; true)", "is(n; '01')", "is(n; null)"]);
    let ones = cells(&apply(&recipe, &table))
        .into_iter()
        .map(|it| it.iter().position(|x| *x == Some(1.0)));
    assert_eq!(ones.flatten().collect::<Vec<_>>(), [0, 1, 2, 0, 1]);
}

#[test]
fn repeated_names_get_suffixes_and_columns_keep_theirs() {
    let recipe = written(&["a + b", "`a + b`", "fill(a + b; 1)", "`a + b #2`"]);
    assert_eq!(recipe.names().unwrap(), ["a + b #3", "a + b", "a + b #4", "a + b #2"]);
}

#[test]
fn chains_that_double_at_each_step_stop_at_a_limit() {
    let long = "x".repeat(1 << 20);
    for (column, step) in [("x", "x * x"), (&*long, "x * x"), ("x", "abs(abs(abs(abs(x))))")] {
        let (first, next) = (written(&[column]), written(&[step]));
        let chain = || (0..200).try_fold(first, |chain, _| chain.then_by_position(&next));
        assert!(matches!(Context::default().run(chain), Err(Error::TooLarge(_))));
    }
}

#[test]
fn many_copies_of_a_large_formula_are_refused() {
    let double = |it: Formula, _| it.clone().binary(Binary::Plus, it).unary(Unary::Abs);
    let large = (0..10).fold(Formula::Column(0), double);
    let inputs = Inputs { names: ["x".repeat(1000)].into(), named: true };
    let copies = Recipe::new(inputs.clone(), vec![large.clone().into(); 1_000_000], vec![]);
    assert!(matches!(copies, Err(Error::TooLarge(_))));
    let pairs =
        Pairs { operands: vec![large; 200], operations: vec![PairOperation::Plus; 400], fill: 0.0 };
    let block = Recipe::new(inputs, vec![Entry::Pairs(pairs)], vec![]).unwrap();
    assert!(matches!(block.names(), Err(Error::TooLarge(_))));
    assert!(matches!(block.ensure_expandable(), Err(Error::TooLarge(_))));
}

#[test]
fn pairs_then_selection_needs_only_the_survivors_columns() {
    let table = table_of(&(0..4).map(|i| vec![f64::from(i); WIDTH]).collect(), 4);
    let pairs = PairsSettings::default().fit(&table, &Context::default()).unwrap();
    let selection =
        Recipe::keeping(&apply(&pairs, &table), &[WIDTH + 3], Step::new("qp", &(), true));
    let fused = pairs.then(&selection.unwrap()).unwrap();
    assert_eq!(
        (fused.needed(), fused.names().unwrap()),
        (&[0, 1][..], vec!["a / `net-pay`".into()])
    );
    assert_eq!(fused.steps().len(), 2);
}
