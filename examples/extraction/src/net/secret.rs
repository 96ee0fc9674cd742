//! The secret that a server and its players share.

use argon2::Argon2;
use lightyear::netcode::{Key, generate_key};
use unicode_normalization::UnicodeNormalization;

/// Both sides need the key before a word is said, so the salt can't be a server's own.
const SALT: &[u8] = b"planetwalk_extraction netcode key";
/// Thirty-two that are hard to mistake for each other.
const LETTERS: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";

/// Netcode's key. Each guess at a secret costs as much as this does.
pub(super) fn key_of(secret: &str) -> Key {
    let (secret, mut key) = (String::from_iter(secret.trim().nfc()), Key::default());
    Argon2::default()
        .hash_password_into(secret.as_bytes(), SALT, &mut key)
        .expect("the salt and the key are of lengths that Argon2 takes");
    key
}

/// Eighty bits from the system's source of randomness, such as `k3vd-8wqa-mm2x-7tbe`.
pub(super) fn made_up() -> String {
    let letter = |byte: &u8| char::from(LETTERS[usize::from(*byte) % LETTERS.len()]);
    let groups = generate_key()
        .chunks(4)
        .take(4)
        .map(|group| group.iter().map(letter).collect())
        .collect::<Vec<String>>();
    groups.join("-")
}
