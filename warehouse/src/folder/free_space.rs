//! Whether a warehouse in a folder can be written, and how much more it can take.

use super::WarehouseFolder;
use crate::mirrors::MIRROR_COUNT;
use crate::mirrors::calls::Calls;
use crate::mirrors::mirror::HUNG_AFTER;
use crate::storage::DiskSpace;

impl WarehouseFolder {
    /// The size of the largest change that would fit. `None` where there is no telling.
    pub fn free_bytes(&self) -> Option<u64> {
        let mut disks = self.mirror_disks()?;
        disks.retain(|disk| disk.writable);
        let mut free_for_each_mirror = Vec::new();
        for disk in &disks {
            let mirrors_on_disk = disks.iter().filter(|other| other.device == disk.device).count();
            free_for_each_mirror.push(disk.free_bytes / mirrors_on_disk as u64);
        }
        // A change needs only the two mirrors with the most room, so one that is full does not hold it up.
        free_for_each_mirror.sort_unstable();
        free_for_each_mirror.into_iter().nth_back(1)
    }

    /// A change needs the folder itself, for the witness, and two mirrors.
    pub fn is_read_only(&self) -> bool {
        let disks = self.mirror_disks().unwrap_or_default();
        let read_only_mirrors = disks.iter().filter(|disk| !disk.writable).count();
        read_only_mirrors > 1 || self.disk.space(&self.root).is_ok_and(|disk| !disk.writable)
    }

    /// One entry for each mirror that answers, or that would be made.
    fn mirror_disks(&self) -> Option<Vec<DiskSpace>> {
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
        Some(answers.flatten().collect())
    }
}
