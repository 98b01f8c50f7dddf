//! The one planner: turns "these scenes change" into a commit.
//!
//! A command fills in a [`Plan`], and passes it to [`preview`] or to [`Transaction::commit`]. From its edits the planner
//! works out what to recut, what that would uncover and what it costs. So every command has the same dry run, guards,
//! resumption and undo.
//!
//! A new command needs a module that makes its plan, two methods in `loader.rs`, and a name for the log in the
//! warehouse's `Action`. `withdraw.rs` is one that removes scenes, and `edit/` one that corrects them.
//!
//! | Module | Does |
//! |---|---|
//! | `edit` | The plan, and which of its edits change any tile |
//! | `nearby`, `restack` | The stored scenes round the edits, and whether a renamed scene moves past any |
//! | `carry` | The stored tiles that go as they are to another layer, and the layers that are emptied |
//! | `uncover`, `cost`, `rewrites` | The guards: no hole where a source has gone, and room on the mirrors |
//! | `ids` | Gives new scenes their ids |
//! | `originals` | Stores the files that are to be kept, before any tile is cut |
//! | `passes` | Runs the cutter, and again if a scene fails midway or another loader commits first |
//! | `roles`, `trees`, `stores` | What a pass cuts, and where its tiles go |
//! | `reach`, `merge` | Which tiles of an earlier cut still hold |
//! | `commit`, `preview` | All of that in order, or its dry run; and the `summary` |
//! | `outlines` | Where each scene that was cut has data, for the catalog |
//! | `sharded`, `shard`, `parts` | A change that several loaders cut: its steps, each one's ground, and what each stores |

mod carry;
mod commit;
mod cost;
mod edit;
mod ids;
mod limit;
mod merge;
mod nearby;
mod originals;
mod outlines;
mod parts;
mod passes;
mod preview;
mod reach;
mod restack;
mod rewrites;
mod rivals;
mod roles;
mod shard;
mod sharded;
mod stores;
mod summary;
mod trees;
mod uncover;

pub use carry::{Move, reordered_pairs};
pub use commit::Transaction;
pub use edit::{Edit, Guards, Intent, Plan, ThemeChange};
pub use ids::content_hash;
pub use nearby::{BoundsIndex, Neighbour, find as neighbours, reach_of};
pub use preview::preview;
pub use restack::passing_a_neighbour;
pub use shard::Shard;
pub use sharded::{ShardRun, StillHolds};
pub use summary::{SceneAction, SceneReport, Summary};
