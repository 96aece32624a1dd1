use crate::html::{html, name};
use crate::plot::Axis;
use crate::summary::spaced;
use crate::text;

#[test]
fn text_is_escaped_once() {
    let page = html!("<p title=\"{}\">{}</p>", "\"'", name("<b>&\n\u{202e}"));
    assert_eq!(
        page.into_string(),
        r#"<p title="&quot;&#39;"><code>&lt;b&gt;&amp;\n\u{202e}</code></p>"#
    );
}

#[test]
fn an_axis_holds_its_values_and_has_distinct_ticks() {
    let ranges = [
        (0.0, 1.0),
        (0.0, 0.0),
        (5.0, 5.0),
        (-3e-14, 8e-14),
        (1e9, 1e9 + 0.01),
        (1e20, 7e20),
        (f64::MIN, f64::MAX),
        (0.0, 5e-324),
    ];
    for (low, high) in ranges {
        let axis = Axis::covering("", [low, f64::NAN, high]);
        assert!(axis.place(low).is_some() && axis.place(high).is_some(), "{axis:?}");
        assert!((1..=7).contains(&axis.ticks.len()), "{axis:?}");
        assert!(axis.ticks.windows(2).all(|pair| pair[0].1 != pair[1].1), "{axis:?}");
    }
}

#[test]
fn a_far_outlier_is_off_the_axis() {
    let axis = Axis::covering_most("", (0..200).map(f64::from).chain([1e9]));
    assert!(axis.place(199.0).is_some() && axis.place(1e9).is_none());
}

#[test]
fn numbers_are_short() {
    assert_eq!(text::significant(0.1 + 0.2, 14), "0.3");
    assert_eq!(text::significant(-1.2345e-9, 3), "−1.23e−9");
    assert_eq!(text::significant(f64::INFINITY, 3), "∞");
    assert_eq!(text::score(-0.0), "0.000");
}

#[test]
fn spacing_keeps_both_ends() {
    assert_eq!(spaced(&Vec::from_iter(0..101), 3), [0, 50, 100]);
    assert_eq!(spaced(&[1, 2], 0), [0; 0]);
}
