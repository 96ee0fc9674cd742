//! Co-op over lightyear: a dedicated [`server`] with rooms, and its [`client`].

mod address;
pub mod client;
mod protocol;
mod secret;
pub mod server;

pub use address::{DEFAULT_PORT, parse_address};
pub use protocol::{LobbyRequest, LobbyView, Refusal, RoomSummary, RoomView, checked_name};

/// How many players a room holds.
pub const ROOM_SIZE: usize = 4;
/// Client and server must agree on this. Raise its last part with any change to what is sent.
pub const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+3");
/// After this many seconds of silence, the other side counts as gone.
const TIMEOUT: i32 = 5;
