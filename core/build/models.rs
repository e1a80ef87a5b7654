//! Packs the machine models.

use crate::output::Output;
use crate::table::{self, list};

pub fn pack() {
    let joined = |items: Vec<String>| items.join(", ");
    let mut out = Output::new("models");
    let timings = table::read("timings").into_iter().map(|row| {
        let latencies = joined(list(row[2]).map(str::to_owned).collect());
        let units = joined(list(row[4]).map(|unit| format!("({})", unit.replace(':', ", "))).collect());
        format!("Timing {{ slots: {}, latencies: &[{latencies}], delay: {}, units: &[{units}] }}", row[1], row[3])
    });
    out.array("TIMINGS", "Timing", timings);

    let models = table::read("models");
    out.line(format!("const MAX_UNITS: usize = {};", models.iter().map(|row| list(row[1]).count()).max().unwrap_or(0)));
    let models = models.iter().map(|row| {
        let unit = |name: &str| {
            format!("Unit {{ name: {:?}, blocking: {} }}", name.trim_end_matches('!'), name.ends_with('!'))
        };
        let class = |cell: &str| {
            format!(
                "[{}]",
                joined(cell.split('/').cycle().take(3).map(|timing| timing.replace("none", "u8::MAX")).collect())
            )
        };
        let (units, classes) = (joined(list(row[1]).map(unit).collect()), joined(list(row[2]).map(class).collect()));
        format!("Model {{ gpus: {:?}, units: &[{units}], classes: &[{classes}] }}", row[0])
    });
    out.array("MODELS", "Model", models);
}
