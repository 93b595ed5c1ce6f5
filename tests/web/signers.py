"""The matcher decides what matches: tests ask it, and pin no score."""


def first_decided(base, pictures, *decisions, person_id=None):
    for picture in pictures:
        found = base.identify(picture)
        if found.decision in decisions and (person_id is None or found.candidates[0].person_id == person_id):
            return picture
    raise AssertionError(f"the library gave none of the pictures the decision {' or '.join(decisions)}")
