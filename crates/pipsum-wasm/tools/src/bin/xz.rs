//! Compresses standard input to standard output, with settings that suit the page's engine.

use std::error::Error;
use std::io;

use lzma_rust2::{CheckType, XzOptions, XzWriter};

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = XzOptions::with_preset(6);
    options.set_check_sum_type(CheckType::Crc32);
    let lzma = &mut options.lzma_options;
    // The bytes are not aligned to anything, and each depends much on the one before.
    (lzma.pb, lzma.lc, lzma.nice_len, lzma.dict_size) = (0, 4, 273, 2 << 20);
    let mut writer = XzWriter::new(io::stdout().lock(), options)?;
    io::copy(&mut io::stdin().lock(), &mut writer)?;
    Ok(io::Write::flush(&mut writer.finish()?)?)
}
