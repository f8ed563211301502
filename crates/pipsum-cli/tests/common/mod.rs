//! Runs the real binary.

use std::io::Write;
use std::process::{Command, Stdio};

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// The binary with the words of a shell line.
pub(crate) fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pipsum"));
    command.args(shlex::split(line).unwrap()).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn piped(line: &str, input: &[u8]) -> Run {
    let mut child = command(line).spawn().unwrap();
    // The program may rightly stop reading.
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The standard output of a run that must succeed.
#[track_caller]
pub(crate) fn answer(line: &str) -> String {
    let run = piped(line, b"");
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    run.stdout
}

#[track_caller]
pub(crate) fn outputs(line: &str) -> Vec<serde_json::Value> {
    let json: serde_json::Value =
        serde_json::from_str(&answer(&format!("{line} --format json"))).unwrap();
    json["outputs"].as_array().unwrap().clone()
}
