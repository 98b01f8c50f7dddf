//! The secrets of tokens and sign-ins: making, hashing and recognising them.

use super::TokenError;

const PREFIX: &str = "terra_";
const SECRET_BYTES: usize = 24;
/// After the prefix, this many hex digits are taken for a secret, even one that was cut short in pasting.
const MIN_SECRET_DIGITS: usize = 16;

pub fn generate() -> Result<String, TokenError> {
    let mut random = [0; SECRET_BYTES];
    getrandom::fill(&mut random).map_err(TokenError::Random)?;
    Ok(format!("{PREFIX}{}", hex(&random)))
}

/// Whether this is meant as one of Terra's tokens.
pub fn has_prefix(secret: &str) -> bool {
    secret.starts_with(PREFIX)
}

/// `text` cut short at any token in it, for the log.
pub fn redact(text: &str) -> &str {
    for (start, _) in text.match_indices(PREFIX) {
        let digits = text[start + PREFIX.len()..].bytes().take_while(u8::is_ascii_hexdigit).count();
        if digits >= MIN_SECRET_DIGITS {
            return &text[..start];
        }
    }
    text
}

pub fn hash(secret: &str) -> String {
    hex(&hmac_sha256::Hash::hash(secret.as_bytes()))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_sha_256_in_lower_case_hex() {
        // The first example in FIPS 180.
        assert_eq!(hash("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    }

    #[test]
    fn only_a_secret_is_redacted() {
        assert_eq!(redact("/wms&token=terra_0123456789abcdef01&x=1"), "/wms&token=");
        assert_eq!(redact("/tiles/terra_2021/10"), "/tiles/terra_2021/10");
    }
}
