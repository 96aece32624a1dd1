//! The one error type of the library.

/// The result of anything in this library that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, in words fit to show to a user.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting breaks its rule.
    #[error("{name} must be {rule}, got {value}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// What is allowed.
        rule: String,
        /// What was given.
        value: String,
    },
    /// The data does not suit the step.
    #[error("{0}")]
    Data(String),
    /// A cell is infinite.
    #[error("column '{column}' holds infinity at row index {row}; use a number or a missing value")]
    Infinite {
        /// The column's name.
        column: String,
        /// The row, counted from zero.
        row: usize,
    },
    /// No column has this name.
    #[error("there is no column '{name}'{}", hint(.nearest))]
    UnknownColumn {
        /// The name asked for.
        name: String,
        /// The most similar existing name, if one is close.
        nearest: Option<String>,
    },
    /// A formula's text cannot be read.
    #[error("cannot read the formula '{text}': {cause} at character {}", .position + 1)]
    Syntax {
        /// The text, shortened if long.
        text: String,
        /// The place, in characters from zero.
        position: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A recipe is damaged, too new or inconsistent.
    #[error("{0}")]
    Recipe(String),
    /// The job is past a stated limit or the available memory.
    #[error("{0}")]
    TooLarge(String),
    /// The observer asked to stop.
    #[error("interrupted")]
    Interrupted,
}

fn hint(nearest: &Option<String>) -> String {
    let question = |name| format!("; did you mean '{name}'?");
    nearest.as_ref().map(question).unwrap_or_default()
}

impl Error {
    /// A [`Error::Setting`].
    pub fn setting(name: &'static str, rule: impl Into<String>, value: impl ToString) -> Self {
        Self::Setting { name, rule: rule.into(), value: value.to_string() }
    }

    /// A [`Error::UnknownColumn`] that suggests the nearest of `known`.
    pub fn unknown_column(name: &str, known: &[impl AsRef<str>]) -> Self {
        // Edit distance is quadratic, and only the start of a long name is needed to suggest it.
        let key = |text: &str| text.chars().take(80).collect::<String>().to_lowercase();
        let wanted = key(name);
        let nearest = known
            .iter()
            .map(AsRef::as_ref)
            .map(|other| (strsim::normalized_damerau_levenshtein(&wanted, &key(other)), other))
            .filter(|&(similarity, _)| similarity >= 0.6)
            .min_by(|a, b| b.0.total_cmp(&a.0))
            .map(|(_, other)| other.to_owned());
        Self::UnknownColumn { name: name.to_owned(), nearest }
    }
}
