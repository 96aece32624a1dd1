use std::io::Write;

use featsmith::{Column, Context};
use proptest::prelude::*;

use crate::cells::decimal::{self, Window};
use crate::cells::number::{self, Reading};
use crate::text::{Blocks, Dialect};
use crate::{Mark, ReadOptions, Request, Sampling, Source, Syntax, Want};

fn open(text: &str) -> Source {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    Source::open(file.path(), ReadOptions::default(), &Context::default()).unwrap()
}

/// Each row's line and cells, read in blocks of `size` bytes.
fn rows_in_blocks(text: &str, size: usize) -> Vec<(u64, Vec<String>)> {
    let dialect = Dialect {
        file: "test".into(),
        delimiter: b',',
        starts_as_ascii: false,
        is_sheet: false,
        syntax: Syntax::Flags,
    };
    let mut blocks = Blocks::new(Box::new(std::io::Cursor::new(text.to_owned())), &dialect);
    let mut all = Vec::new();
    while let Some(block) = blocks.next(size).unwrap() {
        let rows = block.into_rows(&dialect).unwrap();
        all.extend(
            rows.all().iter().map(|&row| (row.line, rows.cells(row).map(String::from).collect())),
        );
    }
    all
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn blocks_of_any_size_give_the_rows_and_lines_that_were_written(
        rows in prop::collection::vec((prop::collection::vec("[a1é]{1,9}|a[,\"\n]b|", 1..12), 0..3_usize), 1..20),
        ending in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        size in 1..200_usize,
    ) {
        let (mut text, mut line, mut expected) = (String::new(), 1, Vec::new());
        for (cells, blank_lines) in rows {
            let quote = |cell: &String| match cell.contains([',', '"', '\n']) {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
            text += &(cells.iter().map(quote).collect::<Vec<_>>().join(",") + &ending.repeat(1 + blank_lines));
            let breaks = cells.concat().matches('\n').count();
            expected.extend((!cells.concat().is_empty()).then_some((line, cells)));
            line += (1 + blank_lines + breaks) as u64;
        }
        prop_assert_eq!(rows_in_blocks(&text, size), expected);
    }

    #[test]
    fn the_quick_reading_is_the_standard_one_or_declines(cell in "[-0-9./:é]{0,12}|-?[0-9]{1,9}\\.0{0,9}[0-9]{1,20}") {
        if let Some(value) = quickly(&cell) {
            prop_assert_eq!(Ok(value.to_bits()), cell.parse().map(f64::to_bits));
        }
    }

    #[test]
    fn written_numbers_read_back_exactly_and_are_no_identifiers(bits in any::<u64>(), whole in any::<i64>()) {
        for value in [f64::from_bits(bits), whole as f64, (whole >> 10) as f64] {
            prop_assume!(value.is_finite());
            let mut text = Vec::new();
            number::write(value, &mut text);
            prop_assert_eq!(number::plain(&text).map(f64::to_bits), Some(value.to_bits()));
            prop_assert!(!number::is_code(std::str::from_utf8(&text).unwrap()));
        }
    }
}

fn quickly(cell: &str) -> Option<f64> {
    let text = format!("{cell},{}", "1".repeat(48));
    decimal::read(Window { bytes: text.as_bytes(), length: cell.len() }, b'.').map(|it| it.0)
}

#[test]
fn the_quick_reading_rounds_correctly_between_neighbouring_floats() {
    let (mut read, mut value) = (0, 1e-5_f64);
    while value < 1e8 {
        // Digits of the two neighbours' mean, which lie as close to a tie as so many digits can.
        let digits = |value: f64| format!("{value:.24}").replace('.', "").parse::<u128>().unwrap();
        let middle = format!("{:025}", (digits(value) + digits(value.next_up())) / 2);
        let (whole, fraction) = middle.split_at(middle.len() - 24);
        for cell in (1..=24).map(|decimals| format!("{whole}.{}", &fraction[..decimals])) {
            read += usize::from(quickly(&cell).is_some());
            assert!(quickly(&cell).is_none_or(|it| Ok(it) == cell.parse()), "{cell}");
        }
        value *= 1.001;
    }
    assert!(read > 400_000, "{read}");
    assert_eq!(
        ["0.99999999999999999", "-0.000000000", "007"].map(quickly),
        [Some(1.0), Some(0.0), None]
    );
}

#[test]
fn cells_are_read_by_the_marks_that_they_allow() {
    use Reading::{Ambiguous, Certain, Only, Word};
    let cases = [
        ("12", Certain(12.0)),
        ("−1 234", Certain(-1234.0)),
        ("1'234.5", Only(Mark::Point, 1234.5)),
        ("12,34,567", Only(Mark::Point, 1_234_567.0)),
        ("1.234.567", Only(Mark::Comma, 1_234_567.0)),
        ("0,123", Only(Mark::Comma, 0.123)),
        ("1234,567", Only(Mark::Comma, 1234.567)),
        ("1,5E-3", Only(Mark::Comma, 0.0015)),
        ("1,234", Ambiguous { point: 1234.0, comma: 1.234 }),
        ("1,2,3", Word),
        ("1.2.2024", Word),
        ("1 2", Word),
        ("--1", Word),
        ("1,234.567,8", Word),
    ];
    for (cell, reading) in cases {
        assert_eq!(Reading::of(cell), reading, "{cell}");
    }
}

/// 40,000 rows: a position, a class that is rare in the last rows only, and one of `groups`.
fn sample(groups: Option<usize>, seed: u64, jobs: i64) -> crate::Part {
    let row = |i: usize| format!("{i},{},g{}\n", u8::from(i >= 39_997), i % groups.unwrap_or(2));
    let source = open(&("t,y,g\n".to_owned() + &(0..40_000).map(row).collect::<String>()));
    let request = Request {
        columns: vec![(0, Want::Finite), (1, Want::Finite), (2, Want::Labels)],
        target: Some(1),
    };
    let sampling = Sampling { rows: 2000, seed, most_classes: 20, group: groups.map(|_| 2) };
    source
        .load(&request, Some(sampling), &Context::default().with_jobs(Some(jobs)).unwrap())
        .unwrap()
}

#[test]
fn a_sample_is_uniform_repeatable_and_keeps_rare_classes() {
    let part = sample(None, 0, 1);
    assert!((2000..=2003).contains(&part.rows.len()));
    assert!(part.rows.ends_with(&[39_997, 39_998, 39_999]));
    for tenth in 0..10 {
        let count = part.rows.iter().filter(|&&row| row / 4000 == tenth).count();
        assert!((150..250).contains(&count), "{count} rows in tenth {tenth}");
    }
    let Column::Numeric(positions) = &part.columns[0] else { panic!("not numeric") };
    assert!(positions.iter().eq(part.rows.iter().map(|&row| row as f64)));
    assert_eq!(part.rows, sample(None, 0, 2).rows);
    assert_ne!(part.rows, sample(None, 1, 1).rows);
}

#[test]
fn a_sample_takes_small_groups_whole_and_thins_large_ones() {
    let sizes = |groups: usize| {
        let mut sizes = vec![0; groups];
        sample(Some(groups), 0, 2).rows.iter().for_each(|row| sizes[row % groups] += 1);
        sizes
    };
    // The last three groups hold the rare class, which is added row by row.
    let small = sizes(10_000);
    assert!(small[..9_997].iter().all(|size| [0, 4].contains(size)));
    assert!(small.iter().sum::<usize>() > 1990);
    assert!(sizes(10).iter().all(|size| (150..250).contains(size)));
}
