import numpy as np
import pytest

from apps.core import array_files


@pytest.fixture
def stored(tmp_path):
    checksum = array_files.write_array(tmp_path, np.arange(5))
    array_files.map_arrays(tmp_path, [checksum])
    return tmp_path / array_files.file_name(checksum)


def mapped(path):
    return array_files.map_arrays(path.parent, [path.stem])[path.stem].tolist()


def test_a_file_that_has_not_changed_is_not_read_through_again(stored, monkeypatch):
    monkeypatch.setattr(array_files, "_checksum", lambda path: pytest.fail("It was read."))
    assert mapped(stored) == [0, 1, 2, 3, 4]


def test_damage_that_left_no_trace_is_found_by_the_next_full_check(stored, monkeypatch):
    standing = array_files.standing(stored)
    monkeypatch.setattr(array_files, "standing", lambda path: standing)
    stored.write_bytes(stored.read_bytes()[:-1] + b"?")
    assert mapped(stored)[-1] != 4
    array_files.check_again(stored.parent)
    with pytest.raises(array_files.Damaged):
        mapped(stored)
