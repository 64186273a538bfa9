from pathlib import Path

import pytest

from minidata.school.files import new_folder, write_whole


@pytest.mark.parametrize("error", [PermissionError, KeyboardInterrupt])
def test_the_old_folder_stays_if_the_new_one_cannot_take_its_place(tmp_path, monkeypatch, error):
    def rename(path, target):
        if (path / "new").exists():
            raise error
        return usual(path, target)

    usual = Path.rename
    monkeypatch.setattr(Path, "rename", rename)
    write_whole(tmp_path / "work" / "old", "")
    with pytest.raises(error), new_folder(tmp_path / "work") as draft:
        write_whole(draft / "new", "")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "work"]
