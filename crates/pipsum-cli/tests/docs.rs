//! The `console` examples in the README and docs/, run from the repository's root.

use std::path::Path;

#[test]
fn examples_in_the_docs_run() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    // A packaged crate comes without the repository around it.
    if !root.join("docs").is_dir() {
        return;
    }
    // Examples that write charts must not litter the checkout.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("docs");
    _ = std::fs::remove_dir_all(&scratch);
    std::fs::create_dir_all(scratch.join("examples")).unwrap();
    for example in std::fs::read_dir(root.join("examples")).into_iter().flatten().flatten() {
        std::fs::copy(example.path(), scratch.join("examples").join(example.file_name())).unwrap();
    }
    std::env::set_current_dir(scratch).unwrap();
    trycmd::TestCases::new().case(root.join("README.md")).case(root.join("docs/*.md"));
}

/// The examples are run without a shell, so this makes sure that one would hand over the same words.
#[cfg(unix)]
#[test]
fn a_shell_leaves_the_commands_in_the_docs_as_they_are() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let Ok(docs) = std::fs::read_dir(root.join("docs")) else { return };
    let pages = docs.map(|page| page.unwrap().path()).chain([root.join("README.md")]);
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    let mut checked = 0;
    for text in pages.map(|page| std::fs::read_to_string(page).unwrap()) {
        let prompts = text.lines().filter_map(|line| line.strip_prefix("$ "));
        let in_prose = text.lines().flat_map(|line| line.split('`').skip(1).step_by(2));
        for command in prompts.chain(in_prose).filter(|code| code.starts_with("pipsum ")) {
            assert_eq!(words_from_bash(command), shlex::split(command).unwrap(), "{command}");
            checked += 1;
        }
    }
    assert!(checked > 50, "{checked}");
    for unsafe_command in ["pipsum d{1,1,4}", "pipsum 2*d6", "pipsum d6!!", "pipsum d20>5"] {
        assert_ne!(words_from_bash(unsafe_command), shlex::split(unsafe_command).unwrap());
    }
}

/// As at a prompt, with `!` expanded; and as in zsh, where a pattern that matches no file fails.
#[cfg(unix)]
fn words_from_bash(command: &str) -> Vec<String> {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shell");
    std::fs::create_dir_all(&scratch).unwrap();
    let setup = r#"pipsum() { printf '%s\n' pipsum "$@"; }; shopt -s failglob; set -H -o history"#;
    std::fs::write(scratch.join("script"), format!("{setup}\ntrue\n{command}\n")).unwrap();
    let mut bash = std::process::Command::new("bash");
    let run = bash.arg("script").current_dir(scratch).env("HISTFILE", "").output().unwrap();
    String::from_utf8(run.stdout).unwrap().lines().map(String::from).collect()
}
