//! Runs the AnyDice program on standard input with eurydice_engine, and prints its outputs in the
//! form of `pipsum run - --format json`.

use std::error::Error;
use std::io::{BufWriter, Write};

fn main() -> Result<(), Box<dyn Error>> {
    let program = std::io::read_to_string(std::io::stdin())?;
    let report = eurydice_engine::Engine::new().run_source(&program);
    if report.diagnostics.first_error().is_some() {
        return Err("eurydice_engine refuses the program".into());
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    let comma = |index| if index == 0 { "" } else { "," };
    write!(out, "{{\"outputs\":[")?;
    for (index, output) in report.outputs.iter().enumerate() {
        let label = serde_json::to_string(&output.name)?;
        write!(out, "{}{{\"label\":{label},\"rows\":[", comma(index))?;
        for (index, (total, chance)) in output.distribution.entries().enumerate() {
            write!(out, "{}{{\"total\":{},\"p\":{chance:e}}}", comma(index), total[0])?;
        }
        write!(out, "]}}")?;
    }
    writeln!(out, "]}}")?;
    Ok(out.flush()?)
}
