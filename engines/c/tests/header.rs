//! `include/reenact.h` is what cbindgen makes of the source.

use std::path::Path;

#[test]
fn header_is_current() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let (mut made, path) = (Vec::new(), folder.join("include/reenact.h"));
    bindings.generate().unwrap().write(&mut made);
    // `match` is a keyword in Rust alone.
    let made = String::from_utf8(made)
        .unwrap()
        .replace("*match_,", "*match,")
        .replace("*match_)", "*match)");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    let kept = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(kept == made, "run `UPDATE_HEADER=1 cargo test -p reenact-c header`");
}
