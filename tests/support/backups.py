"""Backups, as an admin makes them."""

from sigedge.backup import service
from sigedge.exports import ToFile
from sigedge.roles import Role, Staff

ADMIN = Staff("admin1", Role.ADMIN)


def back_up(base, file, passphrase):
    return service.back_up(base, ADMIN, ToFile(file, str), passphrase)
