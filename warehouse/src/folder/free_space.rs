//! How much more a warehouse in a folder can take.

use super::WarehouseFolder;
use crate::mirrors::MIRROR_COUNT;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::storage::DiskSpace;

impl WarehouseFolder {
    /// The size of the largest change that would fit. `None` where there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        let disks = self.writable_disks()?;
        let mut free_for_each_mirror = Vec::new();
        for disk in &disks {
            let mirrors_on_disk = disks.iter().filter(|other| other.device == disk.device).count();
            free_for_each_mirror.push(disk.free_bytes / mirrors_on_disk as u64);
        }
        // A change needs only the two mirrors with the most room, so one that is full does not hold it up.
        free_for_each_mirror.sort_unstable();
        free_for_each_mirror.into_iter().nth_back(1)
    }

    /// One entry for each mirror that can be written, or that would be made.
    fn writable_disks(&self) -> Option<Vec<DiskSpace>> {
        let Some(manifest) = self.manifest().ok()? else {
            let nearest = self.root.ancestors().find_map(|folder| self.disk.space(folder).ok())?;
            return Some(vec![nearest; MIRROR_COUNT]);
        };
        let calls = Calls::on_each(&self.mirrors(&manifest), |store| {
            // This fails on a blank mirror, whose folder may be on some other disk than its own.
            store.read_head()?;
            store.space()
        });
        let answers = calls.gather(HUNG_AFTER).into_iter().flatten();
        Some(answers.flatten().filter(|disk| disk.writable).collect())
    }
}
