//! The stepper's lanes in what the real clang makes of divergent kernels. Each lane must pass the marks that its
//! work-item passes in the source, and no branch or mask may be left to the user.

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{Explorer, Input, Settings, WaveRow};

use crate::llvm::{Llc, Tool};

const KERNELS: [&str; 9] = ["arms", "trips", "collatz", "lane", "breaks", "tree", "cases", "wide", "merged"];
const TARGETS: [(&str, u32); 7] = [
    ("gfx803", 64),
    ("gfx942", 64),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1201", 32),
    ("gfx1250", 32),
];
/// With `SI_IF` and `PHI`; with `_term` and virtual registers; allocated. The last stands for assembly.
const STAGES: [&str; 4] = ["finalize-isel", "machine-scheduler", "postrapseudos", "assembly"];

pub fn trials() -> Vec<Trial> {
    let is_missing = Tool::clang().is_err() || Llc::find_22_for_ir().is_err();
    let trial = |(gpu, size)| Trial::test(format!("lanes/{gpu}-wave{size}"), move || compare(gpu, size));
    TARGETS.into_iter().map(|target| trial(target).with_ignored_flag(is_missing)).collect()
}

/// kernels.cl, for one work-item.
fn marks(kernel: &str, id: u32, size: u32) -> Vec<u32> {
    let those = |marks: &[(bool, u32)]| marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect::<Vec<_>>();
    let ones_then_two = |count: usize| [vec![1; count], vec![2]].concat();
    match kernel {
        "arms" if id < 20 => those(&[(true, 1), (id % 2 == 1, 2), (true, 5)]),
        "arms" => those(&[(true, 3), (id.is_multiple_of(3), 4), (true, 5)]),
        "trips" => ones_then_two(id as usize % 4),
        "collatz" => ones_then_two([0, 1, 7, 2][id as usize % 4]),
        "lane" => {
            let is_first = id % size < 9 || id % size / 5 == 4;
            those(&[(is_first, 1), (!is_first && id % size % 7 == 2, 2), (true, 3)])
        }
        "breaks" => {
            let end = (0..4).find(|n| id * n > 70);
            let trips: Vec<_> = (0..end.unwrap_or(4)).map(|n| ((id ^ n) & 2 == 0, 2)).collect();
            [those(&trips), those(&[(end.is_some(), 1), (end == Some(2), 3)])].concat()
        }
        "tree" => [64, 32, 16, 8].iter().flat_map(|s| those(&[(id < *s, 1), (id.is_multiple_of(2 * s), 2)])).collect(),
        "cases" => [&[1, 5][..], &[2, 3, 5], &[4, 5], &[3, 5], &[4, 5]][id as usize % 5].to_vec(),
        "wide" => ones_then_two((id..150).step_by(50).count()),
        _ if id & 4 != 0 => those(&[(true, 1), (id * 3 > 60, 3)]),
        _ => those(&[(true, 2), (id + 40 > 60 && id >> 1 != 13, 3)]),
    }
}

/// The marks that each lane of a wave passes, by Step alone.
fn stepped(explorer: &Explorer, start: &str, size: u32) -> Result<Vec<Vec<u32>>, String> {
    let (mut marks, mut script) = (vec![Vec::new(); size as usize], start.to_owned());
    loop {
        let wave = explorer.wave(false, &script).ok_or("no function")?;
        let status: String = wave.status.iter().map(ToString::to_string).collect();
        let lanes = wave.lanes.ok_or("no lanes")?;
        if lanes.masks[0].unknown != 0 || (wave.step.is_none() && !wave.ways.is_empty()) {
            return Err(format!("after {script}: {status}"));
        }
        let Some(step) = wave.step else { return Ok(marks) };
        let code = |row: &WaveRow| row.tokens.iter().map(|token| token.text.to_lowercase()).collect::<String>();
        let ahead = wave.listing.iter().skip_while(|row| !row.is_next).take_while(|row| !row.is_label);
        let ahead: Vec<String> = ahead.map(code).collect();
        if let Some(mark) = ahead.first().and_then(|next| next.trim().strip_prefix("s_sleep")?.trim().parse().ok()) {
            (0..size)
                .filter(|lane| lanes.masks[0].on >> lane & 1 == 1)
                .for_each(|lane| marks[lane as usize].push(mark));
        }
        // Each question runs the wave from its start, so the steps up to the next mark or branch are asked for at once.
        let is_plain = |code: &&String| !["s_sleep", "branch", "si_", "endpgm"].iter().any(|word| code.contains(word));
        script = step + &"s".repeat(ahead.iter().take_while(is_plain).count().saturating_sub(1));
    }
}

fn compare(gpu: &str, size: u32) -> Result<(), Failed> {
    let cpu = format!("-mcpu={gpu}");
    let wave = if size == 64 { "-mwavefrontsize64" } else { "-mno-wavefrontsize64" };
    let flags = ["-xcl", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-O2", "-S", "-emit-llvm", "-o-", &cpu, wave, "-"];
    let module = Tool::clang()?.run(&flags, include_str!("kernels.cl"))?;
    let mut faults = Vec::new();
    for stage in STAGES {
        let stop = (stage != "assembly").then(|| format!("-stop-after={stage}"));
        let text =
            Llc::find_22_for_ir()?.run(&[cpu.clone()].into_iter().chain(stop).collect::<Vec<_>>(), &module)?.text;
        let (mut explorer, mut settings) = (Explorer::new(Input::new(&text)), Settings::default());
        (settings.gpu, settings.passes) = (Some(gpu.to_owned()), Some(Vec::new()));
        for kernel in KERNELS {
            settings.function = Some(kernel.to_owned());
            explorer.run(&settings);
            let second = (stage == "assembly").then_some((1, "w1"));
            for (number, start) in [(0, "")].into_iter().chain(second) {
                let expected: Vec<_> = (0..size).map(|lane| marks(kernel, number * size + lane, size)).collect();
                match stepped(&explorer, start, size) {
                    Ok(marks) if marks == expected => {}
                    other => faults.push(format!("{kernel}, {stage}, wave {number}: {other:?}")),
                }
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}
