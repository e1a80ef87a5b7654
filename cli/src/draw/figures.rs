//! The drawings in an explanation: counter queues, bit fields and plots.

use mirx_core::explore::{Bits, Fate, Plot, Queue, Series};

use super::{BOLD, CYAN, DIM, MAGENTA, PLAIN, Painted};

/// `vmcnt(1), oldest first: finish [$vgpr1 line 8]* stay in flight [$vgpr2 line 9]`
pub fn queue(queue: &Queue) -> Vec<Painted<String>> {
    let count = queue.wait.map(|count| format!("({count})")).unwrap_or_default();
    let order = if queue.in_order { "oldest first" } else { "not all in order" };
    let mut spans = vec![Painted(MAGENTA, format!("{}{count}", queue.counter)), Painted(DIM, format!(", {order}:"))];
    for group in queue.entries.chunk_by(|a, b| a.fate == b.fate) {
        let (words, style) = match group[0].fate {
            Fate::Needed => ("needed", CYAN.bold()),
            Fate::Drained => ("also finished", PLAIN),
            Fate::InFlight => ("left in flight", PLAIN),
        };
        spans.push(Painted(DIM, format!(" {words}")));
        for entry in group {
            let line = entry.row.as_ref().and_then(|row| row.line).map(|line| format!("line {line}"));
            let words: Vec<_> = [entry.label.clone()].into_iter().chain(line).filter(|w| !w.is_empty()).collect();
            spans.push(Painted(style, format!(" [{}]", words.join(", "))));
        }
    }
    if queue.entries.is_empty() {
        spans.push(Painted(DIM, " nothing in flight".to_owned()));
    }
    spans
}

/// Three lines: each field's name, its bits and its meaning.
pub fn bits(bits: &Bits) -> Vec<String> {
    let digits = |from: u32, to: u32| -> String {
        (from..to).rev().map(|bit| if bits.value.checked_shr(bit).unwrap_or(0) & 1 == 1 { '1' } else { '0' }).collect()
    };
    let mut columns = Vec::new();
    let mut top = bits.width;
    for field in &bits.fields {
        let end = field.shift + field.width;
        columns.push(("", Painted(DIM, digits(end, top)), ""));
        columns.push((&field.name, Painted(MAGENTA.bold(), digits(field.shift, end)), &field.meaning));
        top = field.shift;
    }
    columns.push(("", Painted(DIM, digits(0, top)), ""));

    let lead = format!("{} =", bits.value);
    let mut lines = [" ".repeat(lead.len()), lead.clone(), " ".repeat(lead.len())];
    for (name, Painted(style, digits), meaning) in columns.into_iter().filter(|column| !column.1.1.is_empty()) {
        let width = name.len().max(digits.len()).max(meaning.len());
        for (line, (style, cell)) in lines.iter_mut().zip([(DIM, name), (style, &digits), (PLAIN, meaning)]) {
            *line += &format!("  {}{}", Painted(style, cell), " ".repeat(width - cell.len()));
        }
    }
    lines[1] += &format!("    {}", Painted(BOLD, &bits.assembly));
    lines.into()
}

/// A line of bars for each series, all to one scale.
pub fn plot(plot: &Plot) -> Vec<String> {
    let peak = |series: &Series| series.values.iter().copied().max().unwrap_or(0);
    let top = plot.series.iter().map(peak).max().unwrap_or(0).max(1);
    let name_width = plot.series.iter().map(|series| series.name.len()).max().unwrap_or(0);
    let mut lines = vec![Painted(DIM, format!("{}:", plot.title)).to_string()];
    lines.extend(plot.series.iter().map(|series| {
        format!(
            "  {}  {}  peak {}",
            Painted(PLAIN, format!("{:name_width$}", series.name)),
            bars(series, top),
            peak(series)
        )
    }));
    let limit = plot.limit.iter().map(|(name, level)| format!("{name}: {level}"));
    let captions = limit.chain([plot.caption.clone()]).filter(|caption| !caption.is_empty());
    lines.extend(captions.map(|caption| format!("  {}", Painted(DIM, caption))));
    lines
}

fn bars(series: &Series, top: u32) -> String {
    const LEVELS: [&str; 8] = ["▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];
    const MOST_BARS: usize = 64;
    let stretch = series.values.len().div_ceil(MOST_BARS).max(1);
    let bar = |(at, values): (usize, &[u32])| {
        let level = values.iter().max().map_or(0, |value| value * (LEVELS.len() as u32 - 1) / top);
        let is_marked = series.marker.is_some_and(|marker| marker as usize / stretch == at);
        Painted(if is_marked { MAGENTA } else { CYAN }, LEVELS[level as usize]).to_string()
    };
    series.values.chunks(stretch).enumerate().map(bar).collect()
}
