//! Links the Python package's copy of the library, from `LAKESCAN_LIB_DIR`.

use std::env;

fn main() {
    let default = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../build-wheel/link");
    let folder = env::var("LAKESCAN_LIB_DIR").unwrap_or_else(|_| default.to_owned());
    println!("cargo::rerun-if-env-changed=LAKESCAN_LIB_DIR");
    println!("cargo::rustc-link-search=native={folder}");
    println!("cargo::rustc-link-lib=dylib=lakescan");
}
