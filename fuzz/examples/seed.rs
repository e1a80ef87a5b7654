//! Puts each reader's seeds into its folder of `fuzz/corpus`.

use std::path::Path;
use std::{fs, io};

use mirx_fuzz::Reader;

fn main() -> io::Result<()> {
    for reader in Reader::ALL {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(reader.name());
        fs::create_dir_all(&folder)?;
        for (number, seed) in reader.seeds().iter().enumerate() {
            fs::write(folder.join(format!("seed-{number}")), seed)?;
        }
    }
    Ok(())
}
