"""Where things lie on a box. The units and the launcher name the same paths."""

from pathlib import Path

USER = "sigedge"

# On the encrypted volume. Only the home is the service user's.
VOLUME = Path("/var/lib/sigedge")
HOME = VOLUME / "home"
RELEASES = VOLUME / "releases"
CANDIDATE = VOLUME / "candidate"
TRUSTED_KEY = VOLUME / "upgrade-key.pub"
LAST_UPGRADE = VOLUME / "last-upgrade.txt"
TIME_ZONE = VOLUME / "time-zone"
SCREEN_ROTATION = VOLUME / "screen-rotation"

# What obeys that file. A box that was installed before it existed lacks it, even after an upgrade.
DISPLAY_CHOOSER = Path("/usr/share/sigedge/kiosk/displays")

# In memory.
RUNTIME = Path("/run/sigedge")
STICKS = RUNTIME / "sticks"
KEY_STICKS = RUNTIME / "key-sticks"
VOLUME_STATE = RUNTIME / "volume-state"
TRIAL_SETTINGS = RUNTIME / "trial.env"
