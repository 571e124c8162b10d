//! A pair of bars for each measure that both operators have. A plotting crate would outweigh this program.

use std::fmt::Write;

use super::report::{Entrant, Row, rounded};

const LONGEST_BAR: f64 = 520.0;
const ROW_HEIGHT: usize = 66;

pub(super) fn draw(rows: &[Row]) -> String {
    let pairs = rows.iter().filter_map(|row| {
        Some((row.measure, *row.medians.get(&Entrant::Rayward)?, row.better_peer()?))
    });
    let (mut body, mut top) = (String::new(), 56);
    for (measure, ours, peers) in pairs.filter(|(_, ours, peers)| ours.max(*peers) > 0.0) {
        let _ = writeln!(
            body,
            r#"<text x="16" y="{top}" font-weight="bold">{}</text>"#,
            measure.title()
        );
        for (name, figure, colour, y) in
            [("Rayward", ours, "#1f6fb2", top + 7), ("Peer", peers, "#b0b7bf", top + 26)]
        {
            let (width, baseline) = (LONGEST_BAR * figure / ours.max(peers), y + 12);
            let _ = writeln!(
                body,
                r#"<text x="16" y="{baseline}">{name}</text><rect x="84" y="{y}" width="{width:.1}" height="15" fill="{colour}"/><text x="{:.1}" y="{baseline}">{}</text>"#,
                width + 90.0,
                rounded(figure),
            );
        }
        top += ROW_HEIGHT;
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{top}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="16" y="26">Shorter is better. The peer's figure is the better of its default and its tuned one.</text>
{body}</svg>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::Load;
    use crate::bench::measure::Measure;
    use crate::bench::report::{Results, Sample};

    #[test]
    fn bars_are_to_scale_and_the_better_peer_is_drawn() {
        let sample = |(entrant, mib)| Sample {
            run: 1,
            entrant,
            load: Load::Fleet { clusters: 1 },
            figures: [(Measure::PeakMib, mib)].into(),
        };
        let samples =
            [(Entrant::Rayward, 25.0), (Entrant::Peer, 100.0), (Entrant::TunedPeer, 150.0)]
                .map(sample);
        let chart = draw(&Results::new(samples.into()).rows);
        assert!(
            chart.contains(r#"width="130.0""#) && chart.contains(r#"width="520.0""#),
            "{chart}"
        );
    }
}
