//! Chooses what happens to the mirrors. One always keeps the latest change whole, though it may be away.

use super::{Chooser, Kind};
use crate::model::step::MirrorStep;
use crate::model::world::World;

impl Chooser {
    pub(super) fn mirror_step(&mut self, kind: Kind, world: &World) -> Option<MirrorStep> {
        let mirrors = &world.mirrors;
        let mut here = mirrors.here();
        self.random.shuffle(&mut here);
        let sound = mirrors.unharmed();
        let spares_a_sound_one = |harmed: &[usize]| sound.iter().any(|mirror| !harmed.contains(mirror));
        match kind {
            Kind::TakeAway => (here.len() > 1).then(|| MirrorStep::TakeAway(here[0])),
            Kind::BringBack => self.one_of(mirrors.away.iter().copied()).map(MirrorStep::BringBack),
            Kind::Swap => self.one_of(mirrors.away.iter().copied()).map(MirrorStep::Swap),
            Kind::BackUp if mirrors.have_old_copies && !self.chance(0.1) => None,
            Kind::BackUp => mirrors.are_all_well().then_some(MirrorStep::BackUp),
            Kind::Restore => {
                here.truncate(if self.chance(0.7) { 2 } else { 1 });
                (mirrors.have_old_copies && spares_a_sound_one(&here)).then_some(MirrorStep::Restore(here))
            }
            Kind::Damage => {
                let mirror = here[0];
                let step = match self.one_of(["segments", "segments", "catalog", "commits", "head"])? {
                    "head" => MirrorStep::RuinHead(mirror),
                    folder => MirrorStep::Damage { mirror, folder, pick: self.random.usize(..) },
                };
                spares_a_sound_one(&[mirror]).then_some(step)
            }
            _ => unreachable!("{kind:?} changes no mirror"),
        }
    }
}
