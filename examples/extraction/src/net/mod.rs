//! Co-op over lightyear: a dedicated [`server`] with rooms, and its [`client`].

pub mod client;
mod protocol;
pub mod server;

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

pub use protocol::{LobbyRequest, LobbyView, Refusal, RoomSummary, RoomView, checked_name};

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 5888;
/// How many players a room holds.
pub const ROOM_SIZE: usize = 4;
/// Client and server must agree on this. Raise its last part with any change to what is sent.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+1");
/// After this many seconds of silence, the other side counts as gone.
const TIMEOUT: i32 = 5;

/// Reads `HOST:PORT`, `HOST` or `PORT`. Without a host it means this computer alone.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim();
    let port = text.strip_prefix(':').unwrap_or(text);
    let fault = || format!("{text:?} is no address. Write one as HOST:PORT, HOST or PORT.");
    if port.bytes().all(|byte| byte.is_ascii_digit()) {
        let port =
            if port.is_empty() { DEFAULT_PORT } else { port.parse().map_err(|_| fault())? };
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().or_else(|_| (text, DEFAULT_PORT).to_socket_addrs());
    // A name such as "localhost" has both kinds, and a server's default is IPv4.
    found.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)).ok_or_else(fault)
}
