"""Why a check ended as it did. Programs act on the code, and people read the sentence."""

from enum import StrEnum
from typing import Self

from sigedge.language import N_, public


class Reason(StrEnum):
    """A code never changes its meaning. A sentence may be reworded in any release."""

    sentence: str  # its advice suits any picture, such as an imported file
    at_camera: str  # for somebody whose paper lies under the camera

    def __new__(cls, code: str, sentence: str = "", at_camera: str = "") -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.sentence, reason.at_camera = code, sentence, at_camera or sentence
        return reason

    # match
    AGREES = "agrees", N_("It matches the specimens.")

    # review
    NOT_CLOSE_ENOUGH = (
        "not_close_enough",
        N_("It looks like the specimens, but not closely enough to be sure."),
    )
    LARGE_AMOUNT = (
        "large_amount",
        N_("It matches the specimens, but not closely enough for such a large amount."),
    )
    SEVERAL_PEOPLE = "several_people", N_("It looks like the specimens of more than one person.")
    SEVERAL_SIGNATORIES = (
        "several_signatories",
        N_("It matches the specimens of more than one signatory, and can count for only one."),
    )
    OTHER_PAGE = (
        "other_page",
        N_("One page agrees with the specimens, but the handwriting on another page of the file does not."),
    )
    MIRRORED = (
        "mirrored",
        N_("The picture seems to be mirrored. Turn off the camera's mirroring, or show the paper's front."),
    )
    COPY = "copy", N_("It looks like a copy of a stored specimen. Nobody signs exactly the same way twice.")
    REUSED = "reused", N_("It is exactly the same picture as a signature that was checked before.")
    HELD_SPECIMEN = "held_specimen", N_("It looks like a specimen that staff have not confirmed yet.")
    NO_SPECIMEN = "no_specimen", N_("This person has no usable specimen.")
    STILL_MEASURING = (
        "still_measuring",
        N_("It may be by somebody whose specimens are still being measured. Check it with an ID."),
    )
    NOTE = "note", N_("It is not like the specimens, but this person's note asks for a review.")
    DISPUTED = "disputed", N_("Two devices disagree about this ID. An admin must decide which is right.")
    SUSPENDED = "suspended", N_("It matches the specimens, but this person is suspended.")
    COMPARISON_ONLY = "comparison_only", N_("Ranked for comparison. Only the default method decides.")
    LOCKED_OUT = (
        "locked_out",
        N_("It matches the specimens, but it came after several failed checks that staff have not seen."),
    )

    # no_match
    UNLIKE = "unlike", N_("It is not like the specimens.")
    UNLIKE_ANYBODY = "unlike_anybody", N_("It is not like anybody's specimens.")
    NOBODY_ENROLLED = "nobody_enrolled", N_("Nobody is enrolled yet.")
    UNKNOWN_ID = "unknown_id", N_("Nobody is enrolled with this ID.")

    # retry
    NO_SIGNATURE = (
        "no_signature",
        public("No signature was found. Use a picture of a whole signature, written with a dark pen."),
        public("No signature was found. Use a dark pen, and show the whole signature."),
    )
    TOO_SHORT = (
        "too_short",
        public("The mark is too short to be a signature. Use a picture of the full signature."),
        public("The mark is too short to be a signature. Write the full signature."),
    )
    TOO_SMALL = (
        "too_small",
        public("The signature is too small in the picture. Use a picture with more detail."),
        public("The signature is too small in the picture. Bring it closer."),
    )
    TOO_DARK = (
        "too_dark",
        public("The picture is too dark. Use a brighter one."),
        public("The picture is too dark. Add light, or move out of the shadow."),
    )
    BLURRED = (
        "blurred",
        public("The picture is blurred. Use a sharper one."),
        public("The picture is blurred. Hold the paper still and flat."),
    )
    GLARE = (
        "glare",
        public("Bright light hides part of the signature. Use a picture without reflections."),
        public("Bright light hides part of the signature. Tilt the paper or move the lamp."),
    )
    CUT_OFF = (
        "cut_off",
        public("The signature is cut off. Use a picture that shows all of it."),
        public("The signature is cut off. Move it to the middle of the picture."),
    )
    SEVERAL_SIGNATURES = (
        "several_signatures",
        public("There is more than one signature. Use a picture of only one."),
        public("There is more than one signature. Show one at a time."),
    )
    ANOTHER_FORM = (
        "another_form",
        N_("This does not look like the chosen form. The picture must show all of it, flat and sharp."),
    )
    UNREADABLE_SHEET = "unreadable_sheet", N_("The sheet cannot be read.")

    # no signature was checked
    OTHER_MEANS = "other_means", N_("Checked without a signature.")

    # `retain` gives these, `copy`, and the reasons of `retry`
    KEPT_MATCHED = "kept_matched", N_("It was kept, because it is a close match.")
    KEPT_VOUCHED = "kept_vouched", N_("It was kept, because staff confirmed who signed.")
    NOT_BEYOND_DOUBT = (
        "not_beyond_doubt",
        N_("It is not a close enough match, and nobody confirmed who signed."),
    )
    LIKE_ANOTHER = "like_another", N_("It looks too much like somebody else's signature.")
    ONE_A_DAY = "one_a_day", N_("This person already has a specimen from that day.")
    NOTHING_NEW = (
        "nothing_new",
        N_("This person has enough specimens, and this signature would add nothing new."),
    )
    NOT_IN_STANDING = "not_in_standing", N_("This person is suspended, or their ID is disputed.")
    LEARNING_OFF = "learning_off", N_("Learning is turned off on this device.")
