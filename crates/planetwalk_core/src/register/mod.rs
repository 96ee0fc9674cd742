//! Where each crate lists its settings, and its state that lasts from tick to tick. Tuning, the
//! inspector and rollback read these lists, and so know no plugin.

mod kinds;
mod snapshot;
mod state;

pub use kinds::{Kind, Kinds, Preset, RegisterTunable, Setting, add_presets};
pub use snapshot::TickSnapshot;
pub use state::{RollbackList, RollbackRole, RollbackState, list_body_state};
