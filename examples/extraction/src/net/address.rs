//! Addresses as people type them.

use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};

/// The port of an address that names none.
pub const DEFAULT_PORT: u16 = 5888;

/// Reads `HOST:PORT`, `HOST` or `PORT`. Without a host it means this computer alone. An IPv6 address has a port
/// only after brackets.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim();
    let fault =
        || format!("{text:?} is no address. Write one as HOST:PORT, [IPv6]:PORT, HOST or PORT.");
    let (host, port) = host_and_port(text).ok_or_else(fault)?;
    let port = if port.is_empty() { DEFAULT_PORT } else { port.parse().map_err(|_| fault())? };
    if host.is_empty() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    // The system would take `192.168.1` for 192.168.0.1.
    if host.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return Ok((host.parse::<Ipv4Addr>().map_err(|_| fault())?, port).into());
    }
    // A name such as "localhost" has both kinds, and a server's default is IPv4.
    let found = (host, port).to_socket_addrs();
    found.ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)).ok_or_else(fault)
}

fn host_and_port(text: &str) -> Option<(&str, &str)> {
    if let Some(rest) = text.strip_prefix('[') {
        let (host, rest) = rest.split_once(']').filter(|(host, _)| host.contains(':'))?;
        return Some((host, if rest.is_empty() { rest } else { rest.strip_prefix(':')? }));
    }
    Some(match text.split_once(':') {
        Some((host, port)) if !port.contains(':') => (host, port),
        None if text.bytes().all(|byte| byte.is_ascii_digit()) => ("", text),
        _ => (text, ""),
    })
}
