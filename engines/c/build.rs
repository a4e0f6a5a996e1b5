//! Names the shared library, so that a program finds it by its search path.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libreenact_c.so"),
        Ok("macos") => {
            println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libreenact_c.dylib");
        }
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
