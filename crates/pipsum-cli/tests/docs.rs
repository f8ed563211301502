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
