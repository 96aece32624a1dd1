//! Dates, which matter only for putting rows in order.

use chrono::{NaiveDate, NaiveTime, Utc};

use crate::DateOrder;

const YEAR_FIRST: [&str; 3] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"];
const MONTH_NAMED: [&str; 6] =
    ["%d %B %y", "%d %B %Y", "%d-%B-%y", "%d-%B-%Y", "%B %d, %Y", "%B %d %Y"];
const DAY_FIRST: [&str; 6] =
    ["%d/%m/%y", "%d/%m/%Y", "%d.%m.%y", "%d.%m.%Y", "%d-%m-%y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%y", "%m/%d/%Y", "%m-%d-%y", "%m-%d-%Y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// Whether a cell is a date in either order.
pub fn is_date(cell: &str) -> bool {
    [DateOrder::Dmy, DateOrder::Mdy].into_iter().any(|order| seconds(cell, order).is_some())
}

/// Whether a whole number is a date such as 20240131.
pub fn is_compact(value: f64) -> bool {
    let digits = value as u32;
    (19_000_000..21_000_000).contains(&digits)
        && NaiveDate::from_ymd_opt(digits as i32 / 10_000, digits / 100 % 100, digits % 100)
            .is_some()
}

/// The seconds since 1970 of a month, a date, or a date and time.
pub fn seconds(cell: &str, order: DateOrder) -> Option<f64> {
    if !(6..=40).contains(&cell.len()) {
        return None;
    }
    let micros = match arrow_cast::parse::string_to_datetime(&Utc, cell) {
        Ok(moment) => moment.timestamp_micros(),
        Err(_) => local(cell, order)?.and_utc().timestamp_micros(),
    };
    Some(micros as f64 / 1e6)
}

fn local(cell: &str, order: DateOrder) -> Option<chrono::NaiveDateTime> {
    let year_first = cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
    if year_first && cell.len() == 7 {
        return Some(NaiveDate::parse_from_str(&format!("{cell}-01"), YEAR_FIRST[0]).ok()?.into());
    }
    let numeric: &[&str] = match order {
        _ if year_first => &YEAR_FIRST,
        DateOrder::Dmy => &DAY_FIRST,
        DateOrder::Mdy => &MONTH_FIRST,
    };
    numeric.iter().chain(&MONTH_NAMED).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, format).ok()?;
        if rest.is_empty() {
            return Some(date.into());
        }
        let rest = rest.strip_prefix([' ', 'T', ','])?.trim_start();
        let time = TIMES.iter().find_map(|format| NaiveTime::parse_from_str(rest, format).ok())?;
        Some(date.and_time(time))
    })
}
