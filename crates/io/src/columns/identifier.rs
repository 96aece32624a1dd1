//! Telling identifiers from quantities.
//!
//! Values alone cannot: years, doses and ages may be sorted, consecutive and all different. So a
//! column of whole numbers is an identifier only if its name agrees.

use rustc_hash::FxHashSet;

/// At either end of a name, these mark an identifier.
const KEY_WORDS: [&str; 7] = ["id", "uid", "uuid", "guid", "zipcode", "postcode", "rowid"];
/// A name made of these alone labels rows: `Sample No.` does, and `atomic number` does not.
const LABEL_WORDS: &str = "account case code customer entry idx index invoice item key level lfd \
    line mrn no nr num number objectid obs observation order participant patient phone pid record \
    ref respondent row rowname rownames rownum rownumber s sample seq seqn serial sl sno sr subject \
    subjid ticket unnamed zip";
/// These need another of the words above beside them.
const TOO_VAGUE_ALONE: [&str; 5] = ["level", "order", "s", "sl", "sr"];
/// What is measured in steps of one.
const STEP_WORDS: &str = "age concentration count cycle day depth distance dose epoch frame \
    generation hour iteration length level min minute month number period quarter rank sec \
    second size step temp temperature time timestep week year";
/// A first column that counts this many rows is a row number under almost any name.
const LONG_COUNT: usize = 50;

/// Why the column of whole `values` is no quantity, if it is none.
pub fn reason(name: &str, is_first: bool, values: &[f64]) -> Option<&'static str> {
    let words = words(name);
    let counts = values.len() > 2 && counts_rows(values);
    let is_key =
        [words.first(), words.last()].into_iter().flatten().any(|it| KEY_WORDS.contains(&&**it));
    let is_step = || {
        name.len() < 3
            || words.is_empty()
            || words.iter().any(|word| has(STEP_WORDS, word.trim_end_matches('s')))
    };
    let is_identifier = is_key
        || is_label_name(name)
            && (values.len() > 2 && all_differ(values) || is_first && words == ["unnamed"])
        || counts && (name.ends_with("id") || is_first && values.len() >= LONG_COUNT && !is_step());
    is_identifier.then_some(if counts { "row number" } else { "identifier" })
}

/// Whether the values are 0, 1, 2, … or 1, 2, 3, …
pub fn counts_rows(values: &[f64]) -> bool {
    matches!(values.first(), Some(0.0 | 1.0))
        && values.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}

/// Whether the name is one that people give to a column of row labels.
pub fn is_label_name(name: &str) -> bool {
    match words(name).as_slice() {
        [] => name == "#" || name == "№" || name.starts_with("..."),
        [word] if TOO_VAGUE_ALONE.contains(&&**word) => name == "level_0",
        words => words.iter().all(|word| has(LABEL_WORDS, word) || KEY_WORDS.contains(&&**word)),
    }
}

fn all_differ(values: &[f64]) -> bool {
    let mut seen = FxHashSet::default();
    values.iter().all(|value| seen.insert(*value as i64))
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The words of `PassengerId` or `row_no.`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
        previous = c;
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
