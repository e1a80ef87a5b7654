//! `mirx loops`: what one trip of each loop costs, and why.

use std::cmp::Reverse;
use std::io::{self, Write};

use mirx_core::explore::{Diagnostic, FunctionLoops, Inline, Latencies, LlcCommand, Loop, LoopWait, Share};
use serde_json::{Value, json};

use crate::audit::Format;
use crate::draw::{self, BOLD, DIM, GREEN, PLAIN, Painted};
use crate::flags::Flags;
use crate::llc::Compilers;
use crate::{Failure, Outcome, diagnostics, files, subject};

/// How many waits of a loop the text lists, beside those that have advice.
const MOST_LISTED: usize = 8;

/// The column of the stalls, and so the indentation of what is said of each.
const MARGIN: usize = 7;

#[derive(clap::Args)]
pub struct Args {
    /// How to print the loops
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List every wait and nop, and not only the costliest
    #[arg(long)]
    all: bool,
    /// The latency of vector memory
    #[arg(long, value_name = "CYCLES", default_value_t = Latencies::default().vector_memory)]
    cycles_vmem: u16,
    /// The latency of scalar memory
    #[arg(long, value_name = "CYCLES", default_value_t = Latencies::default().scalar_memory)]
    cycles_smem: u16,
    /// The latency of LDS
    #[arg(long, value_name = "CYCLES", default_value_t = Latencies::default().lds)]
    cycles_lds: u16,
    /// What one cycle of LLVM's machine model takes [default: 4 before gfx10, then 1]
    #[arg(long, value_name = "CYCLES")]
    cycles_issue: Option<u16>,
    /// Assembly, a disassembly, MIR or a dump. No file, or `-`, is standard input
    file: Option<String>,
    #[command(flatten)]
    compilers: Compilers,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(args: &Args) -> Outcome {
    let (input, flags) = args.compilers.final_code(args.file.as_deref(), &args.flags)?;
    diagnostics::note_unused_run_line(&input, &flags);
    let command = files::prepare(LlcCommand::parse(&flags)?, &input);
    let mut latencies = Latencies::default();
    (latencies.vector_memory, latencies.scalar_memory) = (args.cycles_vmem, args.cycles_smem);
    (latencies.lds, latencies.issue) = (args.cycles_lds, args.cycles_issue);
    let mut file = command.loops(&input.text, latencies);
    diagnostics::report(&file.diagnostics, &[input]);
    let has_error = file.diagnostics.iter().any(Diagnostic::is_error);
    if !has_error {
        subject::check("function", args.function.as_deref(), file.functions.iter().map(|it| it.name.as_str()))?;
    }

    let functions = &mut file.functions;
    functions.retain(|function| args.function.as_ref().is_none_or(|name| *name == function.name));
    functions.sort_by_key(|function| Reverse(function.loops.first().map(|costliest| costliest.cycles)));
    match args.format {
        Format::Text => files::print(|out| as_text(out, functions, latencies, args.all))?,
        Format::Json => files::write(None, |print| print(&format!("{:#}\n", as_json(functions, has_error))))?,
    }
    if has_error { Err(Failure::Reported) } else { Ok(()) }
}

fn as_json(functions: &[FunctionLoops], has_error: bool) -> Value {
    let plain = |text: &Vec<Inline>| text.iter().map(Inline::to_string).collect::<String>();
    let shares = |shares: &[Share]| shares.iter().map(|it| (it.name.clone(), it.amount)).collect::<Value>();
    let wait = |LoopWait { row, text, stall, cause, advice, .. }: &LoopWait| {
        let (cause, advice) = (plain(cause), advice.as_ref().map(plain));
        json!({ "line": row.line, "stall": stall, "source": row.source, "text": text, "cause": cause, "advice": advice })
    };
    let mut loops: Vec<_> = functions.iter().flat_map(|it| it.loops.iter().map(move |each| (&it.name, each))).collect();
    loops.sort_by_key(|(_, each)| Reverse(each.cycles));
    let loops = loops.into_iter().map(|(function, each)| {
        json!({
            "function": function,
            "line": each.header.line,
            "source": each.header.source,
            "cycles": each.cycles,
            "time": shares(&each.time),
            "mix": shares(&each.mix),
            "waits": each.waits.iter().map(wait).collect::<Value>(),
            "notes": each.notes,
        })
    });
    let function =
        |it: &FunctionLoops| json!({ "name": it.name, "gpu": it.gpu, "resources": it.resources, "notes": it.notes });
    json!({
        "loops": loops.collect::<Value>(),
        "functions": functions.iter().map(function).collect::<Value>(),
        "complete": !has_error && functions.iter().all(|function| function.complete),
    })
}

fn as_text(out: &mut dyn Write, functions: &[FunctionLoops], latencies: Latencies, lists_all: bool) -> io::Result<()> {
    for function in functions {
        writeln!(out, "{} on {}", Painted(BOLD, &function.name), function.gpu)?;
        let no_loop = function.loops.is_empty().then(|| "It has no loop.".to_owned());
        for fact in function.resources.iter().map(ToString::to_string).chain(function.notes.clone()).chain(no_loop) {
            writeln!(out, "{}", draw::wrapped(PLAIN, &fact))?;
        }
        for each in &function.loops {
            writeln!(out)?;
            write_loop(out, each, lists_all)?;
        }
        writeln!(out)?;
    }
    if functions.iter().all(|function| function.loops.is_empty()) {
        return Ok(());
    }
    let Latencies { vector_memory, scalar_memory, lds, .. } = latencies;
    let caveat = format!(
        "These are a model's cycles, for one wave alone. Issue costs are LLVM's; vector memory takes {vector_memory} \
         cycles, scalar memory {scalar_memory} and LDS {lds}. See docs/loops.md."
    );
    writeln!(out, "{}", draw::wrapped(DIM, &caveat))
}

fn write_loop(out: &mut dyn Write, each: &Loop, lists_all: bool) -> io::Result<()> {
    let listed = |shares: &[Share]| {
        let shares = shares.iter().filter(|share| share.amount > 0);
        shares.map(|share| format!("{} {}", share.amount, share.name)).collect::<Vec<_>>().join(", ")
    };
    writeln!(out, "{}", Painted(BOLD, format!("Loop {}: {} cycles a trip", each.header, each.cycles)))?;
    let facts = [format!("Cycles: {}.", listed(&each.time)), format!("Instructions: {}.", listed(&each.mix))];
    for fact in facts.iter().chain(&each.notes) {
        writeln!(out, "{}", draw::wrapped(PLAIN, fact))?;
    }

    let is_listed = |&(rank, wait): &(usize, &LoopWait)| {
        lists_all || wait.advice.is_some() || (rank < MOST_LISTED && wait.stall > 0)
    };
    let (shown, others): (Vec<_>, Vec<_>) = each.waits.iter().enumerate().partition(is_listed);
    if shown.is_empty() {
        return writeln!(out, "It does not stall for memory.");
    }
    writeln!(out, "\n{}", Painted(DIM, format!("{:>MARGIN$}", "stall")))?;
    for (_, wait) in shown {
        let mut row = wait.row.clone();
        row.label.clone_from(&wait.text);
        writeln!(out, "{}", Painted(BOLD, format!("{:>MARGIN$}  {row}", wait.stall)))?;
        let advice = wait.advice.iter().map(|advice| (Some(Painted(GREEN.bold(), "Try")), advice));
        for (lead, text) in [(None, &wait.cause)].into_iter().chain(advice) {
            draw::paragraph(lead, text).iter().try_for_each(|line| writeln!(out, "{:MARGIN$}  {line}", ""))?;
        }
    }
    if !others.is_empty() {
        let stall: u64 = others.iter().map(|(_, wait)| wait.stall).sum();
        writeln!(out, "{}", Painted(DIM, format!("{stall:>MARGIN$}  in {} more, which --all lists", others.len())))?;
    }
    Ok(())
}
