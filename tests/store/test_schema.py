"""What lets any device replay any subject: see store/projection.py."""


def test_every_projected_row_belongs_to_one_subject_and_is_found_by_it(base):
    with base.reading() as db:
        for name, subject_column in db.execute(
            "SELECT DISTINCT table_name, subject_column FROM kinds"
        ).fetchall():
            table = db.table(name)
            assert table.pks[0] == subject_column, name
            assert not table.foreign_keys, name
            assert all(index.origin == "pk" for index in table.indexes if index.unique), name
