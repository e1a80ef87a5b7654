//! Compresses the page's WebAssembly module, as web/ts/boot.ts unpacks it.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use lzma_rust2::{CheckType, XzOptions, XzWriter};

#[derive(clap::Args)]
pub struct Options {
    from: PathBuf,
    to: PathBuf,
    /// Spend little time on it
    #[arg(long)]
    quick: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let mut xz = XzOptions::with_preset(if options.quick { 0 } else { 6 });
    xz.set_check_sum_type(CheckType::Crc32);
    // WebAssembly is a stream of bytes with no alignment, in which each byte says much of the next.
    (xz.lzma_options.pb, xz.lzma_options.lc) = (0, 4);
    xz.lzma_options.nice_len = if options.quick { 32 } else { 273 };
    let mut writer = XzWriter::new(File::create(&options.to)?, xz)?;
    writer.write_all(&fs::read(&options.from)?)?;
    writer.finish()?;
    Ok(())
}
