import subprocess
import sys

import pyrage
import pytest

from sigedge import InvalidInputError, encryption

WORDS = "zwölf Zeichen und mehr"


@pytest.mark.parametrize("size", [0, 1, 2**16 - 1, 2**16, 2**16 + 1, 2**17])
def test_another_implementation_opens_a_file_of_any_length(size, quick_passphrases):
    content = bytes(n % 251 for n in range(size))
    file = b"".join(encryption.encrypted(content, WORDS))
    assert pyrage.passphrase.decrypt(file, WORDS) == encryption.decrypted(file, WORDS) == content


def test_no_changed_or_missing_byte_goes_unnoticed(quick_passphrases):
    file = b"".join(encryption.encrypted(b"a key", WORDS))
    for at in range(len(file)):
        for spoiled in (file[:at], file[:at] + bytes([file[at] ^ 0x10]) + file[at + 1 :]):
            with pytest.raises((ValueError, InvalidInputError)):
                encryption.decrypted(spoiled, WORDS)


def test_the_cost_is_fixed_and_a_file_that_takes_more_memory_than_there_is_says_so():
    program = """
import resource
from sigedge import InvalidInputError, encryption
resource.setrlimit(resource.RLIMIT_DATA, (600 * 10**6,) * 2)
file = b"".join(encryption.encrypted(b"", "words"))
assert b" 18\\n" in file
try:
    encryption.decrypted(file.replace(b" 18\\n", b" 20\\n"), "words")
except InvalidInputError as error:
    print(error)
"""
    said = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "needs 1024 MB of free memory" in said
