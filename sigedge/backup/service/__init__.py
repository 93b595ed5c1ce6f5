"""Back the device up, mend it from a backup, and put a backup in the case base's place."""

from sigedge.backup.service.backing_up import (
    WrittenBackup,
    back_up,
    back_up_for_upgrade,
    back_up_locally,
    last_taken_away,
    undo_upgrade,
)
from sigedge.backup.service.mending_pictures import Mending, mend, owners
from sigedge.backup.service.restoring import (
    Replacement,
    backups_here,
    delete_replaced,
    is_in_use,
    may_restore_unasked,
    recover,
    replaced_facts,
    replaced_here,
    restore,
    restore_empty_device,
    restore_facts,
)

__all__ = [
    "Mending",
    "Replacement",
    "WrittenBackup",
    "back_up",
    "back_up_for_upgrade",
    "back_up_locally",
    "backups_here",
    "delete_replaced",
    "is_in_use",
    "last_taken_away",
    "may_restore_unasked",
    "mend",
    "owners",
    "recover",
    "replaced_facts",
    "replaced_here",
    "restore",
    "restore_empty_device",
    "restore_facts",
    "undo_upgrade",
]
