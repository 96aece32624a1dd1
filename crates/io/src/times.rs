//! A column of dates as moments, for putting rows in order.

use featsmith::table::Categories;

use crate::cells::date;
use crate::error::quoted;
use crate::{DateOrder, Error, Result, Source};

impl Source {
    /// The seconds since 1970 of the `dates` of `column`, whose rows are on `lines`.
    pub fn times(&self, dates: &Categories, column: usize, lines: &[u64]) -> Result<Vec<f64>> {
        let read = |order| {
            let seconds = |(code, cell): (usize, &String)| date::seconds(cell, order).ok_or(code);
            dates
                .levels
                .iter()
                .enumerate()
                .map(seconds)
                .collect::<std::result::Result<Vec<f64>, usize>>()
        };
        let fault = |code: usize, cause: &str| {
            let row = dates.codes.iter().position(|&it| it as usize == code).unwrap_or(0);
            Error::Content(format!(
                "{}: {} {cause}",
                self.place(lines[row], column),
                quoted(&dates.levels[code])
            ))
        };
        let order = self.options.date_order;
        let times = match (
            read(order.unwrap_or(DateOrder::Dmy)),
            read(order.unwrap_or(DateOrder::Mdy)),
        ) {
            (Ok(days), Ok(months)) => match days.iter().zip(&months).position(|(a, b)| a != b) {
                Some(code) => {
                    let [dmy, mdy] =
                        ["dmy", "mdy"].map(|it| self.options.syntax.number("date_order", it));
                    return Err(fault(
                        code,
                        &format!("may begin with the day or the month; pass {dmy} or {mdy}"),
                    ));
                }
                None => days,
            },
            (Ok(times), _) | (_, Ok(times)) => times,
            (Err(a), Err(b)) => {
                return Err(fault(
                    a.max(b),
                    "is not a number, nor a date like those before it; write dates as 2024-01-31",
                ));
            }
        };
        Ok(dates
            .codes
            .iter()
            .map(|&code| times.get(code as usize).copied().unwrap_or(f64::NAN))
            .collect())
    }
}
