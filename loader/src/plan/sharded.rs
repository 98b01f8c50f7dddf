//! A change that several loaders cut, and that appears whole or not at all.
//!
//! Each shard plans all of the change, cuts its own ground and stores that unpublished. The shard that then finds every
//! part stored plans the change again, on the latest commit, and commits it as any loader would. The parts only spare it
//! the cutting. So whatever has happened since a shard ran, the tiles are those of one load.

use terra_warehouse::{Action, Parts, Snapshot, Warehouse};

use super::commit::{StoredPart, Transaction};
use super::edit::{Edit, Plan};
use super::merge::have_same_tiles;
use super::parts::ShardParts;
use super::shard::Shard;
use super::summary::Summary;
use crate::context::Context;
use crate::report::{Error, Note, NoteKind};
use crate::scene::LoadedScene;

/// Checks what a plan assumed, on a commit that has overtaken it. See [`Transaction::commit`].
pub type StillHolds<'a> = Box<dyn Fn(&Snapshot) -> Result<bool, Error> + 'a>;
pub type MakePlan<'a> = &'a dyn Fn(&Snapshot) -> Result<(Plan, StillHolds<'a>), Error>;

/// One shard's run.
pub struct ShardRun<'a> {
    pub warehouse: &'a Warehouse,
    pub shard: Shard,
    /// The same for every shard of the change, and different for any other.
    pub job: String,
    pub action: Action,
    pub make_plan: MakePlan<'a>,
    pub context: &'a Context<'a>,
}

impl ShardRun<'_> {
    pub fn run(&self) -> Result<Summary, Error> {
        let transaction = Transaction::begin(self.warehouse, self.context)?;
        // The shard that was publishing them may have been killed.
        if let Parts::Complete(parts) = self.parts(&transaction)? {
            return self.publish(transaction, ShardParts::decode(parts)?);
        }
        let (plan, still_holds) = (self.make_plan)(&transaction.base())?;
        if !plan.edits.iter().any(Edit::needs_cut) {
            return transaction.commit(plan, self.action.clone(), still_holds);
        }
        let own = transaction.store_part(plan, self.shard, &self.job)?;

        // Each shard looks for the others only once its own part is stored, so at least one finds them all.
        let transaction = Transaction::begin(self.warehouse, self.context)?;
        match self.parts(&transaction)? {
            Parts::Complete(parts) => self.publish_with(own.summary, transaction, ShardParts::decode(parts)?),
            Parts::Missing(missing) => self.wait_for(missing, own, &transaction.base()),
        }
    }

    fn parts(&self, transaction: &Transaction) -> Result<Parts, Error> {
        Ok(transaction.change().parts(&self.job, self.shard.count)?)
    }

    fn publish(&self, mut transaction: Transaction, parts: ShardParts) -> Result<Summary, Error> {
        let (plan, still_holds) = (self.make_plan)(&transaction.base())?;
        let summary = transaction.commit_parts(plan, parts, self.action.clone(), still_holds)?;
        transaction.change().discard_parts(&self.job);
        Ok(summary)
    }

    /// Publishes, and tells what this shard met in its own part as a plain load would.
    fn publish_with(&self, own: Summary, transaction: Transaction, parts: ShardParts) -> Result<Summary, Error> {
        let mut summary = self.publish(transaction, parts)?;
        summary.cost.seconds += own.cost.seconds;
        for reject in own.rejects {
            if let Some(same) = summary.rejects.iter_mut().find(|other| other.path == reject.path) {
                *same = reject;
            }
        }
        Ok(summary)
    }

    fn wait_for(&self, missing: Vec<usize>, own: StoredPart, latest: &Snapshot) -> Result<Summary, Error> {
        // Parts are deleted once they are published, which another shard may have done while this one ran.
        let mut is_published = latest.id() != own.base && !own.scenes.is_empty();
        for (id, scene) in &own.scenes {
            is_published = is_published && have_same_tiles(scene.as_ref(), LoadedScene::with_id(latest, *id)?.as_ref());
        }
        is_published |= latest.id() != own.base && missing.contains(&self.shard.number);

        let mut summary = own.summary;
        if is_published {
            summary.notes.push(Note::general(NoteKind::PublishedByAnotherShard));
        } else {
            summary.waiting_for_shards = missing;
        }
        Ok(summary)
    }
}
