//! Compiles the C half of the JPEG decoder, against the headers of the libjpeg-turbo that is linked.

const SOURCE: &str = "src/codec/jpeg/libjpeg.c";

fn main() {
    let headers = std::env::var("DEP_TURBOJPEG_INCLUDE").expect("turbojpeg-sys says where its headers are");
    println!("cargo::rerun-if-changed={SOURCE}");
    cc::Build::new().file(SOURCE).includes(headers.split(',')).compile("terra_libjpeg");
}
